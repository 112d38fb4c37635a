"""The hub as its doors see it: who is calling, run this call, follow the events."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any, TypeVar, cast

from iacp.hub import jobs, metrics, sign_ins, tokens, waiting, watchers
from iacp.hub.config import ConfigFile
from iacp.hub.engine import Engine, store_failed
from iacp.hub.throttle import Throttle
from iacp.hub.workspace import EVENTS, Workspace
from iacp.protocol.answers import OneToken
from iacp.protocol.commands import Acquire, Administer, Ask, AwaitWake, ListInbox
from iacp.protocol.errors import Refusal, not_found
from iacp.protocol.identity import HUB
from iacp.protocol.operations import AGENTS, READERS, Call, tokens_create, tokens_invite
from iacp.protocol.records import Record
from iacp.rules.entries import TokenEntry
from iacp.rules.world import Caller, Later
from iacp.store.reader import Reader
from iacp.store.sqlite import Store, StoreError
from iacp.store.values import Values

A = TypeVar("A", bound=Record)
T = TypeVar("T")

DEFAULT_WORKSPACE = "default"
EVENTS_AT_ONCE = 100
STREAM_PULSE = 15.0


class Hub:
    def __init__(self, store: Store, config: ConfigFile) -> None:
        self._config = config
        self._store = store
        self.database = store.path
        self._writer = ThreadPoolExecutor(1, "iacp-writer")
        self._readers = ThreadPoolExecutor(2, "iacp-reader")
        self._workspaces: dict[str, Workspace] = {}
        self._guesses = Throttle("wrong codes", per_minute=10)
        self._probe: asyncio.Future[None] | None = None
        for name in store.workspaces():
            self._open(name).stir()

    def token(self, secret: str) -> TokenEntry | None:
        return self.token_by_digest(tokens.workspace_of(secret), tokens.digest_of(secret))

    def token_by_digest(self, workspace: str, digest: str) -> TokenEntry | None:
        token = self._workspaces[workspace].state.tokens.get(digest) if workspace in self._workspaces else None
        return None if token and token.expires_at and token.expires_at <= datetime.now(UTC) else token

    async def sign_in(self, code: str, client: str) -> OneToken:
        """Spend a one-time code, of any workspace, on a token of that client's own."""
        digest = sign_ins.digest_of(code)
        self._guesses.check()
        name = next((name for name in self._workspaces if self.token_by_digest(name, digest)), None)
        if name is None:
            self._guesses.count()
            raise sign_ins.wrong_code()
        job = jobs.Job(HUB, lambda world, _: sign_ins.redeem(world, digest, client))
        return cast(OneToken, await self._workspaces[name].submit(job))

    async def sign_out(self, token: TokenEntry) -> None:
        await self._workspaces[token.workspace].submit(jobs.Job(HUB, lambda world, _: tokens.end(world, token)))

    async def values(self, use: Callable[[Values], T]) -> T:
        """What doors keep beside the workspaces, such as conversations. Each use is committed by itself."""
        try:
            return await asyncio.get_running_loop().run_in_executor(self._writer, self._store.with_values, use)
        except StoreError as error:
            raise store_failed(error) from None

    def authenticate(self, secret: str, agent: str | None, acting_as: str | None = None) -> Caller:
        if token := self.token(secret):
            return tokens.caller_with(token, agent, acting_as)
        raise tokens.unauthorized()

    async def enrol_owner(self, person: str, host: str) -> tuple[str, str]:
        """New secrets for whoever runs the hub, and for the agents on their machine."""
        job = jobs.Job(HUB, lambda world, _: tokens.issue_pair(world, person, host, role="admin", is_owner=True))
        return cast(tuple[str, str], await self._open(DEFAULT_WORKSPACE).submit(job))

    async def call(self, caller: Caller, call: Call[A], key: str | None = None) -> A:
        job = jobs.for_call(caller, call, key)
        workspace = self._workspace_for(caller, call)
        began = time.perf_counter()
        try:
            answer = await self._answer(workspace, job, caller, call)
        except Refusal as refusal:
            workspace.meters.note_call(caller, call, refusal, time.perf_counter() - began)
            raise
        workspace.meters.note_call(caller, call, answer, time.perf_counter() - began)
        return answer

    async def metrics(self, caller: Caller) -> bytes:
        """Of the caller's workspace, or of every one for the hub's owner."""
        if caller.token.role not in READERS - AGENTS:
            raise Refusal("forbidden", "An agent's token cannot read the metrics.", "Use a viewer's token.")
        names = list(self._workspaces) if caller.token.is_owner else [caller.token.workspace]
        for workspace in map(self._workspaces.__getitem__, names):
            await workspace.submit(jobs.Job(HUB, workspace.meters.survey, reads=True))
        return metrics.exposition(names)

    async def _answer(self, workspace: Workspace, job: jobs.Job, caller: Caller, call: Call[A]) -> A:
        if isinstance(call.command, ListInbox) and call.command.wait:
            return cast(A, await waiting.for_mail(workspace, caller, call, call.command))
        if isinstance(call.command, Acquire) and call.command.wait:
            return cast(A, await waiting.for_lease(workspace, job, caller, call.command))
        if isinstance(call.command, Ask) and call.command.wait:
            return cast(A, await waiting.for_answer(workspace, job, caller, call.command))
        if isinstance(call.command, AwaitWake) and call.command.wait:
            return cast(A, await waiting.for_wake(workspace, jobs.for_call(caller, call), call.command))
        answer = await workspace.submit(job)
        return cast(A, await self._read(workspace, answer.read) if isinstance(answer, Later) else answer)

    async def follow(self, caller: Caller, after: int | None) -> AsyncGenerator[list[tuple[int, str]]]:
        """Runs of events as number and JSON. The first comes at once; an empty one is a sign of life."""
        if caller.token.role == "invite":
            raise Refusal("forbidden", "An invitation cannot read events.", "Redeem it with `iacp login`.")
        workspace = self._workspaces[caller.token.workspace]
        loop = asyncio.get_running_loop()
        after = workspace.seq if after is None else after
        pulse_at = loop.time()
        with workspace.watchers.watch(EVENTS, ("token", caller.token.digest)) as changed:
            while not workspace.is_closing and caller.token.digest in workspace.state.tokens:
                if is_pulse := loop.time() >= pulse_at:
                    await workspace.submit(jobs.for_presence(caller))
                    pulse_at = loop.time() + STREAM_PULSE
                events = await self._events(workspace, after)
                if events or is_pulse:
                    yield events
                if events:
                    after = events[-1][0]
                else:
                    await watchers.wait(changed, pulse_at)

    async def check_health(self) -> None:
        # Anyone may ask, so those who ask together share one write.
        if self._probe is None or self._probe.done():
            self._probe = asyncio.get_running_loop().run_in_executor(self._writer, self._store.probe)
        try:
            await asyncio.shield(self._probe)
        except StoreError as error:
            raise store_failed(error) from None

    def dismiss_watchers(self) -> None:
        """End every long poll and stream, so that the server can finish."""
        for workspace in self._workspaces.values():
            workspace.is_closing = True
            workspace.watchers.wake_all()

    async def close(self) -> None:
        for workspace in self._workspaces.values():
            await workspace.close()
        self._readers.shutdown()
        self._writer.shutdown()
        self._store.close()

    def _open(self, name: str) -> Workspace:
        if name not in self._workspaces:
            self._workspaces[name] = Workspace(Engine(self._store, name, self._config.policy), self._writer)
        return self._workspaces[name]

    def _workspace_for(self, caller: Caller, call: Call[Any]) -> Workspace:
        own = caller.token.workspace
        name = (call.command.workspace if isinstance(call.command, Administer) else None) or own
        if name != own and not caller.token.is_owner:
            raise Refusal("forbidden", f"This token belongs to the workspace {own}.", "Ask the hub's owner.")
        if name not in self._workspaces and call.operation not in (tokens_create, tokens_invite):
            raise not_found(f"workspace {name}", "Creating a token in it creates it.")
        return self._open(name)

    async def _events(self, workspace: Workspace, after: int) -> list[tuple[int, str]]:
        newest = workspace.seq
        if after == newest:
            return []
        limit = max(0, min(EVENTS_AT_ONCE, newest - after))
        rows = await self._read(workspace, lambda stored: stored.events(after, limit))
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

        try:
            return await asyncio.get_running_loop().run_in_executor(self._readers, run)
        except StoreError as error:
            raise store_failed(error) from None
