"""The whole flow in a real browser, under each fault of real hosts. The test plays the model and the user."""

import json

import app as trains
import pytest
from playwright.sync_api import expect

from iacp.handoff import SqliteStore
from iacp.handoff.testing import FAULTS

# What is enforced is on in every run.
EACH_ALONE = [[each] for each in FAULTS if not each.endswith("_enforced")]


@pytest.fixture(autouse=True)
def _scratch_files(tmp_path, monkeypatch):
    monkeypatch.setattr(trains.app, "store", SqliteStore(tmp_path / "conversations.db"))
    monkeypatch.setattr(trains, "BOOKINGS", tmp_path / "bookings.jsonl")


def show_the_ticket(host):
    host.call("search_trains", origin="Lyon", destination="Paris")
    host.widget.get_by_role("button", name="09:40").click()
    expect(host.widget.get_by_text("Chosen.")).to_be_visible()

    host.call("review_trip")
    host.widget.get_by_label("Passenger").fill("Test Passenger")
    host.widget.get_by_role("button", name="Continue").click()
    expect(host.widget.get_by_text("Saved.")).to_be_visible()

    host.call("show_ticket")


@pytest.mark.parametrize("faults", [*EACH_ALONE, FAULTS], ids="+".join)
def test_a_train_is_booked_once_and_the_model_never_sees_the_lounge_code(open_host, faults):
    host = open_host(trains.app, faults=faults)
    show_the_ticket(host)
    host.widget.get_by_label("Seat").select_option("aisle")
    host.widget.get_by_role("button", name="Book for €54").dblclick()
    code = host.widget.get_by_text("LOUNGE-").inner_text()

    host.reload()
    expect(host.widget.get_by_text(code)).to_be_visible(timeout=20_000)
    (booking,) = map(json.loads, trains.BOOKINGS.read_text().splitlines())
    assert (booking["train"]["departs"], booking["seat"]) == ("09:40", "aisle")
    assert booking["reference"] in str(host.call("show_ticket").structured_content)
    assert "The user selected the 09:40 train." in host.seen_by_model
    assert code not in host.seen_by_model


def test_a_train_is_booked_once_though_the_app_is_killed(open_host):
    host = open_host(trains.app)
    show_the_ticket(host)
    host.switch("killed_during_action")
    for button, then in (("Book", "No answer came"), ("Retry", "may or may not"), ("Retry", "Booked.")):
        host.widget.get_by_role("button", name=button).click()
        expect(host.widget.get_by_text(then)).to_be_visible()
    assert len(trains.BOOKINGS.read_text().splitlines()) == 1


def test_a_step_out_of_order_says_what_comes_first(open_host):
    result = open_host(trains.app).call("show_ticket")
    assert result.is_error
    assert "search_trains" in result.structured_content["agent_directions"]["assistant_instruction"]
