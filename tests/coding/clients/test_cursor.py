"""Cursor cannot be run without its makers' service. Its part is played here as the hook code in its SDK has it."""

import json
import re

import pytest

from tests.support.payloads import samples_of
from tests.support.relay import RelayClient

pytestmark = pytest.mark.slow

# What it makes of the events in Claude Code's settings.
BORROWED = {"sessionStart": "SessionStart", "beforeSubmitPrompt": "UserPromptSubmit", "stop": "Stop"}


class Chat:
    def __init__(self, machine, folder, id, as_here_document=False):
        self.machine, self.id, self.as_here_document = machine, id, as_here_document
        self.payloads = samples_of("cursor", folder)["payloads"]

    def commands(self, event):
        """Its own, and those in Claude Code's settings, of which it reads nothing but `command`."""
        own, borrowed = self.machine.home / ".cursor/hooks.json", self.machine.home / ".claude/settings.json"
        # It takes these for comments even inside a string.
        text = re.sub(r"//.*|/\*[\s\S]*?\*/", "", own.read_text()) if own.exists() else '{"hooks": {}}'
        groups = json.loads(borrowed.read_text())["hooks"].get(BORROWED.get(event), [])
        handlers = [*json.loads(text)["hooks"].get(event, []), *(each for group in groups for each in group["hooks"])]
        return [handler["command"] for handler in handlers]

    def fire(self, moment, **fields):
        """The answer of each hook that gave one."""
        payload = {**self.payloads[moment], "conversation_id": self.id, "session_id": self.id, **fields}
        text, printed = json.dumps(payload), []
        for command in self.commands(payload["hook_event_name"]):
            script, given = (f"{command} <<'END'\n{text}\nEND", "") if self.as_here_document else (command, text)
            printed.append(self.machine.run("bash", "-c", script, input=given).stdout)
        return [json.loads(each) for each in printed if each]

    def join(self):
        (answer,) = self.fire("prompt")
        return re.search(r"You are (cursor@[\w.-]+:\w+)", answer["additional_context"])[1]

    def announce(self, tool, **arguments):
        server = json.loads((self.machine.home / ".cursor/mcp.json").read_text())["mcpServers"]["iacp"]
        call = {"tool_name": tool, "tool_input": json.dumps(arguments)}
        command = " ".join([server["command"], *server["args"]])
        assert self.fire("prompt", hook_event_name="beforeMCPExecution", command=command, **call) == []


@pytest.mark.parametrize("as_here_document", [False, True])
def test_set_up_late_it_is_first_warned_and_then_handles_each_event_once(hub, machine, as_here_document):
    shop = machine.enabled_repository()
    chat, other = (Chat(machine, shop, id, as_here_document) for id in ("one", "two"))

    assert chat.fire("start") == []
    (warning,) = chat.fire("prompt", prompt="Why does `touch ran` or $(touch ran) fail?")
    assert "Tell your user" in warning["additional_context"]
    assert "Cursor has not been set up: run `iacp setup`" in warning["additional_context"]
    assert not (machine.home / "ran").exists()
    assert chat.fire("prompt") == other.fire("prompt", workspace_roots=[str(machine.home)]) == []
    assert hub.admin.agents.list().agents == []

    (machine.home / ".cursor").mkdir()
    machine.iacp("setup", "--yes", cwd=shop)
    identity = chat.join()
    assert chat.fire("edit") == []
    assert [each.id for each in hub.admin.agents.list().agents] == [identity]
    (denial,) = other.fire("edit", workspace_roots=[str(machine.home), str(shop)])
    assert (denial["permission"], f"edited by {identity}" in denial["user_message"]) == ("deny", True)
    hub.admin.messages.post(text="How far?", to=[identity])
    (held,) = chat.fire("stop")
    assert "How far?" in held["followup_message"]
    assert chat.fire("stop", status="aborted") == []
    assert other.fire("edit") == []


def test_one_relay_serves_each_chat_as_itself_and_never_as_another(hub, machine):
    for folder in (".claude", ".cursor"):
        (machine.home / folder).mkdir()
    shop = machine.enabled_repository()
    one, two = Chat(machine, shop, "one"), Chat(machine, shop, "two")
    identities = [one.join(), two.join()]
    relay = RelayClient(machine, machine.home, "Cursor")
    assert "note" in relay.tools()

    two.announce("note", key="b", value="2")
    one.announce("note", key="a", value="1")
    relay.use("note", value="1", key="a")
    relay.use("note", key="b", value="2")
    assert [note.author for note in sorted(hub.admin.notes.list().notes, key=lambda note: note.key)] == identities

    one.announce("inbox")
    two.announce("inbox")
    assert all("Make it once more" in str(relay.use("inbox")) for _ in identities)
    one.announce("inbox")
    assert "Make it once more" not in str(relay.use("inbox"))


@pytest.mark.parametrize(
    "before",
    [
        None,
        '{"version": 1, "hooks": {}}',
        '\ufeff{\r\n\t// Mine\r\n\t"version": 1,\r\n\t"hooks": {"stop": [{"command": "say done"}]}\r\n}\r\n',
    ],
    ids=["absent", "empty", "in use"],
)
def test_removal_leaves_its_hooks_file_as_it_was_since_it_rejects_an_empty_one(machine, before):
    file = machine.home / ".cursor/hooks.json"
    file.parent.mkdir()
    if before:
        file.write_bytes(before.encode())
    machine.enabled_repository()
    assert "hook cursor" in file.read_text()
    machine.iacp("setup", "--remove")
    assert {each.name: each.read_bytes().decode() for each in file.parent.iterdir()} == (
        {"hooks.json": before} if before else {}
    )
