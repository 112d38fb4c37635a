"""The hub as its endpoints see it: run this call, follow the events, say how it is."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Callable
from typing import Any, TypeVar, cast

from iacp.hub import jobs, long_polls, metrics, watchers
from iacp.hub.access import Access
from iacp.hub.config import ConfigFile
from iacp.hub.engine import store_failed
from iacp.hub.workspace import EVENTS, Workspace
from iacp.hub.workspaces import Workspaces
from iacp.protocol.commands import Administer
from iacp.protocol.errors import Refusal, not_found
from iacp.protocol.identity import HUB
from iacp.protocol.operations import AGENTS, READERS, Call, tokens_create, tokens_invite
from iacp.protocol.records import Record
from iacp.rules.world import Caller, Later, World
from iacp.store.database import StoreError
from iacp.store.reader import Reader
from iacp.store.store import Store, Values

A = TypeVar("A", bound=Record)
T = TypeVar("T")

HEALTH_PATIENCE = 4
EVENTS_AT_ONCE = 100
# A watcher that stops reading leaves a few runs in memory, so a run also ends at about this many bytes.
RUN_BYTES = 64 * 1024
STREAM_PULSE = 15.0


class Hub:
    """`check_room_to_wait` refuses when the server cannot afford to keep another connection open."""

    def __init__(self, store: Store, config: ConfigFile, check_room_to_wait: Callable[[], None]) -> None:
        self.config = config
        self.database = store.address
        self._store = store
        self._check_room_to_wait = check_room_to_wait
        self._workspaces = Workspaces(store, config)
        self.access = Access(self._workspaces, config)
        self._probe: asyncio.Future[None] | None = None
        self._is_closing = False

    async def values(self, use: Callable[[Values], T]) -> T:
        """What endpoints keep beside the workspaces, such as conversations. Each use is committed by itself."""
        return await self._workspaces.writing(lambda: self._store.with_values(use))

    async def call(self, caller: Caller, call: Call[A], key: str | None = None) -> A:
        job = jobs.for_call(caller, call, key)
        workspace = await self._workspace_for(caller, call)
        began = time.perf_counter()
        try:
            answer = await self._answer(workspace, job, caller, call)
        except Refusal as refusal:
            workspace.meters.note_call(caller, call, refusal, time.perf_counter() - began)
            raise
        workspace.meters.note_call(caller, call, answer, time.perf_counter() - began)
        return answer

    async def take_in(self, caller: Caller, rule: Callable[[World, T], str], news: T) -> str:
        """What a webhook has brought."""
        job = jobs.for_rule(caller, lambda world: rule(world, news))
        return cast(str, await self._workspaces.open(caller.token.workspace).submit(job))

    async def metrics(self, caller: Caller) -> bytes:
        """Of the caller's workspace, or of every one for the hub's operator."""
        if caller.token.role not in READERS - AGENTS:
            raise Refusal("forbidden", "An agent's token cannot read the metrics.", "Use a viewer's token.")
        theirs = [
            each for each in self._workspaces if caller.token.is_owner or each.state.workspace == caller.token.workspace
        ]
        for workspace in theirs:
            await workspace.submit(jobs.Job(HUB, workspace.meters.survey, reads=True))
        return metrics.exposition([each.state.workspace for each in theirs])

    async def _answer(self, workspace: Workspace, job: jobs.Job, caller: Caller, call: Call[A]) -> A:
        if call.waits:
            self._check_room_to_wait()
            return cast(A, await long_polls.until_answered(workspace, job, caller, call))
        answer = await workspace.submit(job)
        return cast(A, await self._read(workspace, answer.read) if isinstance(answer, Later) else answer)

    async def follow(self, caller: Caller, after: int | None) -> AsyncGenerator[list[tuple[int, str]]]:
        """Runs of events as number and JSON. The first comes at once; an empty one is a sign of life."""
        if caller.token.role == "invite":
            raise Refusal("forbidden", "An invitation cannot read events.", "Redeem it with `iacp login`.")
        self._check_room_to_wait()
        workspace = self._workspaces.open(caller.token.workspace)
        loop = asyncio.get_running_loop()
        await self._workspaces.catch_up(caller.token.workspace)
        after = workspace.seq if after is None else after
        pulse_at, at_once = loop.time(), EVENTS_AT_ONCE
        with workspace.watchers.watch(EVENTS, ("token", caller.token.digest)) as changed:
            while not workspace.is_closing and caller.token.digest in workspace.state.tokens:
                if is_pulse := loop.time() >= pulse_at:
                    await workspace.submit(jobs.for_presence(caller))
                    pulse_at = loop.time() + STREAM_PULSE
                events = await self._events(workspace, after, at_once)
                # PostgreSQL sends all that was asked for, however soon the run ends.
                at_once = min(2 * len(events), EVENTS_AT_ONCE) or EVENTS_AT_ONCE
                if events or is_pulse:
                    yield events
                if events:
                    after = events[-1][0]
                else:
                    await watchers.wait(changed, pulse_at)

    def note_slow_watcher(self, caller: Caller) -> None:
        self._workspaces.open(caller.token.workspace).meters.dropped_watchers.inc()

    async def check_health(self) -> None:
        if self._is_closing:
            raise Refusal("overloaded", "This node is shutting down.", "Use another.", retry_after=1)
        # Anyone may ask, so those who ask together share one write.
        if self._probe is None or self._probe.done():
            self._probe = asyncio.ensure_future(self._workspaces.writing(self._store.probe))
        try:
            await asyncio.wait_for(asyncio.shield(self._probe), HEALTH_PATIENCE)
        except TimeoutError:
            raise store_failed(StoreError("it does not answer")) from None

    def dismiss_watchers(self) -> None:
        """End every long poll and stream, so that the server can finish."""
        self._is_closing = True
        for workspace in self._workspaces:
            workspace.is_closing = True
            workspace.watchers.wake_all()

    async def close(self) -> None:
        await self._workspaces.close()
        self._store.close()

    async def _workspace_for(self, caller: Caller, call: Call[Any]) -> Workspace:
        own = caller.token.workspace
        name = (call.command.workspace if isinstance(call.command, Administer) else None) or own
        if name != own:
            if not caller.token.is_owner:
                raise Refusal("forbidden", f"This token belongs to the workspace {own}.", "Ask the hub's operator.")
            # The other workspace's queue cannot tell whether this token still holds.
            await self._workspaces.open(own).submit(jobs.for_rule(caller, lambda world: None))
            await self._workspaces.catch_up(name)
            if not self._workspaces.get(name) and call.operation not in (tokens_create, tokens_invite):
                raise not_found(f"workspace {name}", "Creating a token in it creates it.")
        return self._workspaces.open(name)

    async def _events(self, workspace: Workspace, after: int, at_once: int) -> list[tuple[int, str]]:
        newest = workspace.seq
        if after == newest:
            return []
        limit = max(0, min(at_once, newest - after))
        rows = await self._read(workspace, lambda stored: stored.events(after, limit, RUN_BYTES))
        if not rows or rows[0][0] != after + 1:
            raise Refusal(
                "cursor_expired",
                f"The events that follow number {after} are not on this hub.",
                "List what you need afresh, and follow from that answer's `seq`.",
            )
        return [
            (seq, f'{{"seq":{seq},"type":"{type}","at":"{at}","actor":{json.dumps(actor)},"data":{data}}}')
            for seq, type, at, actor, data in rows
        ]

    async def _read(self, workspace: Workspace, read: Callable[[Reader], T]) -> T:
        def run() -> T:
            with self._store.reader(workspace.state.workspace) as stored:
                return read(stored)

        return await self._workspaces.reading(run)
