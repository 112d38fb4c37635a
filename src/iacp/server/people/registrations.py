"""The OAuth clients that have registered, and where each may be sent back to.

A host registers once and keeps that id, so none expires. But anyone may register, so of those that nobody has signed
in to only the newest are kept.
"""

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull as Client
from pydantic import AnyUrl

from iacp.hub.tokens import digest_of
from iacp.protocol.origins import is_safe_for_sign_in
from iacp.server.people.keyvalue import HubStore

LARGEST_CLIENT = 8_000
MOST_UNUSED = 1_000

_USED, _UNUSED = "oauth-clients", "oauth-unused-clients"
_FOR_GOOD = 100 * 365 * 86_400
_UNSAFE_SCHEMES = ("http", "javascript", "data", "file", "blob", "vbscript")


class Registrations:
    def __init__(self, store: HubStore) -> None:
        self._store = store

    async def add(self, client: Client) -> None:
        if len(client.model_dump_json()) > LARGEST_CLIENT:
            raise RegistrationError("invalid_client_metadata", f"It is over {LARGEST_CLIENT} bytes.")
        for uri in client.redirect_uris or []:
            if uri.fragment or (uri.scheme in _UNSAFE_SCHEMES and not is_safe_for_sign_in(str(uri))):
                raise RegistrationError("invalid_redirect_uri", "Use https, loopback, or an app's own scheme.")
        await self._put(_UNUSED, client)
        await self._store.trim(collection=_UNUSED, keep=MOST_UNUSED)

    async def keep(self, client: Client) -> None:
        """Someone has signed in to it."""
        await self._put(_USED, client)
        await self._store.delete(digest_of(client.client_id), collection=_UNUSED)

    async def get(self, client_id: str) -> Client | None:
        # In the order in which a client moves, so that it is not missed on its way.
        for collection in (_UNUSED, _USED):
            if found := await self._store.get(digest_of(client_id), collection=collection):
                return _Registered.model_validate(found)
        return None

    async def _put(self, collection: str, client: Client) -> None:
        record = client.model_dump(mode="json")
        await self._store.put(digest_of(client.client_id), record, collection=collection, ttl=_FOR_GOOD)


class _Registered(Client):
    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """A native app listens on whichever loopback port is free (RFC 8252, 7.3)."""
        is_loopback = redirect_uri and redirect_uri.scheme == "http" and is_safe_for_sign_in(str(redirect_uri))
        if redirect_uri and is_loopback and _but_port(redirect_uri) in map(_but_port, self.redirect_uris or []):
            return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


def _but_port(uri: AnyUrl) -> tuple[str | None, ...]:
    return uri.scheme, uri.username, uri.password, uri.host, uri.path or "/", uri.query, uri.fragment
