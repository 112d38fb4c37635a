"""What an author writes without thinking of the kit."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from datetime import date
from typing import Annotated, ClassVar
from uuid import UUID, uuid4

import pytest
from pydantic import BaseModel, ConfigDict, Field, SecretStr, computed_field

from iacp.handoff import App, Conversation, Event, ToolResults, View, done, explain, journal, wait_for_widget
from tests.handoff.shop import Caller

READS = {"read_only": True, "destructive": False, "open_world": False}
WRITES = READS | {"read_only": False}


@dataclass
class Leg:
    origin: str
    day: date


class Account(BaseModel):
    key: SecretStr


class Kept(BaseModel):
    model_config = ConfigDict(strict=True)

    accounts: list[Account] = []
    day: date | None = None
    name: str = Field("", validation_alias="fullName")
    city: str = Field("", serialization_alias="town")


class Unlocked(Event):
    pass


class Door(View):
    events: ClassVar = (Unlocked,)

    code: SecretStr
    floor: int = Field(alias="floorNumber")

    @computed_field
    def label(self) -> str:
        return f"Floor {self.floor}"


def test_parameters_may_have_aliases_constraints_and_dataclasses():
    app = App("plain")

    @app.tool(**READS)
    def route(
        origin: Annotated[str, Field(alias="from")], via: list[Leg], seats: int = Field(1, ge=1)
    ) -> ToolResults[list[Leg]]:
        """Route."""
        return explain([Leg(origin * seats, via[0].day)])

    call, given = Caller(app.server()), {"from": "Oslo", "via": [{"origin": "Ski", "day": "2027-01-02"}]}
    assert call("route", **given).output == [{"origin": "Oslo", "day": "2027-01-02"}]
    assert call("route", **given, seats=0).code == "invalid_field"


@pytest.mark.parametrize(
    ("field", "value"),
    [("accounts", [Account(key="k3y")]), ("day", date(2027, 1, 2)), ("name", "Ada"), ("city", "Oslo")],
)
def test_state_comes_back_as_it_was_left(field, value):
    app, found = App("plain", state=Kept), []

    @app.tool(**READS, polls=True)
    def keep(chat: Conversation[Kept]) -> ToolResults[None]:
        """Keep."""
        found.append(getattr(chat.state, field))
        setattr(chat.state, field, value)
        return done(None)

    call = Caller(app.server())
    assert [call("keep").code for _ in range(2)] == [None, None]
    assert found[1] == value


def test_a_view_reaches_its_widget_as_its_types_say_and_its_action_whole(tmp_path):
    (tmp_path / "door.html").write_text("<head>")
    app = App("plain")
    door = app.widget("door", Door, html=tmp_path / "door.html")

    @app.tool(**READS, widget=door)
    def show() -> ToolResults[None]:
        """Show."""
        return wait_for_widget(None, Door(code="4711", floorNumber=3))

    @app.action(door, reports="The user unlocked {origin}.", destructive=False, open_world=False)
    def unlock(event: Unlocked, view: Door) -> ToolResults[Leg]:
        return done(Leg(f"{view.floor}/{view.code.get_secret_value()}", date(2027, 1, 2)))

    call = Caller(app.server())
    shown = call("show").shown
    assert shown["view"] == {"outcome": None, "code": "4711", "floorNumber": 3, "label": "Floor 3"}
    assert call.press(shown, "unlock", "1").shown["report"]["text"].startswith("The user unlocked 3/4711.")


def test_a_write_is_told_from_its_retry_by_what_the_model_sent():
    app, written = App("plain"), []

    @app.tool(**WRITES)
    def save(key: SecretStr, id: Annotated[UUID, Field(default_factory=uuid4)], copies: int = 1) -> ToolResults[None]:
        """Save."""
        written.append(key.get_secret_value())
        return done(None)

    call = Caller(app.server())
    for arguments in ({"key": "a"}, {"key": "a"}, {"key": "a", "copies": 1}, {"key": "b"}):
        assert call("save", action_id="1", **arguments).code is None
    assert written == ["a", "b"]


def test_a_secret_stays_out_of_the_log_when_another_argument_is_wrong():
    app = App("plain")

    @app.tool(**READS)
    def enter(login: SecretStr, room: int) -> ToolResults[None]:
        """Enter."""
        return done(None)

    call = Caller(app.server())
    assert [call("enter", login="hunter2", room=room).code for room in ("attic", 7)] == ["invalid_field", None]
    (log,) = asyncio.run(journal.read_all(app.store, app.name)).values()
    assert log[1].arguments["room"] == 7
    assert "hunter2" not in str(log)
