"""What every registered client must do. Each has a file of samples, from the real one unless it says not."""

import json
import re

import pytest

from iacp.coding import clients, hook
from iacp.coding.relay.monitor import Monitor
from tests.support.machine import PROJECT, free_port
from tests.support.payloads import samples_of

pytestmark = pytest.mark.parametrize("name", clients.NAMES)


class Session:
    def __init__(self, name, folder, id):
        self.client, self.id = clients.client(name), id
        self.payloads = samples_of(name, folder)["payloads"]
        self.identity = self.client.identity(id, "mac")

    def fire(self, moment):
        sample, printed = self.payloads[moment], []
        payload = json.loads(json.dumps(sample).replace(self.client.locate(sample)[0], self.id))
        hook.handle(self.client, {**payload, "a_new_field": 1}, printed.append)
        return printed[0] if printed else {}


def test_each_sample_is_read_as_its_moment(name):
    client = clients.client(name)
    events = {moment: client.read(payload) for moment, payload in samples_of(name)["payloads"].items()}
    shell = events.pop("shell")
    assert (shell.moment, bool(shell.command), bool(events["edit"].writes)) == ("edit", True, True)
    assert [each.moment for each in events.values()] == list(events)
    assert events.keys() | {"waiting"} == {"start", "prompt", "edit", "tool", "waiting", "stop", "end"}
    assert client.read({}) is None


def test_a_session_is_briefed_guarded_told_of_mail_and_held(name, shop, workspace):
    first, second = Session(name, shop, "one"), Session(name, shop, "two")

    def state():
        return {agent.id: agent.state for agent in workspace.admin.agents.list().agents}.get(first.identity)

    assert f"You are {first.identity}" in str([first.fire("start"), first.fire("prompt")])
    assert first.fire("edit") == {}
    denial = second.fire("edit")
    (reason,) = set(re.findall(rf'"([^"]*edited by {first.identity}[^"]*)"', json.dumps(denial)))
    assert denial == second.client.answer(second.payloads["edit"], False, reason)
    assert denial != second.client.answer(second.payloads["edit"], True, reason)
    if "waiting" in first.payloads:
        first.fire("waiting")
        assert state() == "blocked"
    request = workspace.admin.messages.post(text="how far?", to=[first.identity]).message
    assert "how far?" in str(first.fire("tool"))
    assert ("how far?" in str(first.fire("stop")), state()) == (True, "working")
    workspace.admin.messages.delete(id=request.id)
    assert (first.fire("stop"), state()) == ({}, "idle")
    assert second.fire("edit") == {}
    assert (first.fire("end"), state()) == ({}, None)


@pytest.mark.promise("harmless")
def test_with_the_hub_down_only_the_person_is_told_and_only_once(name, shop, monkeypatch):
    monkeypatch.setenv("IACP_URL", f"http://127.0.0.1:{free_port()}")
    session = Session(name, shop, "one")
    warning = session.fire("edit")
    (text,) = re.findall(r'"(IACP is not protecting[^"]*)"', json.dumps(warning))
    assert (warning, session.fire("edit")) == (session.client.tell_person(text), {})


def test_its_settings_go_in_once_name_every_sampled_event_and_come_out_again(name, tmp_path, monkeypatch):
    monkeypatch.setenv("IACP_HOME", str(tmp_path / "data"))

    def apply(install):
        files = clients.settings(name).configured(install=install, approve_tools=install)
        changed = [file for file in files if file.has_changed]
        for file in changed:
            file.save()
        return "".join(file.path.read_text() for file in changed if file.path.exists())

    written = apply(install=True)
    for payload in samples_of(name)["payloads"].values():
        assert f'"{payload["hook_event_name"]}"' in written
    assert name in clients.installed()
    assert apply(install=True) == ""
    assert re.sub(r"[{}\s]", "", apply(install=False)) == ""
    assert list(clients.settings(name).folder().rglob("*iacp*")) == []


def test_it_is_known_in_its_shell_and_by_its_greeting_and_no_other_is(name, monkeypatch):
    samples, own = samples_of(name), type(clients.client(name))
    assert clients.enclosing() is None
    for variable, value in samples["shell_environment"].items():
        monkeypatch.setenv(variable, value)
    assert [each for each in clients.NAMES if clients.client(each).session_around() is not None] == [name]
    assert type(Monitor(samples["greeting"]).process.client) is own
    assert type(Monitor(f"not-{samples['greeting']}").process.client) is not own


def test_its_name_is_in_no_code_outside_its_folder_and_the_registry(name):
    vendor, registry = name.partition("-")[0], PROJECT / "src/iacp/coding/clients/__init__.py"
    own = registry.with_name(name.replace("-", "_"))
    patterns = {"src": ["*.py", "*.json", "*.js", "*.mjs"], "web/console": ["*.ts*"], "web/widgets": ["*.ts*"]}
    files = [file for folder, globs in patterns.items() for each in globs for file in (PROJECT / folder).rglob(each)]
    # The kit and its commands name the chat hosts of MCP apps, which are no coding clients.
    files = [file for file in files if {"built", "handoff", "apps"}.isdisjoint(file.relative_to(PROJECT).parts)]
    # A name that is also an ordinary word comes with a pattern.
    naming = {file for file in files if re.search(samples_of(name).get("named_by", f"(?i){vendor}"), file.read_text())}
    assert {own} == {file.parent for file in naming - {registry}}


def test_its_person_is_told_the_sessions_short_name_once_and_that_name_reaches_it(name, shop, workspace):
    session = Session(name, shop, "one")
    (short,) = re.findall(r"IACP calls this session ([\w-]+)", str([session.fire("start"), session.fire("start")]))
    assert workspace.admin.messages.post(text="hello", to=[short]).message.to == [session.identity]
    assert workspace.admin.agents.statuses().statuses[0].name == short


def test_a_pause_denies_its_edits_and_any_shell_command(name, shop, workspace):
    session = Session(name, shop, "one")
    workspace.admin.agents.pause(reason="hands off")
    assert all("hands off" in str(session.fire(moment)) for moment in ("edit", "shell"))
    workspace.admin.agents.resume()
    assert session.fire("edit") == {}
