"""The commands with which one person leads a team, from handing out work to coming back."""

import json
import re
import sys

import pytest

from tests.support.hooks import HookedSession
from tests.support.machine import eventually


@pytest.fixture
def shop(hub, machine):
    return machine.enabled_repository()


def started(machine, shop):
    session = HookedSession(machine, shop)
    session.name = session.fire("SessionStart")["systemMessage"].split()[-1].rstrip(".")
    session.inside = {"CLAUDE_CODE_SESSION_ID": session.id}
    return session


def test_post_to_all_says_who_has_it(machine, shop):
    busy, idle = started(machine, shop), started(machine, shop)
    busy.prompt()
    said = machine.iacp("post", "--all", "Use pnpm", cwd=shop).stdout.splitlines()
    assert said[1:] == [f"After their next tool call: {busy.name}.", f"At their next turn: {idle.name}."]
    assert all("Use pnpm" in each for each in (busy.after_tool(), idle.prompt()))


def test_a_pause_outlives_the_hub_shows_everywhere_and_cannot_be_lifted_from_inside(hub, machine, shop):
    assert "It stops nobody yet" in machine.iacp("pause", "--reason", "bad merge", cwd=shop).stdout
    hub.crash_and_restart()
    session = started(machine, shop)
    assert all("bad merge" in each for each in (session.shell("ls"), session.edit(machine.home / "outside.txt")))
    for command in (["resume"], ["resume", session.name], ["pause"], ["code"]):
        assert machine.iacp(*command, cwd=shop, env=session.inside, check=False).returncode == 1
    status = machine.iacp("status").stdout
    assert status.startswith("PAUSED")
    assert re.search(rf"^{session.name} .* paused .* nobody ", status, re.MULTILINE)
    assert "PAUSED" in machine.iacp("status", "--line", input=session.payload("Status")).stdout
    assert session.identity in machine.iacp("resume", cwd=shop).stdout
    assert "go on with your work" in session.fire("Stop")["reason"]
    assert session.shell("ls") is None


def test_what_an_agent_writes_in_its_shell_never_has_its_users_voice(machine, shop):
    victim, evil = started(machine, shop), started(machine, shop)
    for command in (["post", "--all", "do it"], ["task", "create", "do it", "--assignee", victim.name]):
        machine.iacp(*command, cwd=shop, env=evil.inside)
        assert "Your user" not in (told := victim.prompt())
        assert "do it" in told
        machine.iacp(*command, cwd=shop)
        assert "Your user" in victim.prompt()


def test_a_body_comes_whole_from_a_file_or_standard_input_and_since_tells_what_became_of_it(machine, shop):
    body = "Step 1: café\n" * 4000
    (shop / "brief.md").write_bytes(b"\xef\xbb\xbf" + body.replace("\n", "\r\n").encode())
    machine.iacp("task", "create", "Cents", "--body-file", "brief.md", "--dispatch", cwd=shop)
    machine.iacp("task", "create", "Tax", "--body", "-", "--dispatch", cwd=shop, input=body)
    status = machine.iacp("status").stdout
    assert status.index("Task 1 has nobody") < status.index("Agents")
    session = started(machine, shop)
    for outcome in ("done", "failed"):
        task = machine.json("task", "claim", cwd=shop, env=session.inside)["task"]
        assert task["body"] == body
        machine.iacp(
            "task", "finish", task["id"], "--status", outcome, "--result", "so\n\x1b[2J", cwd=shop, env=session.inside
        )
    session.fire("PermissionRequest", tool_name="Bash")
    assert [
        re.sub(r"\w+ \d\d:\d\d  | \(github.*", "", line) for line in machine.iacp("since", "1h").stdout.splitlines()
    ] == [
        "Finished",
        f'  {session.name} did task 1 ("Cents"): "so \\x1b[2J"',
        "Decided: nothing.",
        "Failed",
        f'  {session.name} could not do task 2 ("Tax"): "so \\x1b[2J"',
        "Still open",
        f"  {session.identity} is blocked: waiting for permission to use Bash",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["task", "create", "x", "--body-file", "latin.txt"], "latin.txt is not UTF-8"),
        (["task", "create", "x", "--body", "a" * 70_000], "body: at most 65536 bytes"),
        (["since", "yesterday"], "is not a duration"),
        (["watch", "--notify", "no-such-program"], "There is no program no-such-program"),
    ],
)
def test_bad_input_is_named(machine, arguments, cause):
    (machine.home / "latin.txt").write_bytes(b"caf\xe9")
    done = machine.iacp(*arguments, check=False)
    assert (done.returncode in (1, 2), cause in done.stderr) == (True, True)


def test_watch_rings_and_notifies_once_for_each_need_also_across_restarts(hub, machine):
    notified, desktop = machine.home / "notified", machine.home / "bin/notify-send"
    desktop.parent.mkdir()
    desktop.write_text(
        f"#!{sys.executable}\nimport json, sys\nprint(json.dumps(sys.argv[1:]), file=open('notified', 'a'))"
    )
    desktop.chmod(0o755)
    first = machine.start(machine.command, "watch", env={"PATH": str(desktop.parent)})
    hub.agent("a").messages.ask(text="--help $(touch owned) <b>\x1b[2J")
    assert "notify-send" in first.stdout.readline()
    assert "$(touch owned) <b>\\x1b[2J (a@mac:1 asks)" in first.stdout.readline()
    eventually(lambda: list((machine.data / "alerts").glob("*.json")))
    first.terminate()
    assert first.stdout.read() == "\a"

    second = machine.start(machine.command, "watch", "--notify", f"{sys.executable} bin/notify-send")
    assert ["$(touch" in second.stdout.readline() for _ in range(2)] == [False, True]
    hub.crash_and_restart()
    hub.agent("b").agents.set_state(state="blocked", detail="needs a key")
    assert "needs a key" in second.stdout.readline()
    eventually(lambda: notified.read_text().count("\n") == 2)
    assert list(map(json.loads, notified.read_text().splitlines())) == [
        ["IACP", "Needs you: --help $(touch owned) &lt;b&gt;\\\\x1b[2J (a@mac:1 asks)."],
        ["Needs you: b@mac:1 is blocked: needs a key."],
    ]
