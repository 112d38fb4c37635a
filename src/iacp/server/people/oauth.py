"""The hub as its own OAuth 2.1 server.

Each sign-in is a token of the hub's, which can be listed and revoked like any other. What the client is given only
points to it, is stored as a digest, and opens nothing but the app.
"""

import asyncio
import hmac
import secrets
import time
from typing import Any, Literal
from weakref import WeakValueDictionary

from fastmcp.server.auth import AccessToken, OAuthProvider, TokenVerifier
from mcp.server.auth.provider import (
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    RefreshToken,
    TokenError,
    construct_redirect_uri,
)
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import OAuthClientInformationFull as Client
from mcp.shared.auth import OAuthToken
from pydantic import BaseModel

from iacp.hub import tokens
from iacp.hub.hub import Hub
from iacp.hub.tokens import digest_of
from iacp.protocol.errors import Refusal
from iacp.protocol.operations import PEOPLE
from iacp.rules.entries import TokenEntry
from iacp.server.people.keyvalue import HubStore
from iacp.server.people.registrations import Registrations

PATH = "/app/mcp"
# In seconds.
LASTS = {
    "requests": 900,
    "codes": 60,
    "access": 3_600,
    "refresh": tokens.SIGN_IN_LASTS.total_seconds(),
    # These two mark a refresh token from its first use. Hosts send one many times, in bursts of over a minute.
    "grace": 300,
    "spent": tokens.SIGN_IN_LASTS.total_seconds(),
}


class Pending(BaseModel):
    """A client's request, and the person's answer once there is one."""

    client: Client
    params: AuthorizationParams
    answer: Literal["allowed", "denied"] | None = None


class Grace(BaseModel):
    """With the refresh token that it marks, the `salt` gives the next one, which so need not be stored."""

    salt: str


class Grant(BaseModel):
    """What a code, an access token or a refresh token stands for."""

    client_id: str
    audience: str
    workspace: str
    sign_in: str
    params: AuthorizationParams


class PersonsToken(TokenVerifier):
    """A person's own bearer token, which is all that a hub with no safe address can take."""

    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub = hub

    async def verify_token(self, token: str) -> AccessToken | None:
        return _access(token, "bearer", await self._hub.access.token(token))


class SignIns(OAuthProvider):
    def __init__(self, hub: Hub, public_url: str) -> None:
        super().__init__(
            base_url=public_url,
            client_registration_options=ClientRegistrationOptions(enabled=True),
            revocation_options=RevocationOptions(enabled=True),
        )
        self._hub = hub
        self._store = HubStore(hub)
        self._clients = Registrations(self._store)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._public_url = public_url
        self._audience = public_url + PATH

    async def register_client(self, client_info: Client) -> None:
        await self._clients.add(client_info)

    async def get_client(self, client_id: str) -> Client | None:
        return await self._clients.get(client_id)

    async def authorize(self, client: Client, params: AuthorizationParams) -> str:
        if params.resource and params.resource.rstrip("/") != self._audience:
            raise AuthorizeError("invalid_target", f"This server signs in only to {self._audience}.")
        return (
            f"{self._public_url}/consent?request={await self._issue('requests', Pending(client=client, params=params))}"
        )

    async def pending(self, request: str) -> Pending | None:
        found = await self._get("requests", request)
        return Pending.model_validate(found) if found else None

    async def consent(self, request: str, code: str | None) -> str | None:
        """Where to send the browser, or None if the request is closed. With no `code`, the person has declined.

        A browser follows only its last submission, so the same answer leads to the same place until the client has it.
        """
        async with self._turns.setdefault(request, asyncio.Lock()):
            if (pending := await self.pending(request)) is None:
                return None
            if code is None:
                outcome = await self._deny(request, pending)
            else:
                outcome = await self._allow(request, pending, code)
        params = pending.params
        return construct_redirect_uri(str(params.redirect_uri), **outcome, state=params.state) if outcome else None

    async def _deny(self, request: str, pending: Pending) -> dict[str, str] | None:
        if pending.answer == "allowed":
            return None
        await self._put("requests", request, pending.model_copy(update={"answer": "denied"}))
        return {"error": "access_denied"}

    async def _allow(self, request: str, pending: Pending, code: str) -> dict[str, str] | None:
        # Whoever began the request knows its id, so that alone must not lead to the secret.
        secret = _derived(request, tokens.code_digest(code))
        if pending.answer:
            return {"code": secret} if await self._get("codes", secret) else None
        made = await self._hub.access.sign_in(code, (pending.client.client_name or "an MCP client")[:80])
        if made.token.role not in PEOPLE:
            if unused := await self._hub.access.token(str(made.secret)):
                await self._hub.access.sign_out(unused)
            raise Refusal("forbidden", "That code is a viewer's, and the app acts as a person.", "")
        grant = Grant(
            client_id=pending.client.client_id,
            audience=self._audience,
            workspace=made.token.workspace,
            sign_in=digest_of(str(made.secret)),
            params=pending.params,
        )
        await self._clients.keep(pending.client)
        await self._put("codes", secret, grant)
        await self._put("requests", request, pending.model_copy(update={"answer": "allowed"}))
        return {"code": secret}

    async def load_authorization_code(self, client: Client, authorization_code: str) -> AuthorizationCode | None:
        if (grant := await self._grant("codes", authorization_code)) is None:
            return None
        facts: dict[str, Any] = grant.params.model_dump() | {
            "scopes": grant.params.scopes or [],
            "client_id": grant.client_id,
        }
        # The store has judged its age.
        return AuthorizationCode(code=authorization_code, expires_at=time.time() + LASTS["codes"], **facts)

    async def exchange_authorization_code(self, client: Client, authorization_code: AuthorizationCode) -> OAuthToken:
        if (found := await self._take("codes", authorization_code.code)) is None:
            raise TokenError("invalid_grant", "It has been used.")
        return await self._tokens(Grant.model_validate(found), secrets.token_urlsafe(32))

    async def load_refresh_token(self, client: Client, refresh_token: str) -> RefreshToken | None:
        grant = await self._grant("refresh", refresh_token)
        return (
            RefreshToken(token=refresh_token, client_id=grant.client_id, scopes=grant.params.scopes or [])
            if grant
            else None
        )

    async def exchange_refresh_token(
        self, client: Client, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        """Within its grace, every use of a token leads to the same next one. A later use means that it was copied."""
        secret = refresh_token.token
        if (grant := await self._grant("refresh", secret)) is None:
            raise TokenError("invalid_grant", "This sign-in has ended.")
        if not await self._get("spent", secret):
            await self._spend(secret)
        # The next one may have been used as well.
        while grace := await self._get("grace", secret):
            secret = _derived(secret, Grace.model_validate(grace).salt)
        if secret == refresh_token.token:
            await self.revoke_token(refresh_token)
            raise TokenError("invalid_grant", "It was used before, so the sign-in has been ended. Sign in again.")
        await self._clients.keep(client)
        return await self._tokens(grant, secret)

    async def load_access_token(self, token: str) -> AccessToken | None:
        if grant := await self._grant("access", token):
            return _access(token, grant.client_id, await self._sign_in(grant))
        return _access(token, "bearer", await self._hub.access.token(token))

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        """Either one ends the whole sign-in."""
        grant = await self._grant("refresh" if isinstance(token, RefreshToken) else "access", token.token)
        if grant and (sign_in := await self._sign_in(grant)):
            await self._hub.access.sign_out(sign_in)

    async def _spend(self, refresh_token: str) -> None:
        """Its grace begins first, so that a use in parallel never finds it spent and without one."""
        key, grace = digest_of(refresh_token), Grace(salt=secrets.token_urlsafe(32))
        await self._store.put_if_absent(key, grace.model_dump(), collection="oauth-grace", ttl=LASTS["grace"])
        await self._store.put(key, {"spent": True}, collection="oauth-spent", ttl=LASTS["spent"])

    async def _tokens(self, grant: Grant, refresh_token: str) -> OAuthToken:
        await self._put("refresh", refresh_token, grant)
        access_token = await self._issue("access", grant)
        return OAuthToken(access_token=access_token, refresh_token=refresh_token, expires_in=int(LASTS["access"]))

    async def _grant(self, kind: str, secret: str) -> Grant | None:
        found = await self._get(kind, secret)
        grant = Grant.model_validate(found) if found else None
        return grant if grant and grant.audience == self._audience and await self._sign_in(grant) else None

    async def _sign_in(self, grant: Grant) -> TokenEntry | None:
        return await self._hub.access.token_by_digest(grant.workspace, grant.sign_in)

    async def _issue(self, kind: str, record: BaseModel) -> str:
        await self._put(kind, secret := secrets.token_urlsafe(32), record)
        return secret

    async def _put(self, kind: str, key: str, record: BaseModel) -> None:
        value = record.model_dump(mode="json")
        await self._store.put(digest_of(key), value, collection=f"oauth-{kind}", ttl=LASTS[kind])

    async def _get(self, kind: str, key: str) -> dict[str, Any] | None:
        found: dict[str, Any] | None = await self._store.get(digest_of(key), collection=f"oauth-{kind}")
        return found

    async def _take(self, kind: str, key: str) -> dict[str, Any] | None:
        return await self._store.take(digest_of(key), collection=f"oauth-{kind}")


def _derived(secret: str, salt: str) -> str:
    return hmac.new(secret.encode(), salt.encode(), "sha256").hexdigest()


def _access(secret: str, client_id: str, token: TokenEntry | None) -> AccessToken | None:
    if token is None or token.role not in PEOPLE:
        return None
    subject = f"{token.workspace}/{token.name}"
    return AccessToken(token=secret, client_id=client_id, scopes=[], subject=subject, claims={"token": token})
