"""What passes between an app and its widgets. The widgets' TypeScript types are generated from these models."""

import re
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict

VIEW_KEY = "iacp/view"
OPEN_VIEW = "open_view"


class Shape(BaseModel):
    """Its fields are all present when it is sent, so a widget need not check for them."""

    model_config = ConfigDict(extra="forbid", json_schema_serialization_defaults_required=True)


class Event(Shape):
    """Something that the user did in a widget. It is named after its class: `SeatPicked` is `seat_picked`."""

    @classmethod
    def event_name(cls) -> str:
        return re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()


class View(Shape):
    """What one widget shows. It reaches the widget, and never the model.

    Once it has an `outcome`, which is a few words for the user, it is settled and takes no more events.
    """

    events: ClassVar[tuple[type[Event], ...]] = ()

    outcome: str | None = None

    def check(self, event: Event) -> None:
        """Raise a `Failure` if the event does not fit what was shown."""


class Decision(Shape):
    """The event that settled a view."""

    event: str
    data: dict[str, Any]


class Report(Shape):
    """What the widget tells the model: as a `message`, which starts a turn, or only as `context`."""

    text: str
    by: Literal["message", "context"]


class ViewState(Shape):
    """A result's `_meta["iacp/view"]`. `actions` names the tool for each event, and each of those needs `proof`."""

    id: str
    widget: str
    view: dict[str, Any]
    actions: dict[str, str]
    proof: str
    decision: Decision | None = None
    report: Report | None = None
    is_replaced: bool = False


def checked(name: str) -> str:
    """The name of an app or a widget, which goes into URIs, file names and HTML."""
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
        raise ValueError(f"{name!r} cannot be a name: use up to 40 small letters, digits, hyphens and underscores.")
    return name
