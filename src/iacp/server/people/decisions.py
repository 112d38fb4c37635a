"""The two decisions that only a button can make, and finding that one has been made elsewhere."""

from iacp.handoff import Failure
from iacp.protocol import operations as ops
from iacp.protocol.errors import Refusal
from iacp.protocol.records import Message
from iacp.server.people import views
from iacp.server.people.views import Answered
from iacp.server.tools.context import call, caller


async def answer(event: Answered, key: str | None) -> str:
    """Returns what became of the question."""
    if not (event.choice or event.text.strip()):
        raise Failure("invalid_input", "Write an answer first.")
    try:
        posted = await call(
            ops.messages_post(reply_to=event.question, choice=event.choice, text=event.text), key, is_confirmed=True
        )
    except Refusal as refusal:
        if refusal.code != "already_answered":
            raise
        return await outcome_of_question(event.question) or refusal.detail
    return f"You answered: {views.cut(posted.message.choice or posted.message.text)}"


async def settle(lease: int, revoke: bool, key: str | None) -> str:
    """Returns what became of the conflict."""
    if not revoke:
        await call(ops.leases_uphold(id=lease), key)
        return "Left with its holder."
    ended = (await call(ops.leases_revoke(id=lease, reason="for the next in line"), key)).lease
    return "Revoked. The next in line has it." if ended.status == "revoked" else f"It had been {ended.status} already."


async def is_open(question: int) -> bool:
    deliveries = (await call(ops.inbox_deliveries(messages=[question]))).deliveries
    return any(each.owner == caller().id for each in deliveries)


async def outcome_of_question(id: int) -> str | None:
    if await is_open(id):
        return None
    thread = (await call(ops.messages_history(thread=id))).messages
    replies: list[Message] = [each for each in thread if each.reply_to == id and "@" not in each.sender]
    decisive = next((each for each in replies if each.choice), replies[-1] if replies else None)
    return views.answered(decisive) if decisive else "It was closed without an answer."


async def outcome_of_conflict(id: int) -> str | None:
    found = await call(ops.leases_get(id=id))
    lease = found.lease
    if lease.status != "granted":
        return f"Settled: the lease was {lease.status}."
    if lease.upheld_by:
        return f"{lease.upheld_by} left it with its holder."
    return None if found.waiters else "Settled: nobody waits for it any more."
