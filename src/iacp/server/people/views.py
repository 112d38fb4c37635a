"""What the app's widgets show and send. Run as a module, it prints the schema of their TypeScript types."""

import json
from datetime import UTC, datetime
from typing import ClassVar, Literal

from iacp.handoff import Event, Failure, View
from iacp.handoff.schemas import widget_schema
from iacp.handoff.stock import Confirmation, Fact, Review
from iacp.handoff.views import Shape
from iacp.protocol.durations import duration
from iacp.protocol.records import AgentStatus, Lease, Message, Need, ShownState

LONGEST_TITLE = 500


class Answered(Event):
    """With one of the question's options as `choice`, or in the person's own words."""

    question: int
    choice: str | None = None
    text: str = ""


class Settled(Event):
    lease: int
    revoke: bool


class Refreshed(Event):
    pass


class Row(Shape):
    """One thing that needs the person. `id` is its question's or its lease's."""

    number: int
    kind: Literal["question", "conflict", "agent", "task"]
    id: int | None = None
    title: str
    detail: str
    options: list[str] = []
    outcome: str | None = None


class AgentLine(Shape):
    id: str
    state: ShownState
    since: str
    where: str
    detail: str


class Overview(View):
    events: ClassVar = (Answered, Settled, Refreshed)

    rows: list[Row]
    more: int
    agents: list[AgentLine]
    pauses: list[str] = []

    def row_for(self, event: Answered | Settled) -> Row:
        wanted = ("question", event.question) if isinstance(event, Answered) else ("conflict", event.lease)
        if row := next((row for row in self.rows if (row.kind, row.id) == wanted), None):
            return row
        raise Failure("not_offered", "That is not in this list.")


class Question(View):
    events: ClassVar = (Answered,)

    id: int
    asker: str
    context: str
    text: str
    options: list[str]
    draft: str


class Conflict(Confirmation):
    lease: int


class Assignment(Review):
    after: list[int]


def row(number: int, need: Need) -> Row:
    subject = need.message if need.kind == "question" else need.lease
    options = need.message.options if need.message else []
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


if __name__ == "__main__":
    print(json.dumps(widget_schema([Overview, Question])))
