"""Books a train: search, choose, review, confirm. The trains are made up, and a booking is a line in a file."""

import os
import secrets
from pathlib import Path
from typing import ClassVar, Literal

from pydantic import BaseModel

from iacp.handoff import App, Conversation, Event, Failure, ToolResults, View, call_tool, explain, wait_for_widget
from iacp.handoff.stock import Fact, Input, Item, Review, Selected, ShortList, Submitted

HERE = Path(__file__).parent
BOOKINGS = HERE / "bookings.jsonl"
TIMETABLE = {"07:15": 29, "09:40": 54, "13:05": 38}

Seat = Literal["window", "aisle"]


class Train(BaseModel):
    route: str
    departs: str
    euros: int

    def facts(self) -> list[Fact]:
        return [Fact(label="Train", value=f"{self.route}, {self.departs}"), Fact(label="Fare", value=f"€{self.euros}")]


class Trip(BaseModel):
    """What a conversation keeps, so that the model carries none of it."""

    found: list[Train] = []
    chosen: Train | None = None
    passenger: str | None = None


class Booked(Event):
    seat: Seat


class Ticket(View):
    """What widgets/ticket.tsx shows. Like every view it is hidden from the model, so it can hold a door code."""

    events: ClassVar = (Booked,)

    train: Train
    passenger: str
    seat: Seat | None = None
    lounge_code: str | None = None


class Booking(BaseModel):
    reference: str
    train: Train
    passenger: str
    seat: Seat


class LedgerLine(Booking):
    idempotency_key: str | None = None


app = App(
    "starter",
    state=Trip,
    instructions="To book a train, start with search_trains, and follow each result's agent_directions.",
    domain=os.environ.get("APP_DOMAIN", "https://starter.example"),
)
trains = app.widget("trains", ShortList)
passenger = app.widget("passenger", Review)
ticket = app.widget("ticket", Ticket, html=HERE / "widgets/dist/ticket.html")


@app.tool(read_only=True, destructive=False, open_world=False, widget=trains)
async def search_trains(origin: str, destination: str, chat: Conversation[Trip]) -> ToolResults[list[Train]]:
    """Find tomorrow's trains between two cities, and let the user choose one."""
    if origin.casefold() == destination.casefold():
        raise Failure("same_city", "The two cities are the same.", "Ask the user where they want to go.")
    route = f"{origin} to {destination}"
    chat.state.found = [Train(route=route, departs=departs, euros=euros) for departs, euros in TIMETABLE.items()]
    items = [
        Item(id=each.departs, title=each.departs, detail="Direct", aside=f"€{each.euros}") for each in chat.state.found
    ]
    return wait_for_widget(chat.state.found, ShortList(title=route, items=items))


@app.action(
    trains,
    reports="The user selected the {id} train.",
    destructive=False,
    open_world=False,
    then=["review_trip"],
    closes=[passenger, ticket],
)
async def choose_train(event: Selected, view: ShortList, chat: Conversation[Trip]) -> ToolResults[None]:
    chat.state.chosen = next(each for each in chat.state.found if each.departs == event.id)
    view.outcome = "Chosen."
    return call_tool("review_trip", None)


@app.tool(read_only=True, destructive=False, open_world=False, widget=passenger)
async def review_trip(chat: Conversation[Trip], name: str = "") -> ToolResults[Train]:
    """Let the user check the train that they chose, and say who travels. Give their `name` if you know it."""
    train = chosen_train(chat.state)
    inputs = [Input(name="name", label="Passenger", value=name, required=True, max_length=80)]
    return wait_for_widget(
        train, Review(title="Your trip", facts=train.facts(), inputs=inputs, submit_label="Continue")
    )


@app.action(
    passenger,
    reports="The user said who travels.",
    destructive=False,
    open_world=False,
    then=["show_ticket"],
    closes=[ticket],
)
async def save_passenger(event: Submitted, view: Review, chat: Conversation[Trip]) -> ToolResults[None]:
    chat.state.passenger = event.values["name"]
    view.outcome = "Saved."
    return call_tool("show_ticket", None)


@app.tool(read_only=True, destructive=False, open_world=False, widget=ticket, then=["review_trip"])
async def show_ticket(chat: Conversation[Trip]) -> ToolResults[Train]:
    """Let the user pick a seat and confirm the booking. Only they can confirm it."""
    train = chosen_train(chat.state)
    if chat.state.passenger is None:
        return call_tool("review_trip", train)
    # The same trip gives the same view, by which the kit knows a ticket that has been booked already.
    return wait_for_widget(train, Ticket(train=train, passenger=chat.state.passenger))


@app.action(
    ticket, reports="The user booked it, under the reference {reference}.", destructive=True, open_world=True, once=True
)
async def book(event: Booked, view: Ticket, chat: Conversation[Trip]) -> ToolResults[Booking]:
    # From the view and not the state, so that what is booked is what the user saw.
    wanted = Booking(
        reference=secrets.token_hex(3).upper(), train=view.train, passenger=view.passenger, seat=event.seat
    )
    booking = reserve(wanted, idempotency_key=chat.action_id)
    view.seat, view.lounge_code = booking.seat, f"LOUNGE-{secrets.token_hex(3).upper()}"
    view.outcome = f"Booked. Your reference is {booking.reference}."
    if booking.seat != wanted.seat:
        view.outcome += f" Your first try had gone through, so the seat is {booking.seat}."
    return explain(booking, "Wish them a good trip in one sentence, then stop.")


def reserve(wanted: Booking, idempotency_key: str | None) -> Booking:
    """Stands for the railway's system. The app may die just after calling it, so a retry gets the first booking."""
    with BOOKINGS.open("a+", encoding="utf-8") as ledger:
        ledger.seek(0)
        for line in ledger:
            if LedgerLine.model_validate_json(line).idempotency_key == idempotency_key:
                return Booking.model_validate_json(line)
        print(LedgerLine(**dict(wanted), idempotency_key=idempotency_key).model_dump_json(), file=ledger)
    return wanted


def chosen_train(trip: Trip) -> Train:
    if trip.chosen is None:
        raise Failure("no_train", "No train has been chosen yet.", "Call `search_trains`, and let the user choose.")
    return trip.chosen


if __name__ == "__main__":
    app.run(port=int(os.environ.get("PORT", "8000")))
