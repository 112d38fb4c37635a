"""The two things that a resident agent does: answer one message, and do one task. Each happens once."""

import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.answers import Acquired, Claimed, ClaimedTask
from iacp.protocol.errors import IacpError, Refusal
from iacp.protocol.limits import fitted
from iacp.protocol.records import Item, Lease, Message, Task
from iacp.sdk.leases import new_owner
from iacp.sdk.link import Link
from iacp.sdk.renewal import Renewer
from iacp.sdk.resident import prompts
from iacp.sdk.resident.prompts import NO_REPLY, Prompt

log = logging.getLogger("iacp")

A = TypeVar("A", Acquired, Claimed, ClaimedTask)

# In a thread that never rests, the agent turns to its other mail after this many tries.
MOST_RETHINKS = 5
_CUT = " [cut]"
_INBOX = "inbox:"


class ThinkingFailed(Exception):
    """The function raised. Only the kind of error is told to the team, since its text may hold a secret."""

    def __init__(self, error: Exception) -> None:
        status = getattr(error, "status_code", None)
        super().__init__(type(error).__name__ + (f", status {status}" if isinstance(status, int) else ""))


@dataclass(frozen=True)
class Worker:
    """Replicas have one identity and one inbox, so each takes its work as an `owner` of its own."""

    link: Link
    think: Callable[[Prompt], Awaitable[str | None]]
    claim_ttl: float
    person: str = ""
    owner: str = field(default_factory=new_owner)

    async def answer(self, item: Item, is_last_try: bool) -> None:
        doing, mail = f"answering #{item.message_id}", f"{_INBOX}{item.id}"
        # A message's claim keeps other identities away, and only from a request that names nobody.
        reserve = ops.leases_acquire(resources=[mail], reason=doing, ttl=self.claim_ttl, owner=self.owner)
        async with self._keeping(reserve) as reserved:
            if reserved.status != "granted" or not await self._is_open(item):
                raise Refusal("already_claimed", f"A replica has taken message #{item.message_id}.", "")
            async with self._keeping(self._claim(item)) if item.offer else nullcontext():
                await self._say_working(doing)
                try:
                    await self._reply(item)
                except ThinkingFailed as failure:
                    await self._report(item.message, failure, is_last_try)
                    raise

    async def do(self, task: Task, is_last_try: bool) -> None:
        async with self._keeping(ops.tasks_claim(id=task.id, ttl=self.claim_ttl, owner=self.owner)) as claimed:
            task = claimed.task or task
            finish = partial(ops.tasks_finish, id=task.id, lease=claimed.lease.id if claimed.lease else None)
            await self._say_working(f"doing task {task.id}")
            result: str | None = None
            missed: list[Message] = []
            receipt = None
            try:
                while True:
                    result = await self._think(prompts.to_do(await self._briefing(), task, result, missed, self.person))
                    fitting = fitted(result, limits.RESULT_BYTES, _CUT)
                    try:
                        await self.link.call(finish(result=fitting, receipt=receipt))
                        return
                    except Refusal as refusal:
                        if refusal.code != "unread_mail":
                            raise
                        missed = [Message.model_validate(each) for each in refusal.facts["missed"]]
                        receipt = refusal.facts["receipt"]
            except ThinkingFailed as failure:
                if is_last_try:
                    await self.link.call(finish(status="failed", result=str(failure)))
                raise

    def is_a_replicas(self, lease: Lease) -> bool:
        """Whether another process of this identity works under it."""
        is_for_work = lease.kind == "claim" or lease.resources[0].startswith(_INBOX)
        return is_for_work and lease.holder == self.link.endpoint.agent and lease.owner not in (None, self.owner)

    async def _reply(self, item: Item) -> None:
        message, draft = item.message, None
        is_request = message.intent == "request"
        for rethinks in range(MOST_RETHINKS):
            thread, receipts = await self._thread(message)
            draft = await self._think(prompts.to_answer(await self._briefing(), message, thread, draft, self.person))
            # Even a refused reply's receipt closes mail that asks nothing.
            if (is_request or not rethinks) and not await self._is_open(item):
                return  # The function has answered by itself, or another agent has while this one was paused.
            if draft in ("", NO_REPLY):
                await self.link.call(ops.inbox_ack(messages=[message.id]))
                return
            if item.offer:
                await self.link.call(self._claim(item))
            choice = draft if draft in message.options else None
            text = fitted(draft, limits.TEXT_BYTES, _CUT)
            # A remark is no answer, and must not close the requests further down its thread.
            if await self._post(message, text, receipts, f"reply-{message.id}", choice, interim=not is_request):
                return
        raise Refusal("stale_context", f"Thread #{message.thread} changes faster than it can be answered.", "")

    async def _report(self, message: Message, failure: ThinkingFailed, is_last_try: bool) -> None:
        """At the first failure and at the last, and only to someone who asked."""
        if message.intent == "request":
            then = "It stays in my inbox until I am restarted." if is_last_try else "I will try again."
            _, receipts = await self._thread(message)
            text = f"I could not answer #{message.id} ({failure}). {then}"
            await self._post(message, text, receipts, f"failure-{message.id}-{is_last_try}", interim=True)

    async def _post(
        self,
        message: Message,
        text: str,
        receipts: list[str],
        key: str,
        choice: str | None = None,
        interim: bool = False,
    ) -> bool:
        """False if the thread has moved on. The `key` keeps a twin of this process from posting it too."""
        for receipt in receipts[1:]:
            await self.link.call(ops.receipts_confirm(receipt=receipt))
        reply = ops.messages_post(text=text, reply_to=message.id, choice=choice, interim=interim, receipt=receipts[0])
        try:
            await self.link.call(reply, key)
        except Refusal as refusal:
            if refusal.code not in ("stale_context", "key_reused"):
                raise
            return refusal.code == "key_reused"
        return True

    def _claim(self, item: Item) -> ops.Call[Claimed]:
        return ops.messages_claim(id=item.message_id, ttl=self.claim_ttl)

    async def _is_open(self, item: Item) -> bool:
        found = await self.link.call(ops.inbox_list(after=item.id - 1, limit=1))
        return [each.id for each in found.items] == [item.id]

    async def _briefing(self) -> str:
        # Never confirmed: that would close other mail in it, which is yet to have its own turn.
        return (await self.link.call(ops.briefing_get(whole=True, tools=False))).text

    async def _thread(self, message: Message) -> tuple[list[Message], list[str]]:
        """Its messages, oldest first, and their receipts, newest first."""
        pages = [await self.link.call(ops.messages_history(thread=message.thread))]
        while pages[-1].next:
            pages.append(await self.link.call(ops.messages_history(thread=message.thread, cursor=pages[-1].next)))
        return [each for page in reversed(pages) for each in page.messages], [str(page.receipt) for page in pages]

    async def _think(self, prompt: Prompt) -> str:
        try:
            answer = await self.think(prompt)
        except Exception as error:
            log.exception("The agent's function failed")
            raise ThinkingFailed(error) from None
        return "" if answer is None else str(answer).replace("\0", "").strip()

    async def _say_working(self, detail: str) -> None:
        await self.link.call(ops.agents_set_state(state="working", detail=detail))

    @asynccontextmanager
    async def _keeping(self, call: ops.Call[A]) -> AsyncIterator[A]:
        """Makes the call, and renews any lease that it gives for the length of this."""
        asked_at, answer = time.monotonic(), await self.link.call(call)
        renewer = Renewer(self.link.settings, answer.lease, asked_at) if answer.lease else None
        try:
            yield answer
        finally:
            if renewer:
                renewer.stop()
                # Unless the work ended it, this lets another try.
                with suppress(IacpError):
                    await self.link.call(ops.leases_release(id=renewer.held.lease.id))
