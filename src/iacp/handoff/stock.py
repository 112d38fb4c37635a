"""The kit's three widgets: choose one of a few, confirm, and review a small form."""

from datetime import date
from typing import Any, ClassVar, Literal

from pydantic import EmailStr, Field, FiniteFloat, TypeAdapter

from iacp.handoff.results import Failure
from iacp.handoff.views import Event, Shape, View

__all__ = [
    "Cancelled",
    "Confirmation",
    "Confirmed",
    "Fact",
    "Input",
    "Item",
    "Review",
    "Selected",
    "ShortList",
    "Submitted",
]


class Selected(Event):
    id: str


class Confirmed(Event):
    pass


class Submitted(Event):
    """`values` holds the text of each field, by its name."""

    values: dict[str, str]


class Cancelled(Event):
    pass


class Item(Shape):
    """`aside` stands at the end of its row, as a price would."""

    id: str
    title: str
    detail: str = ""
    aside: str = ""


class ShortList(View):
    events: ClassVar = (Selected,)

    title: str
    items: list[Item] = Field(min_length=1, max_length=12)

    def check(self, event: Event) -> None:
        if isinstance(event, Selected) and event.id not in {item.id for item in self.items}:
            raise Failure("not_offered", "That is not in the list.", "Wait for the user to choose from the list.")


class Fact(Shape):
    label: str
    value: str


class Confirmation(View):
    """It has a button to cancel if the app has an action for `Cancelled`."""

    events: ClassVar = (Confirmed, Cancelled)

    title: str
    text: str = ""
    facts: list[Fact] = []
    confirm_label: str = "Confirm"
    cancel_label: str = "Cancel"
    is_dangerous: bool = False


class Input(Shape):
    """One field of a review. With `options`, its value is one of them."""

    name: str
    label: str
    value: str = ""
    kind: Literal["text", "multiline", "email", "number", "date"] = "text"
    required: bool = False
    max_length: int = 1000
    options: list[str] = []

    def problem_with(self, value: str) -> str | None:
        if not value.strip():
            return "is needed" if self.required else None
        if len(value) > self.max_length:
            return f"has at most {self.max_length} characters"
        if self.options and value not in self.options:
            return "is one of its options"
        if self.kind in _KINDS:
            try:
                _KINDS[self.kind].validate_python(value)
            except ValueError:
                return f"is not a valid {self.kind}"
        return None


class Review(View):
    """It has a button to cancel if the app has an action for `Cancelled`."""

    events: ClassVar = (Submitted, Cancelled)

    title: str
    text: str = ""
    facts: list[Fact] = []
    inputs: list[Input] = []
    submit_label: str = "Submit"
    cancel_label: str = "Cancel"

    def check(self, event: Event) -> None:
        if not isinstance(event, Submitted):
            return
        next_step = "Wait for the user to correct it in the widget."
        if event.values.keys() != {each.name for each in self.inputs}:
            raise Failure("invalid_input", "Those are not this form's fields.", next_step)
        for each in self.inputs:
            if problem := each.problem_with(event.values[each.name]):
                raise Failure("invalid_input", f"{each.label} {problem}.", next_step, input=each.name)


_KINDS: dict[str, TypeAdapter[Any]] = {
    "email": TypeAdapter(EmailStr),
    "number": TypeAdapter(FiniteFloat),
    "date": TypeAdapter(date),
}

# Each one's file among the built widgets.
FILES: dict[type[View], str] = {ShortList: "short-list.html", Confirmation: "confirmation.html", Review: "review.html"}
