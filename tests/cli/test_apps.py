import json
import socket

import pytest

from tests.handoff.shop import Caller, shop
from tests.support.in_process import iacp_app


def log_of_the_shop(machine, *options):
    (machine.home / "app.py").write_text(
        "import pathlib\nfrom tests.handoff.shop import shop\napp = shop(pathlib.Path.cwd())"
    )
    logged = iacp_app(machine, "log", *options)
    assert logged.returncode == 0, logged.stderr
    return logged


def test_the_log_has_what_was_replayed_refused_and_ignored_and_blames_the_model_only_for_its_own(machine):
    call = Caller(shop(machine.home).server())
    shown, _ = call("open_till").shown, call("open_till")
    call.press(shown, "add", "1", item="unicorn")
    call.press(shown, "add", "2", itme="tea")
    call.press(shown, "pay", "3")
    call.press(shown, "pay", "3")
    call.press(shown, "pay", "4")
    call("pay", view=shown["id"], action_id="5", event={})
    call("buy", pin="1234")
    call("open_till", start_over=True)
    call("stock")

    (entries,) = json.loads(log_of_the_shop(machine, "--json").stdout).values()
    assert [(each["tool"], each["outcome"], each["error"], each["followed"]) for each in entries] == [
        ("open_till", None, None, None),
        ("open_till", None, "repeated_call", True),
        ("add", None, "sold_out", None),
        ("add", "refused", "unknown_field", None),
        ("pay", None, None, None),
        ("pay", "replayed", None, None),
        ("pay", "ignored", None, None),
        ("pay", "refused", "widget_only", None),
        ("buy", "refused", "unknown_tool", None),
        ("open_till", None, None, False),
        ("stock", None, None, None),
    ]
    timeline = log_of_the_shop(machine).stdout
    assert all(note in timeline for note in ("[ignored]", "[replayed", "[refused]", "as a host retries"))
    # The failed press's own next step goes to the widget, and no further.
    assert "Tell the user what went wrong" not in timeline


def test_the_log_is_a_timeline_with_secrets_masked_and_counts_directions_followed(machine):
    call = Caller(shop(machine.home).server())
    shown = call("open_till").shown
    call.press(shown, "add", "1", item="tea")
    call.press(shown, "pay", "2")
    call("order", item="unicorn", action_id="3")
    call("receipt", login="hunter2", note="use sk-abcdefghijkl or 4111 1111 1111 1111 \x1b[2J")
    call("receipt", api_key="hunter2")
    logged = log_of_the_shop(machine)
    expected = [
        "followed 1 of 1",
        "for the widget to pass on: The user paid. Next, call `receipt`.\n",
        "widget event: The user paid.",
        "error sold_out",
        "use *** or ***",
        " ms",
    ]
    assert [each for each in expected if each not in logged.stdout] == []
    assert not any(secret in logged.stdout for secret in ("hunter2", "4111", shown["proof"], "\x1b"))
    assert b"hunter2" not in b"".join(file.read_bytes() for file in machine.home.glob("shop.db*"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["new", "../up"], "cannot be a name"),
        (["new", "taken"], "exists already"),
        (["log"], "no module app"),
        (["check", "localhost"], "not an http"),
        (["check", "http://127.0.0.1:PORT/mcp"], "Cannot examine"),
        (["dev", "http://127.0.0.1:PORT/mcp"], "/mcp failed"),
        (["dev", "http://127.0.0.1:PORT/mcp", "--token-from", "UNSET"], "UNSET is not set"),
        (["dev", "http://127.0.0.1:PORT/mcp", "--model", "no:such"], "cannot be used"),
    ],
)
def test_a_mistake_gets_one_plain_line(machine, arguments, cause):
    (machine.home / "taken").write_text("mine")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        done = iacp_app(machine, *(each.replace("PORT", str(deaf.getsockname()[1])) for each in arguments))
    assert done.returncode in (1, 2)
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
