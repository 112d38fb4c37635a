"""A session of any of the three coding clients, which runs whatever hooks that client's settings name."""

import json
import re
import uuid
from functools import reduce
from typing import NamedTuple

from tests.support.relay import RelayClient


class CodingClient(NamedTuple):
    """`hooks` is the file that holds them. `title` is what it calls itself to an MCP server."""

    name: str
    title: str
    hooks: str
    edit_tool: str
    shell_tool: str = "Bash"
    prompt: str = "UserPromptSubmit"
    before_tool: str = "PreToolUse"
    after_tool: str = "PostToolUse"
    stop: str = "Stop"


CLAUDE = CodingClient("claude", "claude-code", ".claude/settings.json", "Write")
CODEX = CodingClient("codex", "codex-mcp-client", ".codex/hooks.json", "apply_patch")
GEMINI = CodingClient(
    "gemini",
    "gemini-cli",
    ".gemini/settings.json",
    "write_file",
    shell_tool="run_shell_command",
    prompt="BeforeAgent",
    before_tool="BeforeTool",
    after_tool="AfterTool",
    stop="AfterAgent",
)
CLIENTS = [CLAUDE, CODEX, GEMINI]


def have_every_client(machine):
    """Set-up goes by their folders."""
    for client in CLIENTS:
        (machine.home / client.hooks).parent.mkdir(exist_ok=True)


def as_agents_of(workspace):
    """The environment in which a machine's sessions use that workspace."""
    return {"IACP_URL": workspace.url, "IACP_TOKEN": workspace.secret("sessions", "agent", identity="*@*")}


class Session:
    """Until it has a relay, the events that its client would send through one go to the hook command."""

    def __init__(self, machine, folder, client=CLAUDE, env=None):
        self.machine = machine
        self.folder = folder
        self.client = client
        self.env = env or {}
        self.id = str(uuid.uuid4())
        self.identity = None
        self.relay = None

    def join(self, hub):
        """With a first prompt. Its identity is learnt from the hub, and not worked out as today's code would."""
        before = _present(hub)
        self.prompt()
        (self.identity,) = _present(hub) - before
        return self

    def start_relay(self):
        self.relay = RelayClient(self.machine, self.folder, self.client.title, self.env)
        return self.relay

    def prompt(self):
        return _context(self.fire(self.client.prompt, prompt="Go on."))

    def after_tool(self):
        return _context(self.fire(self.client.after_tool, tool_name="Read"))

    def edit(self, path):
        """The reason for a denial, or nothing."""
        patch = {"command": f"*** Begin Patch\n*** Update File: {path}\n*** End Patch"}
        arguments = patch if self.client is CODEX else {"file_path": str(self.folder / path)}
        return self._before_tool(self.client.edit_tool, arguments)

    def shell(self, command):
        """The reason for a denial, or nothing."""
        return self._before_tool(self.client.shell_tool, {"command": command})

    def stop(self):
        """The reason why it is held, or nothing."""
        output = self.fire(self.client.stop)
        return output["reason"] if output.get("decision") == "block" else ""

    def fire(self, event, **fields):
        payload = {"session_id": self.id, "cwd": str(self.folder), "hook_event_name": event, **fields}
        handler = self._handler(event)
        if handler["type"] == "command":
            return self._run(handler, payload)
        if self.relay:
            return self._send_to_relay(handler, payload)
        return self._run(self._handler(self.client.stop), payload)

    def _before_tool(self, tool, arguments):
        output = self.fire(self.client.before_tool, tool_name=tool, tool_input=arguments)
        if self.client is GEMINI:
            return output["reason"] if output.get("decision") == "deny" else ""
        ruling = output.get("hookSpecificOutput", {})
        return ruling["permissionDecisionReason"] if ruling.get("permissionDecision") == "deny" else ""

    def _handler(self, event):
        text = (self.machine.home / self.client.hooks).read_text()
        settings = json.loads(re.sub(r"(?m)^//.*", "", text))
        ours = [each for group in settings["hooks"][event] for each in group["hooks"] if "iacp" in str(each)]
        # An event that goes both ways is the command's, as long as that can be started.
        assert len({each["type"] for each in ours}) == len(ours)
        return ours[-1]

    def _run(self, handler, payload):
        command = [handler["command"], *handler["args"]] if "args" in handler else ["sh", "-c", handler["command"]]
        done = self.machine.run(*command, input=json.dumps(payload), cwd=self.folder, env=self.env)
        assert done.stderr == ""
        return json.loads(done.stdout or "{}")

    def _send_to_relay(self, handler, payload):
        def field(placeholder):
            return reduce(lambda inner, key: inner.get(key, {}), placeholder[1].split("."), payload) or ""

        arguments = {name: re.sub(r"\$\{(.+)\}", field, value) for name, value in handler["input"].items()}
        meta = {"threadId": self.id} if self.client is CODEX else {}
        reply = self.relay.ask("tools/call", name=handler["tool"], arguments=arguments, _meta=meta)
        return json.loads(reply["result"]["content"][0]["text"])


def _present(hub):
    return {agent["id"] for agent in hub.post("agents.list").json()["agents"]}


def _context(output):
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")
