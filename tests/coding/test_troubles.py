"""What is damaged is mended if it can be. Either way the person is told once, and `iacp doctor` shows it."""

import json
import os
import shutil

import pytest

from iacp.local import troubles
from iacp.local.sessions import instance
from tests.compatibility.sessions import CLIENTS, CODEX, Session, have_every_client
from tests.support.hooks import HookedSession

pytestmark = pytest.mark.promise("harmless")

# No file can grow, as on a full disk.
WITHOUT_ROOM = ["sh", "-c", 'trap "" XFSZ; ulimit -f 0; exec "$@"', "-"]


@pytest.fixture
def shop(hub, machine):
    return machine.enabled_repository()


@pytest.fixture
def session(machine, shop):
    """One that another keeps out of src/cart.py."""
    HookedSession(machine, shop).edit("src/cart.py")
    session = HookedSession(machine, shop)
    session.prompt()
    return session


def try_to_edit(session, under=()):
    """Whether it was denied, and what its person was told."""
    payload = session.payload("PreToolUse", tool_name="Write", tool_input={"file_path": "src/cart.py"})
    output = json.loads(session.machine.run(*under, *session.command(), input=payload).stdout or "{}")
    return "deny" in str(output.get("hookSpecificOutput")), output.get("systemMessage", "")


def doctor(machine, shop):
    return machine.iacp("doctor", cwd=shop, check=False)


@pytest.mark.parametrize("name", ["machine.json", "hub.json", "sessions/claude-{}"])
def test_an_empty_file_is_mended_each_time_and_guarding_goes_on(machine, shop, session, name):
    file = machine.data / name.format(instance(session.id))
    whole = file.read_text()
    for _ in range(2):
        file.write_text("")
        is_denied, told = try_to_edit(session)
        assert (is_denied, told.count(f"{file} damaged (it is empty)")) == (True, 1)
        assert (try_to_edit(session), file.read_text()) == ((True, ""), whole)
    done = doctor(machine, shop)
    assert (done.returncode, done.stdout.count(told)) == (0, 1)


def test_a_mistaken_edit_is_kept_when_the_file_is_restored(machine, session):
    (machine.data / "hub.json").write_text('{"url": null}')
    assert session.identity in machine.iacp("status", "--json").stdout
    assert "`url` is not a string" in try_to_edit(session)[1]
    assert (machine.data / "hub.json.damaged").read_text() == '{"url": null}'


def test_an_empty_record_of_the_clients_process_or_compiled_hook_stops_nothing(hub, machine, session):
    for file in (f"sessions/pid-{os.getpid()}", "hook.marshal"):
        (machine.data / file).write_text("")
    hub.admin.messages.post(text="how far?", to=[session.identity])
    assert "how far?" in session.prompt()


@pytest.mark.parametrize("name", ["machine.json", "hub.json"])
def test_a_file_that_cannot_be_rebuilt_is_left_alone_and_named_once(machine, shop, session, name):
    for file in machine.data.glob(f"{name}*"):
        file.write_text("")
    (_, told), again = try_to_edit(session), try_to_edit(session)
    assert ("not protecting" in told, f"{name} is damaged" in told, again) == (True, True, (False, ""))
    done = doctor(machine, shop)
    assert (done.returncode, f"fail  {name}" in done.stdout, (machine.data / name).read_text()) == (1, True, "")


def test_with_no_room_to_write_guarding_goes_on_and_the_person_is_told_once(machine, shop, session):
    new = HookedSession(machine, shop)
    is_denied, told = try_to_edit(new, WITHOUT_ROOM)
    assert (is_denied, f"cannot write to {machine.data}" in told) == (True, True)
    assert try_to_edit(new, WITHOUT_ROOM) == (True, "")
    done = machine.run(*WITHOUT_ROOM, machine.command, "doctor", cwd=shop, check=False)
    assert "fail  data folder: Cannot write to" in done.stdout


def test_where_not_even_the_telling_can_be_noted_it_is_repeated_only_at_prompts(machine, session):
    for name in ("sessions", "troubles"):
        shutil.rmtree(machine.data / name, ignore_errors=True)
        (machine.data / name).touch()
    assert try_to_edit(session) == (True, "")
    assert "cannot write" in session.fire("UserPromptSubmit")["systemMessage"]


@pytest.mark.parametrize("client", CLIENTS, ids=lambda client: client.name)
def test_a_payload_with_no_session_id_is_reported_once_and_only_where_iacp_is_on(hub, machine, client):
    have_every_client(machine)
    session = Session(machine, shop := machine.enabled_repository(), client)
    session.id = None
    if client is CODEX:
        session.start_relay()
    assert session.fire(client.prompt, cwd=str(machine.home)) == {}
    assert "no session id" in session.fire(client.prompt)["systemMessage"]
    assert (session.fire(client.prompt), hub.admin.agents.list().agents) == ({}, [])
    assert "no session id" in doctor(machine, shop).stdout


@pytest.mark.parametrize(
    "payload", ["{", '{"session_id": "a", "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": "ls"}']
)
def test_a_payload_that_cannot_be_read_is_reported_too(machine, shop, payload):
    told = [machine.iacp("hook", "claude-code", input=payload, cwd=each).stdout for each in (machine.home, shop, shop)]
    assert (told[0], "not protecting" in told[1], told[2]) == ("", True, "")


def test_a_trouble_is_not_spent_on_a_hook_whose_output_nobody_sees(machine, session):
    (machine.data / "hub.json").write_text("")
    assert (session.fire("StopFailure"), session.fire("SessionEnd", reason="clear")) == ({}, {})
    assert "restored it" in session.fire("UserPromptSubmit")["systemMessage"]


@pytest.mark.parametrize("content", ['{"repositories": []}', '{"repositories": {"/a": {}}}', '{"logins": {"a": 1}}'])
def test_a_file_of_the_wrong_shape_is_restored_too(machine, session, content):
    (machine.data / "machine.json").write_text(content)
    is_denied, told = try_to_edit(session)
    assert (is_denied, "restored it" in told) == (True, True)


def test_a_trouble_is_told_to_whom_it_concerns_and_is_new_again_after_a_quiet_week(tmp_path, monkeypatch):
    monkeypatch.setenv("IACP_HOME", str(tmp_path))
    troubles.note("general", "For anyone.")
    troubles.note("own", "For b.", "b")
    assert [troubles.take_untold(whose, False) for whose in "aabb"] == [["For anyone."], [], ["For b."], []]
    for file in (tmp_path / "troubles").iterdir():
        os.utime(file, (0, 0))
    troubles.note("own", "For b, still.", "b")
    troubles.prune()
    assert list(troubles.recent()) == ["For b, still."]
    troubles.note("general", "Again.")
    assert troubles.take_untold("b", False) == ["Again."]
