"""The two decisions that only a button can make, and finding that one has been made elsewhere."""

from typing import NamedTuple

from iacp.handoff import Failure
from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.answers import Standing
from iacp.protocol.errors import Refusal
from iacp.protocol.records import Message
from iacp.server.people import views
from iacp.server.people.views import Answered, Basis, Verdict
from iacp.server.tools.context import call, caller


class Result(NamedTuple):
    """What became of a question or a conflict, and whether this press brought that about."""

    outcome: str
    is_by_this_press: bool = True


async def answer(event: Answered, at_first: Basis, key: str | None) -> Result:
    if not (event.choice or event.text.strip()):
        raise Failure("invalid_input", "Write an answer first.")
    if excess := len(event.text) - len(limits.fitted(event.text, limits.TEXT_BYTES)):
        raise Failure("invalid_input", f"Your answer is too long. Shorten it by {excess:,} of its characters.")
    revision = at_first.revision if event.revision is None else event.revision
    posting = ops.messages_post(reply_to=event.question, choice=event.choice, text=event.text, revision=revision)
    try:
        reply = (await call(posting, key, is_confirmed=True)).message
    except Refusal as refusal:
        if refusal.code == "already_answered" and (outcome := await outcome_of_question(await message(event.question))):
            return Result(outcome, is_by_this_press=False)
        raise
    return Result(f"You answered: {views.cut(reply.choice or reply.text)}")


async def settle(lease: int, revoke: bool, event: Verdict, at_first: Basis, key: str | None) -> Result:
    waiters = at_first.waiters if event.waiters is None else event.waiters
    if revoke:
        revoked = await call(ops.leases_revoke(id=lease, waiters=waiters, reason="for the next in line"), key)
        return Result(revoked.text, is_by_this_press=revoked.lease.status == "revoked")
    left = (await call(ops.leases_uphold(id=lease, waiters=waiters), key)).lease
    if left.upheld_by != caller().id and (outcome := outcome_of_conflict(await call(ops.leases_get(id=lease)))):
        return Result(outcome, is_by_this_press=False)
    return Result("Left with its holder.")


async def message(id: int) -> Message:
    (found,) = (await call(ops.messages_history(id=id))).messages
    return found


async def outcome_of_question(question: Message) -> str | None:
    found = await call(ops.inbox_deliveries(messages=[question.id]))
    if any(each.owner == caller().id for each in found.deliveries):
        return None
    if first := next((each.answer for each in found.progress), None):
        return views.answered(first)
    return "It was withdrawn." if question.deleted else "It was closed without an answer."


def outcome_of_conflict(found: Standing) -> str | None:
    lease = found.lease
    if lease.status != "granted":
        return f"Settled: the lease was {lease.status}."
    if lease.upheld_by:
        return f"{lease.upheld_by} left it with its holder."
    return None if found.waiters else "Settled: nobody waits for it any more."
