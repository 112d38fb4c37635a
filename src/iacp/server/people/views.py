"""What the app's widgets show and send. Run as a module, it prints the schema of their TypeScript types.

Views are stored, and a host may keep an older page, so a new field of a view or an event needs a default.
"""

import json
from datetime import UTC, datetime
from typing import ClassVar, Literal

from iacp.handoff import Event, Failure, View, stock
from iacp.handoff.schemas import widget_schema
from iacp.handoff.stock import Confirmation, Fact, Review
from iacp.handoff.views import Shape
from iacp.protocol.durations import duration
from iacp.protocol.records import AgentStatus, Lease, Message, Need, ShownState

LONGEST_QUOTE = 500


class Answered(Event):
    """With one of the question's options as `choice`, or in the person's own words. `revision` was on the page."""

    question: int
    choice: str | None = None
    text: str = ""
    revision: int | None = None


class Verdict(Event):
    """`waiters` are the leases in line that were on the page."""

    waiters: list[int] | None = None


class Settled(Verdict):
    lease: int
    revoke: bool


class Confirmed(Verdict, stock.Confirmed):
    pass


class Cancelled(Verdict, stock.Cancelled):
    pass


class Unfolded(Event):
    question: int


class Refreshed(Event):
    pass


class Basis(Shape):
    """What a decision rests on: a question's revision, or the leases in line.

    A view has the one that it `shows` now, and the one that it showed `at_first`, which stands in where an older
    page's press names none: some tab may still show that one.
    """

    revision: int = 0
    waiters: list[int] = []


class Summary(Shape):
    """One thing that needs the person. `id` is its question's or its lease's."""

    number: int
    kind: Literal["question", "conflict", "agent", "task"]
    id: int | None = None
    title: str
    detail: str
    options: list[str] = []
    outcome: str | None = None


class Row(Summary):
    """Its `number` is 0 if it came after the model was given the list. One that `is_cut` takes no answer."""

    key: str = ""
    in_line: list[str] = []
    is_cut: bool = False
    is_unfolded: bool = False
    shows: Basis = Basis()
    at_first: Basis = Basis()

    @property
    def subject(self) -> tuple[str, int | str]:
        return self.kind, self.key if self.id is None else self.id


class AgentLine(Shape):
    id: str
    state: ShownState
    since: str
    where: str
    detail: str


class Overview(View):
    events: ClassVar = (Answered, Settled, Unfolded, Refreshed)

    rows: list[Row]
    more: int
    agents: list[AgentLine]
    counts: dict[str, int] = {}
    pauses: list[str] = []

    def row_for(self, event: Answered | Settled | Unfolded) -> Row:
        wanted = ("conflict", event.lease) if isinstance(event, Settled) else ("question", event.question)
        if row := next((row for row in self.rows if row.subject == wanted), None):
            return row
        raise Failure("not_offered", "That is no longer in this list.")


class Question(View):
    events: ClassVar = (Answered,)

    id: int
    asker: str
    context: str
    text: str
    options: list[str]
    draft: str
    shows: Basis = Basis()
    at_first: Basis = Basis()


class Conflict(Confirmation):
    events: ClassVar = (Confirmed, Cancelled)

    lease: int
    shows: Basis = Basis()
    at_first: Basis = Basis()


class Assignment(Review):
    after: list[int]


def row(number: int, need: Need, is_unfolded: bool = False) -> Row:
    question = need.message if need.kind == "question" else None
    subject = question or need.lease
    title = question.text if question and is_unfolded else need.title
    return Row(
        number=number,
        kind=need.kind,
        id=subject.id if subject else None,
        key=need.key,
        title=title,
        detail=" · ".join(filter(None, [need.detail, since(need.since), "" if subject else need.next_step])),
        options=question.options if question else [],
        # The title names only the first.
        in_line=[holding(each) for each in need.waiters] if need.waiters[1:] else [],
        is_cut=question is not None and title != question.text,
        is_unfolded=is_unfolded,
        shows=Basis(revision=question.revision if question else 0, waiters=[each.id for each in need.waiters]),
    )


def agent_line(status: AgentStatus) -> AgentLine:
    detail = " · ".join([*(wait.text for wait in status.waits), *status.doing])
    return AgentLine(
        id=status.agent.id, state=status.state, since=since(status.since), where=status.where, detail=detail
    )


def standing(lease: Lease, waiters: list[Lease]) -> list[Fact]:
    return [
        Fact(label="Held by", value=holding(lease)),
        Fact(label="Held for", value=since(lease.granted_at or lease.requested_at)),
        Fact(label="Covers", value=", ".join(lease.resources)),
        *(Fact(label=f"Waiting {since(each.requested_at)}", value=holding(each)) for each in waiters),
    ]


def asked(question: Message) -> str:
    return "(deleted)" if question.deleted else question.text


def answered(reply: Message) -> str:
    return f"{reply.sender} answered: {cut(reply.choice or reply.text)}"


def holding(lease: Lease) -> str:
    return lease.holder + (f" ({lease.reason})" if lease.reason else "")


def since(moment: datetime) -> str:
    return duration(datetime.now(UTC) - moment)


def cut(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}…"


if __name__ == "__main__":
    print(json.dumps(widget_schema([Overview, Question, Conflict])))
