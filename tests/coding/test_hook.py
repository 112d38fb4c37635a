import json
import marshal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from tests.support.hooks import HookedSession, context
from tests.support.machine import RunningHub, eventually


@pytest.fixture
def shop(machine):
    return machine.enabled_repository()


def test_a_turn_from_start_to_end(hub, machine, shop):
    session, other = HookedSession(machine, shop), HookedSession(machine, shop / "src")

    def state():
        return {agent.id: (agent.state, agent.detail) for agent in hub.admin.agents.list().agents}.get(session.identity)

    assert f"You are {session.identity}, in github.com/acme/shop" in context(session.fire("SessionStart"))
    assert (session.prompt(), state()) == ("", ("working", ""))
    assert session.fire("PreToolUse", tool_name="Edit", tool_input={"file_path": "src/cart.py"}) == {}
    assert session.identity in other.edit("cart.py")
    session.fire("PermissionRequest", tool_name="Bash")
    assert state() == ("blocked", "waiting for permission to use Bash")
    hub.admin.messages.post(text="how far?", to=[session.identity])
    assert session.after_tool(agent_id="a-subagent") == ""
    assert "how far?" in session.after_tool()
    assert "how far?" in context(session.fire("SessionStart", source="compact"))
    assert [session.fire("Stop", stop_hook_active=False).get("decision") for _ in range(4)] == ["block"] * 3 + [None]
    assert state() == ("idle", "")
    assert "is free" in other.after_tool()
    session.fire("SessionEnd")
    assert state() is None
    assert not any(b"private" in file.read_bytes() for file in machine.data.glob("iacp.db*"))


def test_iacp_hook_behaves_as_the_installed_entry_does(hub, machine, shop):
    payload = HookedSession(machine, shop).payload("SessionStart")
    assert "You are claude@" in machine.iacp("hook", "claude-code", input=payload).stdout


@pytest.mark.promise("kept")
def test_mail_that_a_hook_could_not_print_comes_with_the_next(hub, machine, shop):
    session = HookedSession(machine, shop)
    session.prompt()
    hub.admin.messages.post(text="do not lose this", to=[session.identity], intent="inform")
    hook = machine.start(*session.command(), stdin=subprocess.PIPE)
    hook.stdout.close()
    hook.stdin.write(session.payload("UserPromptSubmit"))
    hook.stdin.close()
    hook.wait()
    assert "do not lose this" in session.prompt()
    assert session.prompt() == ""


def test_worktrees_and_other_clones_share_the_repositorys_name(hub, machine, shop):
    machine.run("git", "worktree", "add", "-q", "-b", "fix", "../later", cwd=shop)
    clone = machine.enabled_repository("clone", "https://github.com/acme/shop")
    sessions = [HookedSession(machine, folder) for folder in (shop, machine.root / "later", clone)]
    assert [session.edit("src/cart.py") for session in sessions] == [None] * 3
    checkouts = [agent.checkout for agent in hub.admin.agents.list().agents]
    assert {each.repo for each in checkouts} == {"github.com/acme/shop"}
    assert sorted(each.branch for each in checkouts) == ["fix", "main", "main"]


def test_a_session_stays_with_its_repository_when_its_shell_wanders(hub, machine, shop):
    session = HookedSession(machine, shop)
    session.prompt()
    session.folder = machine.home
    assert session.edit("notes.txt") is None
    session.fire("Stop")
    assert [agent.state for agent in hub.admin.agents.list().agents] == ["idle"]


def test_it_is_silent_and_starts_nothing_where_it_is_off(machine, shop):
    assert HookedSession(machine, machine.repository("other")).fire("SessionStart") == {}
    assert HookedSession(machine, shop).fire("SessionStart", env={"IACP_OFF": "1"}) == {}
    assert HookedSession(machine, shop).fire("SessionStart", cursor_version="3.1") == {}
    assert not (machine.data / "start.lock").exists()


def test_racing_hooks_start_one_hub(machine, shop):
    sessions = [HookedSession(machine, shop) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda session: session.fire("SessionStart"), sessions))
    eventually(lambda: HookedSession(machine, shop).prompt())
    (line,) = (machine.data / "hub.log").read_text().splitlines()
    assert RunningHub(machine).url in line


@pytest.mark.promise("harmless")
def test_a_hub_that_cannot_start_is_not_started_at_every_call(machine, shop):
    (machine.data / "iacp.db").write_text("damaged " * 200)
    session = HookedSession(machine, shop)
    assert "not protecting" in session.fire("UserPromptSubmit")["systemMessage"]
    eventually(lambda: "hub.log" in HookedSession(machine, shop).fire("UserPromptSubmit")["systemMessage"])
    assert len((machine.data / "hub.log").read_text().splitlines()) == 1


@pytest.mark.promise("harmless")
def test_stop_with_the_hub_down_lets_the_agent_stop_and_starts_nothing(machine, shop):
    assert "decision" not in HookedSession(machine, shop).fire("Stop")
    assert not (machine.data / "start.lock").exists()


@contextmanager
def broken_hub(behaviour):
    """Whatever it does, it never finishes an answer that a hub would give."""
    done = threading.Event()

    def serve():
        with suppress(OSError):
            while True:
                connection, _ = listener.accept()
                with connection, suppress(OSError):
                    connection.recv(65_536)
                    while behaviour == "drips" and not done.wait(0.1):
                        connection.sendall(b" ")
                    connection.sendall(behaviour) if isinstance(behaviour, bytes) else done.wait()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        listener.close() if behaviour == "down" else threading.Thread(target=serve, daemon=True).start()
        yield {"IACP_URL": url, "IACP_TOKEN": "token"}
        done.set()


@pytest.mark.promise("harmless")
@pytest.mark.parametrize(
    "behaviour",
    [
        "down",
        "hangs",
        "drips",
        b"\xff\x00 nonsense",
        b"HTTP/1.1 502 Bad Gateway\r\n\r\n<html>",
        b"HTTP/1.1 200 OK\r\n\r\n[1",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nff\r\n{",
        b'HTTP/1.1 200 OK\r\n\r\n{"proceed": 0, "text": []}',
    ],
)
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"], ids=["by hand", "by the library"])
@pytest.mark.slow
def test_with_a_broken_hub_work_goes_on_and_the_person_is_told_once(machine, shop, behaviour, host):
    session = HookedSession(machine, shop)
    with broken_hub(behaviour) as env:
        env["IACP_URL"] = env["IACP_URL"].replace("127.0.0.1", host)
        first, second = (
            session.fire("PreToolUse", env=env, tool_name="Write", tool_input={"file_path": "a.py"}) for _ in range(2)
        )
    assert list(first) == ["systemMessage"]
    assert second == {}
    assert not (machine.data / "start.lock").exists()


@pytest.mark.promise("harmless")
@pytest.mark.parametrize("payload", ["", "{", "[]", "{}", '{"hook_event_name": "Stop"}', '{"hook_event_name": "New"}'])
def test_a_payload_that_makes_no_sense_is_ignored(machine, payload):
    done = machine.iacp("hook", "claude-code", input=payload)
    assert (done.stdout, done.stderr) == ("", "")


def test_the_hook_loads_nothing_heavy(hub, machine, shop):
    session = HookedSession(machine, shop)
    python, *arguments = session.command()
    done = machine.run(python, "-X", "importtime", *arguments, input=session.payload("UserPromptSubmit"))
    assert context(json.loads(done.stdout))
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "_socket" in loaded
    assert not any(name.startswith("iacp") for name in loaded), "set-up compiles all of these into one file"
    assert not loaded & {"re", "json", "socket", "typing", "enum", "hashlib", "subprocess"}


def test_after_an_upgrade_the_hook_runs_the_new_code(hub, machine, shop):
    compiled = machine.data / "hook.marshal"
    loader, modules = marshal.loads(compiled.read_bytes())
    outdated = [(name, 0, compile("raise SystemExit", code.co_filename, "exec")) for name, _, code in modules]
    compiled.write_bytes(marshal.dumps((loader, outdated)))
    assert "You are" in HookedSession(machine, shop).prompt()


def test_a_local_hub_from_before_an_upgrade_is_replaced_where_it_listened(hub, machine, shop):
    published = machine.data / "hub.json"
    published.write_text(json.dumps(json.loads(published.read_text()) | {"version": "0.0.9"}))
    session = HookedSession(machine, shop)
    session.fire("SessionStart")
    hub.process.wait(30)
    eventually(lambda: HookedSession(machine, shop).prompt())
    assert hub.http.get("/healthz").json()["version"] == json.loads(published.read_text())["version"]


def test_a_new_host_name_changes_no_identity(hub, machine, shop):
    session = HookedSession(machine, shop)
    session.prompt()
    hub.admin.messages.post(text="still yours", to=[session.identity])
    renamed = "import os; os.uname = lambda: os.uname_result(['Linux', 'cafe-wifi-17', '', '', '']); "
    python, *flags, script, verb, client = session.command()
    done = machine.run(python, *flags, renamed + script, verb, client, input=session.payload("UserPromptSubmit"))
    assert "still yours" in done.stdout


def test_an_edit_in_another_enabled_repository_is_leased_there(hub, machine, shop):
    web = machine.enabled_repository("web", "git@github.com:acme/web")
    visitor, resident = HookedSession(machine, shop), HookedSession(machine, web)
    assert visitor.edit(web / "src/cart.py") is None
    assert visitor.identity in resident.edit("src/cart.py")
    assert sorted(agent.checkout.repo[-3:] for agent in hub.admin.agents.list().agents) == ["hop", "web"]


def test_a_resumed_session_is_the_same_agent_with_its_mail(hub, machine, shop):
    session = HookedSession(machine, shop)
    session.prompt()
    session.fire("SessionEnd", reason="prompt_input_exit")
    hub.admin.messages.post(text="while you were out", to=[session.identity])
    assert "while you were out" in context(session.fire("SessionStart", source="resume"))


def test_an_agent_alone_in_its_repository_is_told_600_bytes_once(hub, machine, shop):
    session = HookedSession(machine, shop)
    assert 0 < len(context(session.fire("SessionStart")).encode()) <= 600
    turn = [
        ("UserPromptSubmit", {}),
        ("PreToolUse", {"tool_name": "Edit", "tool_input": {"file_path": "src/cart.py"}}),
        ("PostToolUse", {"tool_name": "Edit"}),
        ("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "echo 1 > a.py && git add ."}}),
        ("PostToolUse", {"tool_name": "Bash"}),
        ("Stop", {}),
    ]
    for event, fields in turn * 2:
        assert session.fire(event, **fields) == {}
