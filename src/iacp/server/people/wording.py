"""The hub's needs and statuses as the widgets' rows, and the words for a decision and its outcome."""

from datetime import UTC, datetime

from iacp.handoff.stock import Fact
from iacp.protocol.durations import duration
from iacp.protocol.records import AgentStatus, Lease, Message, Need
from iacp.server.people.views import AgentLine, Conflict, Row

LONGEST_TITLE = 500


def row(number: int, need: Need) -> Row:
    subject, options = need.message or need.lease, need.message.options if need.message else []
    detail = " · ".join(filter(None, [need.detail, since(need.since), "" if subject else need.next_step]))
    id = subject.id if subject else None
    return Row(number=number, kind=need.kind, id=id, title=need.title, detail=detail, options=options)


def agent_line(status: AgentStatus) -> AgentLine:
    detail = " · ".join([*(wait.text for wait in status.waits), *status.doing])
    return AgentLine(
        id=status.agent.id, state=status.state, since=since(status.since), where=status.where, detail=detail
    )


def conflict(lease: Lease, waiters: list[Lease]) -> Conflict:
    facts = [
        Fact(label="Held by", value=holding(lease)),
        Fact(label="Held for", value=since(lease.granted_at or lease.requested_at)),
        *(Fact(label=f"Waiting {since(each.requested_at)}", value=holding(each)) for each in waiters[:5]),
    ]
    return Conflict(
        lease=lease.id,
        title=f"Who should have {resources(lease)}?",
        text="Revoking gives it to the next in line. The holder is told to stop, and may be in the middle of its work.",
        facts=facts,
        confirm_label="Revoke for the waiter",
        cancel_label="Leave it",
        is_dangerous=True,
    )


def answered(reply: Message) -> str:
    return f"{reply.sender} answered: {cut(reply.choice or reply.text)}"


def holding(lease: Lease) -> str:
    return lease.holder + (f" ({lease.reason})" if lease.reason else "")


def resources(lease: Lease) -> str:
    return lease.resources[0] + (f" and {len(lease.resources) - 1} more" if lease.resources[1:] else "")


def since(moment: datetime) -> str:
    return duration(datetime.now(UTC) - moment)


def cut(text: str) -> str:
    return text if len(text) <= LONGEST_TITLE else f"{text[:LONGEST_TITLE]}…"
