"""A resident agent's life: join, work off the inbox and the ready tasks, and sleep until there is more."""

import asyncio
import inspect
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from contextlib import aclosing, suppress
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from typing import TypedDict, Unpack

from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.errors import IacpError, Refusal
from iacp.protocol.identity import HUB, short_forms
from iacp.protocol.records import Agent, Event, Item, Lease, Task
from iacp.sdk.endpoint import Settings
from iacp.sdk.errors import HubUnavailable
from iacp.sdk.link import AsyncLink, finish
from iacp.sdk.options import check_names, listed
from iacp.sdk.resident.jobs import ThinkingFailed, Worker
from iacp.sdk.resident.prompts import Prompt
from iacp.sdk.signals import run_until_signal

log = logging.getLogger("iacp")

Function = Callable[[Prompt], str | None] | Callable[[Prompt], Awaitable[str | None]]
Job = Callable[[bool], Awaitable[None]]

# After each failure of one job, in seconds. A model that fails for ever must not be paid for ever.
RETRY_AFTER = (2, 10, 60, 300, 1800)
# An answer that is ready is worth waiting for the hub this long.
PATIENCE = 60
_TAKEN = ("already_claimed", "already_answered", "claim_lost", "not_ready")


class ResidentOptions(TypedDict, total=False):
    """With `answers`, the default, it also takes its channels' requests and tasks that name nobody.

    Its `role`, by default its name, keeps mail for it while it is down. `claim_ttl` is how long its work waits for
    it after a crash.
    """

    channels: Sequence[str]
    role: str
    answers: bool
    claim_ttl: float
    url: str
    token: str


def serve(function: Function, agent: str, **options: Unpack[ResidentOptions]) -> None:
    """Answer that agent's mail and do its tasks with a `prompt -> answer` function, until SIGINT or SIGTERM."""
    run_until_signal(serve_async(function, agent, **options))


async def serve_async(function: Function, agent: str, **options: Unpack[ResidentOptions]) -> None:
    """`serve`, as a coroutine that runs until it is cancelled."""
    check_names(options, ResidentOptions)
    link = AsyncLink(Settings(options.get("url"), options.get("token"), agent, patience=0))
    worker = Worker(link, partial(_think, function), options.get("claim_ttl", 30))
    try:
        try:
            await link.call(ops.agents_list(limit=1))
        except HubUnavailable as error:
            log.warning("%s Waiting for it.", error.detail)
        link.settings = replace(link.settings, patience=PATIENCE)
        await _Resident(worker, options).live()
    finally:
        link.settings = replace(link.settings, timeout=2, patience=0)
        with suppress(IacpError):
            # Leaving ends every lease of the identity, and a replica may take one at any moment.
            held = await link.call(ops.leases_list(holder=link.endpoint.agent, limit=limits.LONGEST_PAGE))
            if not any(map(worker.is_a_replicas, held.leases)):
                await link.call(ops.agents_leave(leases=[each.id for each in held.leases]))
        await link.close()


async def _think(function: Function, prompt: Prompt) -> str | None:
    """On a daemon thread, since a pool's would keep the process from stopping until the function returned."""
    outcome: Future[str | Awaitable[str | None] | None] = Future()
    outcome.set_running_or_notify_cancel()

    # As a coroutine, because no future can carry a StopIteration, and this makes one a RuntimeError.
    async def call() -> str | Awaitable[str | None] | None:
        return function(prompt)

    def run() -> None:
        try:
            outcome.set_result(finish(call()))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    answer = await asyncio.wrap_future(outcome)
    return await answer if inspect.isawaitable(answer) else answer


class _Resident:
    def __init__(self, worker: Worker, options: ResidentOptions) -> None:
        self._worker = worker
        self._link = worker.link
        self._options = options
        self._news = asyncio.Event()
        # For each job that has failed: how often, and when it may be tried again.
        self._failures: dict[str, tuple[int, float]] = {}

    async def live(self) -> None:
        while True:
            try:
                await self._stay_connected()
            except (HubUnavailable, Refusal) as error:
                if isinstance(error, Refusal) and not error.may_pass and error.code != "cursor_expired":
                    raise
                log.warning("%s Trying again.", error.detail)
                await asyncio.sleep(1)

    async def _stay_connected(self) -> None:
        me = await self._join()
        self._worker = replace(self._worker, person=me.person)
        log.info("%s is listening in %s.", me.id, ", ".join(me.channels))
        after = (await self._link.call(ops.agents_list(limit=1))).seq
        listening = asyncio.create_task(self._listen(me, after))
        listening.add_done_callback(lambda _: self._news.set())
        try:
            while not listening.done():
                self._news.clear()
                if not await self._do_a_job(me):
                    await self._link.call(ops.agents_set_state(state="idle"))
                    await self._sleep()
            listening.result()
        finally:
            listening.cancel()
            await asyncio.wait([listening])

    async def _join(self) -> Agent:
        options = self._options
        channels = listed(options.get("channels", []))
        join = partial(ops.agents_join, channels=channels, answers=options.get("answers", True))
        name = short_forms(str(self._link.endpoint.agent))[0]
        try:
            return (await self._link.call(join(role=options.get("role", name)))).agent
        except Refusal as refusal:
            # Several agents may share a name, and then only the first has it as its role.
            if refusal.code != "name_taken" or "role" in options:
                raise
            return (await self._link.call(join())).agent

    async def _listen(self, me: Agent, after: int) -> None:
        async with aclosing(self._link.events(after)) as events:
            async for event in events:
                if _is_news(event, me, self._worker):
                    self._news.set()

    async def _sleep(self) -> None:
        now = time.monotonic()
        due = [at - now for _, at in self._failures.values() if now < at < float("inf")]
        with suppress(TimeoutError):
            await asyncio.wait_for(self._news.wait(), min(due, default=None))

    async def _do_a_job(self, me: Agent) -> bool:
        """Mail comes before tasks. False if there was nothing to do."""
        inbox = await self._link.call(ops.inbox_list(limit=limits.LONGEST_PAGE))
        # Notices are about what it can see for itself. Muted thanks would start the exchange again in an hour.
        needless = [each.id for each in inbox.items if each.message.sender == HUB or _is_muted_chat(each)]
        if needless:
            await self._link.call(ops.inbox_ack(ids=needless))
        for item in inbox.items:
            is_job = not (item.muted or item.id in needless)
            if is_job and await self._try(f"message {item.message_id}", partial(self._worker.answer, item)):
                return True
        ready = await self._link.call(ops.tasks_list(statuses=["ready"], limit=limits.LONGEST_PAGE))
        for task in sorted(ready.tasks, key=lambda task: task.assignee is None):
            if _is_for(task, me) and await self._try(f"task {task.id}", partial(self._worker.do, task)):
                return True
        return bool(needless and inbox.next)

    async def _try(self, name: str, job: Job) -> bool:
        failures, not_before = self._failures.get(name, (0, 0))
        if time.monotonic() < not_before:
            return False
        is_last_try = failures == len(RETRY_AFTER)
        try:
            await job(is_last_try)
            self._failures.pop(name, None)
        except (ThinkingFailed, Refusal) as error:
            if isinstance(error, Refusal):
                if error.code == "unauthorized" or error.may_pass:
                    raise
                if error.code in _TAKEN:
                    return False
                log.error("The hub refused the work on %s: %s", name, error)
            pause = float("inf") if is_last_try else RETRY_AFTER[failures]
            self._failures[name] = failures + 1, time.monotonic() + pause
        return True


def _is_muted_chat(item: Item) -> bool:
    return item.muted and item.message.intent == "inform"


def _is_for(task: Task, me: Agent) -> bool:
    if task.assignee:
        return task.assignee in (me.id, me.role)
    return me.answers and task.channel in me.channels


def _is_news(event: Event, me: Agent, worker: Worker) -> bool:
    if event.type in ("lease.released", "lease.expired", "lease.revoked"):
        return worker.is_a_replicas(Lease.model_validate(event.data))
    if event.type == "agent.left":  # A replica has stopped, and the next call brings the identity back.
        return bool(event.data["id"] == me.id)
    if event.type in ("inbox.delivered", "inbox.unmuted"):
        return bool(event.data["owner"] == me.id)
    return event.type in ("task.created", "task.ready") and event.data["status"] == "ready"
