"""The two things that a resident agent does: answer one message, and do one task. Each happens once."""

import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.errors import IacpError, Refusal
from iacp.protocol.limits import fitted
from iacp.protocol.records import Item, Lease, Message, Task
from iacp.sdk.link import Link
from iacp.sdk.renewal import Renewer
from iacp.sdk.resident import prompts
from iacp.sdk.resident.prompts import NO_REPLY, Prompt

log = logging.getLogger("iacp")

# In a thread that never rests, the agent turns to its other mail after this many tries.
MOST_RETHINKS = 5
_CUT = " [cut]"


class ThinkingFailed(Exception):
    """The function raised. Only the kind of error is told to the team, since its text may hold a secret."""

    def __init__(self, error: Exception) -> None:
        status = getattr(error, "status_code", None)
        super().__init__(type(error).__name__ + (f", status {status}" if isinstance(status, int) else ""))


@dataclass(frozen=True)
class Worker:
    link: Link
    think: Callable[[Prompt], Awaitable[str | None]]
    claim_ttl: float
    person: str = ""

    async def answer(self, item: Item, is_last_try: bool) -> None:
        message = item.message
        asked_at, claim = time.monotonic(), await self._claim(item)
        async with self._working(f"answering #{message.id}", claim, asked_at):
            try:
                await self._reply(item)
            except ThinkingFailed as failure:
                await self._report(message, failure, is_last_try)
                raise

    async def do(self, task: Task, is_last_try: bool) -> None:
        asked_at = time.monotonic()
        claimed = await self.link.call(ops.tasks_claim(id=task.id, ttl=self.claim_ttl))
        task = claimed.task or task
        async with self._working(f"doing task {task.id}", claimed.lease, asked_at):
            result: str | None = None
            missed: list[Message] = []
            receipt = None
            try:
                while True:
                    result = await self._think(prompts.to_do(await self._briefing(), task, result, missed, self.person))
                    fitting = fitted(result, limits.RESULT_BYTES, _CUT)
                    try:
                        await self.link.call(ops.tasks_finish(id=task.id, result=fitting, receipt=receipt))
                        return
                    except Refusal as refusal:
                        if refusal.code != "unread_mail":
                            raise
                        missed = [Message.model_validate(each) for each in refusal.facts["missed"]]
                        receipt = refusal.facts["receipt"]
            except ThinkingFailed as failure:
                if is_last_try:
                    await self.link.call(ops.tasks_finish(id=task.id, status="failed", result=str(failure)))
                raise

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
            await self._claim(item)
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

    async def _claim(self, item: Item) -> Lease | None:
        if not item.offer:
            return None
        return (await self.link.call(ops.messages_claim(id=item.message_id, ttl=self.claim_ttl))).lease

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

    @asynccontextmanager
    async def _working(self, detail: str, claim: Lease | None, asked_at: float) -> AsyncIterator[None]:
        renewer = Renewer(self.link.settings, claim, asked_at) if claim else None
        try:
            await self.link.call(ops.agents_set_state(state="working", detail=detail))
            yield
        finally:
            if renewer:
                renewer.stop()
                # Unless the work ended it, this lets another agent try.
                with suppress(IacpError):
                    await self.link.call(ops.leases_release(id=renewer.held.lease.id))
