"""What the app's widgets show and send. Run as a module, it prints the schema of their TypeScript types."""

import json
from typing import ClassVar, Literal

from iacp.handoff import Event, Failure, View
from iacp.handoff.schemas import widget_schema
from iacp.handoff.stock import Confirmation, Review
from iacp.handoff.views import Shape
from iacp.protocol.records import ShownState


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


if __name__ == "__main__":
    print(json.dumps(widget_schema([Overview, Question])))
