"""A Claude Code session as far as its hooks can tell: payloads of its shape, given to the installed commands."""

import json
import shlex
import uuid

from iacp.local.sessions import instance


class HookedSession:
    def __init__(self, machine, folder):
        self.machine = machine
        self.folder = folder
        self.id = str(uuid.uuid4())

    @property
    def identity(self):
        host = json.loads((self.machine.data / "machine.json").read_text())["host"]
        return f"claude@{host}:{instance(self.id)}"

    def command(self):
        """What its shell line starts. It answers every event, also those that the client sends to the relay."""
        handler = json.loads((self.machine.home / ".claude/settings.json").read_text())["hooks"]["Stop"][-1]["hooks"][0]
        if "args" in handler:  # As release 0.1.0 wrote it.
            return [handler["command"], *handler["args"]]
        return shlex.split(handler["command"].partition(" exec ")[2].partition("; exit 0")[0])

    def payload(self, event, **fields):
        return json.dumps({"session_id": self.id, "cwd": str(self.folder), "hook_event_name": event, **fields})

    def fire(self, event, env=None, **fields):
        done = self.machine.run(*self.command(), input=self.payload(event, **fields), cwd=self.folder, env=env)
        assert done.stderr == ""
        return json.loads(done.stdout or "{}")

    def prompt(self, **fields):
        return context(self.fire("UserPromptSubmit", prompt="a private prompt", **fields))

    def after_tool(self, **fields):
        return context(self.fire("PostToolUse", tool_name="Read", **fields))

    def edit(self, path, **fields):
        """The reason for a denial, or None."""
        arguments = {"file_path": str(self.folder / path), "content": "private content"}
        output = self.fire("PreToolUse", tool_name="Write", tool_input=arguments, **fields)
        return output.get("hookSpecificOutput", {}).get("permissionDecisionReason")

    def shell(self, command):
        """The reason for a denial, or None."""
        output = self.fire("PreToolUse", tool_name="Bash", tool_input={"command": command})
        return output.get("hookSpecificOutput", {}).get("permissionDecisionReason")


def context(output):
    return output.get("hookSpecificOutput", {}).get("additionalContext", "")
