"""Finding a call's conversation, which the sessionless protocol does not give, and having it alone."""

import asyncio
import hashlib
import json
import logging
import secrets
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, Generic, Protocol, SupportsFloat, TypeVar, runtime_checkable
from weakref import WeakValueDictionary

from fastmcp.server.dependencies import get_access_token, get_context
from fastmcp.server.sessions import current_principal
from key_value.aio.protocols import AsyncKeyValue
from pydantic import BaseModel, ValidationError

from iacp.handoff import journal
from iacp.handoff.memory import Memory, restored
from iacp.handoff.replies import Reply
from iacp.handoff.results import Failure

log = logging.getLogger("iacp.handoff")

S = TypeVar("S", bound=BaseModel)

# With nobody signed in, a host's id is all that keeps two users apart, so a short one is not used.
SHORTEST_ANONYMOUS_ID = 20
LOCK_LASTS = 10
LOCK_PATIENCE = 60


@dataclass
class Conversation(Generic[S]):
    """Changes to `state` are saved if the function returns, and dropped if it raises.

    `user` is the subject of the caller's token. `action_id` is the same in every retry of one write, so it can be
    the idempotency key for another system.
    """

    state: S
    user: str | None
    action_id: str | None = None


@runtime_checkable
class Lockable(Protocol):
    """A store with this method can be shared by several processes."""

    async def put_if_absent(
        self, key: str, value: Mapping[str, Any], *, collection: str, ttl: SupportsFloat
    ) -> bool: ...


@dataclass(frozen=True)
class Place:
    """`key` mixes the user into the `handle`, so one user's handle opens nothing for another."""

    handle: str
    key: str
    is_hosts: bool = False
    is_new: bool = False


def locate(handle: object) -> Place:
    """A host's own id for the conversation is surer than a handle that a model has copied."""
    request = get_context().request_context
    meta = (request and request.meta) or {}
    session = meta.get("openai/session")
    if isinstance(session, str) and len(session) >= (1 if current_principal() else SHORTEST_ANONYMOUS_ID):
        return _place(digest(session, meta.get("openai/subject"))[:24], is_hosts=True)
    return _place(handle) if handle and isinstance(handle, str) else _place(secrets.token_hex(12), is_new=True)


def locate_view(id: str) -> Place:
    return _place(id.rpartition(".")[0])


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def _place(handle: str, **traits: bool) -> Place:
    return Place(handle, digest(current_principal(), handle)[:32], **traits)


class Conversations:
    def __init__(self, app_name: str, state_type: type[BaseModel], store: AsyncKeyValue, ttl: float) -> None:
        self._name = app_name
        self._state_type = state_type
        self._store = store
        self._ttl = ttl
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def load(self, place: Place) -> Memory | None:
        stored = await self._store.get(place.key, collection=f"{self._name}-conversations")
        return Memory.model_validate_json(stored["memory"]) if stored else None

    async def save(self, place: Place, memory: Memory) -> None:
        # As text, because stores sort the keys of a value, and here their order means something.
        value = {"memory": memory.model_dump_json()}
        await self._store.put(place.key, value, collection=f"{self._name}-conversations", ttl=self._ttl)

    async def record(
        self, place: Place, line: journal.Line, reply: Reply | None, outcome: journal.Outcome | None
    ) -> None:
        try:
            # A call that is refused may not have the conversation alone.
            async with self._locks.setdefault(f"log of {place.key}", asyncio.Lock()):
                entry = line.entry(reply, outcome)
                await journal.append(self._store, self._name, place.key, entry, line.request, self._ttl)
        except Exception:  # The call itself has succeeded, and must not be reported as failed.
            log.exception("The conversation's log could not be written")

    @asynccontextmanager
    async def recording_refusal(self, place: Place, line: journal.Line) -> AsyncIterator[None]:
        try:
            yield
        except Failure as failure:
            await self.record(place, line, Reply.of(failure), "refused")
            raise

    def context(self, memory: Memory, action_id: str | None = None) -> Conversation[Any]:
        try:
            state = restored(self._state_type, memory.state)
        except ValidationError:
            log.warning("A conversation's state no longer fits %s, so it starts afresh.", self._state_type.__name__)
            state = self._state_type()
        token = get_access_token()
        return Conversation(state, token.subject if token else None, action_id)

    @asynccontextmanager
    async def alone(self, place: Place) -> AsyncIterator[None]:
        async with self._locks.setdefault(place.key, asyncio.Lock()):
            if not isinstance(self._store, Lockable):
                yield
                return
            locks, until = f"{self._name}-locks", time.monotonic() + LOCK_PATIENCE
            while not await self._store.put_if_absent(place.key, {}, collection=locks, ttl=LOCK_LASTS):
                if time.monotonic() > until:
                    raise Failure("busy", "An earlier step is still running.", "Tell the user to try again shortly.")
                await asyncio.sleep(0.02)
            is_over = asyncio.Event()
            keeping = asyncio.create_task(self._keep_lock(place.key, locks, is_over))
            try:
                yield
            finally:
                is_over.set()
                await keeping

    async def _keep_lock(self, key: str, collection: str, is_over: asyncio.Event) -> None:
        while True:
            try:
                await asyncio.wait_for(is_over.wait(), LOCK_LASTS / 3)
            except TimeoutError:
                await self._store.put(key, {}, collection=collection, ttl=LOCK_LASTS)
            else:
                await self._store.delete(key, collection=collection)
                return
