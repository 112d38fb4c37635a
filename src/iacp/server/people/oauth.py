"""The hub as its own OAuth 2.1 server.

Each sign-in is a token of the hub's, which can be listed and revoked like any other. What the client is given only
points to it, is stored as a digest, and opens nothing but the app.
"""

import secrets
import time
from typing import Any

from fastmcp.server.auth import AccessToken, OAuthProvider, TokenVerifier
from mcp.server.auth.provider import (
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    RefreshToken,
    RegistrationError,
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
from iacp.protocol.origins import is_safe_for_sign_in
from iacp.rules.entries import TokenEntry
from iacp.server.people.keyvalue import HubStore

PATH = "/app/mcp"
LARGEST_CLIENT = 8_000
# In seconds. A client that nobody signs in to is soon forgotten.
LASTS = {
    "clients": 86_400,
    "requests": 900,
    "codes": 60,
    "access": 3_600,
    "refresh": tokens.SIGN_IN_LASTS.total_seconds(),
}

_UNSAFE_SCHEMES = ("http", "javascript", "data", "file", "blob", "vbscript")


class Pending(BaseModel):
    """A client's request, until the person consents."""

    client: Client
    params: AuthorizationParams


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
        self._public_url = public_url
        self._audience = public_url + PATH

    async def register_client(self, client_info: Client) -> None:
        if len(client_info.model_dump_json()) > LARGEST_CLIENT:
            raise RegistrationError("invalid_client_metadata", f"It is over {LARGEST_CLIENT} bytes.")
        for uri in client_info.redirect_uris or []:
            if uri.fragment or (uri.scheme in _UNSAFE_SCHEMES and not is_safe_for_sign_in(str(uri))):
                raise RegistrationError("invalid_redirect_uri", "Use https, loopback, or an app's own scheme.")
        await self._put("clients", str(client_info.client_id), client_info)

    async def get_client(self, client_id: str) -> Client | None:
        found = await self._get("clients", client_id)
        return Client.model_validate(found) if found else None

    async def authorize(self, client: Client, params: AuthorizationParams) -> str:
        if params.resource and params.resource.rstrip("/") != self._audience:
            raise AuthorizeError("invalid_target", f"This server signs in only to {self._audience}.")
        return (
            f"{self._public_url}/consent?request={await self._issue('requests', Pending(client=client, params=params))}"
        )

    async def pending(self, request: str) -> Pending | None:
        found = await self._get("requests", request)
        return Pending.model_validate(found) if found else None

    async def consent(self, request: str, pending: Pending, code: str | None) -> str:
        """Where to send the browser. With no `code`, the person has declined."""
        client, params = pending.client, pending.params
        outcome = {"error": "access_denied"}
        if code is not None:
            made = await self._hub.access.sign_in(code, (client.client_name or "an MCP client")[:80])
            if made.token.role not in PEOPLE:
                if unused := await self._hub.access.token(str(made.secret)):
                    await self._hub.access.sign_out(unused)
                raise Refusal("forbidden", "That code is a viewer's, and the app acts as a person.", "")
            grant = Grant(
                client_id=str(client.client_id),
                audience=self._audience,
                workspace=made.token.workspace,
                sign_in=digest_of(str(made.secret)),
                params=params,
            )
            await self._put("clients", grant.client_id, client, ttl=4 * LASTS["refresh"])
            outcome = {"code": await self._issue("codes", grant)}
        await self._take("requests", request)
        return construct_redirect_uri(str(params.redirect_uri), **outcome, state=params.state)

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
        return await self._exchange("codes", authorization_code.code)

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
        return await self._exchange("refresh", refresh_token.token)

    async def load_access_token(self, token: str) -> AccessToken | None:
        if grant := await self._grant("access", token):
            return _access(token, grant.client_id, await self._sign_in(grant))
        return _access(token, "bearer", await self._hub.access.token(token))

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        """Either one ends the whole sign-in."""
        grant = await self._grant("refresh" if isinstance(token, RefreshToken) else "access", token.token)
        if grant and (sign_in := await self._sign_in(grant)):
            await self._hub.access.sign_out(sign_in)

    async def _exchange(self, kind: str, secret: str) -> OAuthToken:
        if (found := await self._take(kind, secret)) is None:
            raise TokenError("invalid_grant", "It has been used.")
        grant = Grant.model_validate(found)
        return OAuthToken(
            access_token=await self._issue("access", grant),
            refresh_token=await self._issue("refresh", grant),
            expires_in=int(LASTS["access"]),
        )

    async def _grant(self, kind: str, secret: str) -> Grant | None:
        found = await self._get(kind, secret)
        grant = Grant.model_validate(found) if found else None
        return grant if grant and grant.audience == self._audience and await self._sign_in(grant) else None

    async def _sign_in(self, grant: Grant) -> TokenEntry | None:
        return await self._hub.access.token_by_digest(grant.workspace, grant.sign_in)

    async def _issue(self, kind: str, record: BaseModel) -> str:
        await self._put(kind, secret := secrets.token_urlsafe(32), record)
        return secret

    async def _put(self, kind: str, key: str, record: BaseModel, ttl: float | None = None) -> None:
        value = record.model_dump(mode="json")
        await self._store.put(digest_of(key), value, collection=f"oauth-{kind}", ttl=ttl or LASTS[kind])

    async def _get(self, kind: str, key: str) -> dict[str, Any] | None:
        found: dict[str, Any] | None = await self._store.get(digest_of(key), collection=f"oauth-{kind}")
        return found

    async def _take(self, kind: str, key: str) -> dict[str, Any] | None:
        return await self._store.take(digest_of(key), collection=f"oauth-{kind}")


def _access(secret: str, client_id: str, token: TokenEntry | None) -> AccessToken | None:
    if token is None or token.role not in PEOPLE:
        return None
    subject = f"{token.workspace}/{token.name}"
    return AccessToken(token=secret, client_id=client_id, scopes=[], subject=subject, claims={"token": token})
