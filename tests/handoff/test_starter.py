"""One effect for one decision, in the app that developers copy, in real Chromium."""

import json
import runpy
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import iacp.handoff
from tests.handoff.pressing import press, told
from tests.support.building import lend_packages
from tests.support.in_process import iacp_app
from tests.support.machine import Machine

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = shutil.copytree(Path(iacp.handoff.__file__).with_name("starter"), tmp_path_factory.mktemp("app") / "rail")
    lend_packages(folder / "widgets/.kit")
    with Machine() as machine:
        assert iacp_app(machine, "build", cwd=folder).returncode == 0
    return folder


@pytest.fixture
def bookings(built):
    ledger = built / "bookings.jsonl"
    ledger.write_text("")
    return lambda: [
        (each["train"]["departs"], each["seat"]) for each in map(json.loads, ledger.read_text().splitlines())
    ]


@pytest.fixture
def host(open_host, built, bookings):
    """With the ticket for the 09:40 open."""
    host = open_host(runpy.run_path(str(built / "app.py"))["app"])
    choose(host, "09:40")
    review(host)
    host.call("show_ticket")
    return host


def choose(host, train):
    host.call("search_trains", origin="Lyon", destination="Paris", start_over=True)
    press(host.widget, train, "Chosen.")


def review(host):
    host.call("review_trip", name="Ada")
    press(host.widget, "Continue", "Saved.")


def code(result):
    return result.structured_content["output"].get("code")


def test_a_ticket_is_booked_once_from_two_tabs_and_whatever_is_called_afterwards(host, chromium, bookings):
    with chromium.new_page() as tab:
        tab.goto(host.page.url)
        stale = tab.locator("[data-widget]").last.frame_locator("iframe").frame_locator("iframe")
        stale.get_by_label("Seat").select_option("aisle")
        press(host.widget, "Book", "Booked.")
        press(stale, "Book", "That press changed nothing. It had been settled already.")
        expect(stale.get_by_text("window")).to_be_visible()
        assert "Before that: The user booked it" in told(host, "`booked` in the widget `ticket` was ignored")
    assert (len(host.messages), "no answer came" in host.seen_by_model) == (3, False)

    host.call("search_trains", origin="Lyon", destination="Nice")
    assert code(host.call("show_ticket")) == "already_decided"
    expect(host.widget.get_by_text("Booked.")).to_be_visible()
    assert bookings() == [("09:40", "window")]


def test_another_choice_closes_the_old_ticket_with_no_press_and_a_retry_books_the_seat_shown(host, bookings):
    old = host.widget
    choose(host, "13:05")
    expect(old.get_by_text("Replaced by a later choice.")).to_be_attached()
    expect(old.get_by_role("button")).to_have_count(0)

    host.call("review_trip")
    older = host.widget
    expect(older.get_by_label("Passenger")).to_be_attached()
    review(host)
    expect(older.get_by_text("Replaced by a newer one.")).to_be_attached()

    host.call("show_ticket")
    expect(host.widget.get_by_label("Seat")).to_be_visible()
    host.page.route("**/call_for_widget", lambda route: route.abort())
    press(host.widget, "Book", "No answer came")
    host.page.unroute("**/call_for_widget")
    host.widget.get_by_label("Seat").select_option("aisle")
    press(host.widget, "Retry", "Booked.")
    assert bookings() == [("13:05", "aisle")]


def test_a_kill_during_book_books_once_though_the_seat_changes_and_the_ticket_is_shown_again(host, bookings):
    host.switch("killed_during_action")
    press(host.widget, "Book", "No answer came")
    assert bookings() == [("09:40", "window")]
    press(host.widget, "Retry", "may or may not have been done")
    told(host, "may or may not have been done")

    assert code(host.call("show_ticket")) is None
    host.widget.get_by_label("Seat").select_option("aisle")
    press(host.widget, "Book", "Your first try had gone through, so the seat is window.")
    assert bookings() == [("09:40", "window")]
