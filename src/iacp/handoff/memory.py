"""All that is kept of one conversation. It is stored as one value, so that a call changes all of it or none.

This is a stored format: a field may be added, with a default.
"""

import json
import secrets
from typing import Any, TypeVar

from pydantic import BaseModel, Secret, SecretBytes, SecretStr
from pydantic_core import to_jsonable_python

from iacp.handoff.replies import Reply
from iacp.handoff.views import Decision, Report, View, ViewState
from iacp.handoff.widgets import Widget

V = TypeVar("V")

MOST_VIEWS = 30
MOST_ACTIONS = 200
MOST_CALLS = 10
MOST_NEWS = 20
REPLACED = "Replaced by a newer one."
OVERTAKEN = "Replaced by a later choice."
M = TypeVar("M", bound=BaseModel)

_MASKED = "**********"


class News(BaseModel):
    """Something that the user did in a widget, and what was to come next."""

    text: str
    next_step: str = ""
    next_tool: str | None = None

    def told(self, in_result_of: str | None = None) -> str:
        is_being_done = in_result_of is not None and in_result_of == self.next_tool
        return self.text if is_being_done else f"{self.text} {self.next_step}".strip()


class Showing(BaseModel):
    """One view that was put before the user. `unsure` has the action id of each event that may have been done.

    `call` and `question` are digests: of the call that showed it, and of what that gave the model and the user.
    `decided_at` is the conversation's count of changes once the user had decided.
    """

    widget: str
    view: dict[str, Any]
    proof: str
    decision: Decision | None = None
    news: News | None = None
    unsure: dict[str, str] = {}
    call: str | None = None
    question: str | None = None
    decided_at: int | None = None

    @property
    def is_open(self) -> bool:
        return self.view.get("outcome") is None

    @property
    def is_replaced(self) -> bool:
        return self.view.get("outcome") in (REPLACED, OVERTAKEN)

    def state(self, id: str, widget: Widget, report: Report | None = None) -> ViewState:
        facts = self.model_dump(include={"widget", "view", "proof", "decision"})
        return ViewState(id=id, actions=widget.actions, report=report, is_replaced=self.is_replaced, **facts)


class EarlierCall(BaseModel):
    at: float
    changes: int
    reply: Reply


class Memory(BaseModel):
    """`changes` counts whatever could make a repeated call worth making. Each dict has its newest entry last."""

    state: dict[str, Any] = {}
    changes: int = 0
    showings: dict[str, Showing] = {}
    actions: dict[str, Reply] = {}
    calls: dict[str, EarlierCall] = {}
    news: list[News] = []

    def show(self, handle: str, widget: Widget, view: View, call: str, question: str) -> str:
        """Its id leads to the conversation, so a widget needs nothing from its host to find its state."""
        proof = secrets.token_urlsafe(18)
        showing = Showing(widget=widget.name, view=dumped(view), proof=proof, call=call, question=question)
        earlier = next((each for each in reversed(self.showings.values()) if each.question == question), None)
        if earlier and earlier.decision is None:
            # If the user is asked again for what may have been done, their answer is a retry.
            showing.unsure = dict(earlier.unsure)
        if widget.replaces:
            self.close(widget, REPLACED)
        id = f"{handle}.{secrets.token_hex(3)}"
        _keep(self.showings, id, showing, MOST_VIEWS)
        return id

    def close(self, widget: Widget, outcome: str) -> None:
        for showing in self.showings.values():
            if showing.widget == widget.name and showing.is_open:
                showing.view["outcome"] = outcome

    def last_call(self, key: str) -> EarlierCall | None:
        """That call, if no other has come since."""
        return self.calls[key] if key == next(reversed(self.calls), None) else None

    def note_action(self, key: str, reply: Reply) -> None:
        _keep(self.actions, key, reply, MOST_ACTIONS)

    def note_call(self, key: str, call: EarlierCall) -> None:
        _keep(self.calls, key, call, MOST_CALLS)

    def note_news(self, news: News) -> None:
        self.news = [*self.news, news][-MOST_NEWS:]


def _keep(entries: dict[str, V], key: str, value: V, most: int) -> None:
    entries.pop(key, None)
    entries[key] = value
    if len(entries) > most:
        del entries[next(iter(entries))]


def dumped(model: BaseModel) -> dict[str, Any]:
    """A view is kept as its widget reads it, with aliases and computed fields, and state by its fields' names."""
    is_view = isinstance(model, View)
    form: dict[str, Any] = {"by_alias": is_view, "round_trip": not is_view, "warnings": "error"}
    content = model.model_dump(mode="json", **form)
    if _MASKED in json.dumps(content):
        content = _unmasked(content, model.model_dump(**form))
    restored(type(model), content)  # A function may have assigned anything to its fields.
    return content


def restored(model: type[M], content: dict[str, Any]) -> M:
    is_view = issubclass(model, View)
    return model.model_validate_json(
        json.dumps(content), by_alias=is_view, by_name=not is_view, extra="ignore" if is_view else None
    )


def _unmasked(content: Any, original: Any) -> Any:
    """Pydantic writes a secret as asterisks, and has no switch for that."""
    match content, original:
        case _, Secret() | SecretStr() | SecretBytes():
            return to_jsonable_python(original.get_secret_value())
        case dict(), dict():
            return dict(zip(content, _unmasked([*content.values()], [*original.values()]), strict=True))
        case list(), list() | tuple() | set() | frozenset():
            return [_unmasked(*pair) for pair in zip(content, original, strict=True)]
    return content
