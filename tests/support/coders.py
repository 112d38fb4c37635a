"""Sessions that really change a checkout's files, with the hooks before and after each tool call."""

import itertools
import json
import re
import shutil
import uuid
from typing import NamedTuple

from tests.support.hooks import HookedSession, context
from tests.support.machine import IACP, Machine
from tests.support.relay import RelayClient

CART = "price = 1\ntax = 2\n\n\ndef total():\n    return price + tax\n"


class Outcome(NamedTuple):
    """`told` is what the model hears after the call."""

    denial: str | None
    told: str = ""
    output: str = ""
    code: int = 0


class Office:
    """A machine with a hub and one relay, in which repositories are quick to make."""

    def __init__(self, machine: Machine, host=None):
        """One that is given a `host` name uses the hub that its environment names."""
        self.machine = machine
        if host:
            machine.data.mkdir()
            (machine.data / "machine.json").write_text(json.dumps({"host": host}))
        else:
            self.hub = machine.serve()
        self._template = machine.enabled_repository("template")
        (self._template / "src/cart.py").write_text(CART)
        (self._template / "src/mine.py").write_text("mine = 0\n")
        (self._template / ".gitignore").write_text("*.log\n.env\nbuild/\n__pycache__/\n.ruff_cache/\n")
        machine.run("sh", "-c", "git add . && git commit -qm More", cwd=self._template)
        machine.env["PATH"] += f":{IACP.parent}"
        self.relay = RelayClient(machine, machine.home, client="tests")
        self._numbers = itertools.count()

    def repository(self):
        name = f"shop{next(self._numbers)}"
        folder = self.machine.root / f"{name}-and-around" / name
        shutil.copytree(self._template, folder)
        return self.enable(folder)

    def name_of(self, folder):
        return json.loads((self.machine.data / "machine.json").read_text())["repositories"][str(folder / ".git")][
            "name"
        ]

    def enable(self, folder, name=None):
        file = self.machine.data / "machine.json"
        stored = json.loads(file.read_text())
        stored["repositories"][str(folder / ".git")] = {"name": name or f"github.com/acme/r{next(self._numbers)}"}
        draft = file.with_suffix(".draft")
        draft.write_text(json.dumps(stored))
        draft.replace(file)
        return folder

    def coder(self, folder):
        coder = Coder(self, folder)
        coder.prompt()
        return coder

    def sh(self, folder, script):
        """As a person, behind every agent's back."""
        return self.machine.run("bash", "-ec", script, cwd=folder).stdout


class Coder(HookedSession):
    def __init__(self, office, folder):
        super().__init__(office.machine, folder)
        self.office = office
        self.told_its_person = ""

    def fire(self, event, tool_input=None, **fields):
        arguments = json.loads(self.payload(event, client="claude-code", **fields, **(tool_input or {})))
        reply = self.office.relay.ask("tools/call", name="hook", arguments=arguments)
        output = json.loads(reply["result"]["content"][0]["text"])
        self.told_its_person += output.get("systemMessage", "")
        return output

    def begin(self, tool, **arguments):
        """The denial, or None, and what ends the call."""
        call = {"tool_name": tool, "tool_use_id": uuid.uuid4().hex, "tool_input": arguments}
        denial = self.fire("PreToolUse", **call).get("hookSpecificOutput", {}).get("permissionDecisionReason")
        return denial, lambda: context(self.fire("PostToolUse", **call))

    def execute(self, command):
        env = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": self.id, "GIT_EDITOR": "true"}
        return self.machine.run("bash", "-c", command, cwd=self.folder, env=env, check=False)

    def run(self, command):
        denial, end = self.begin("Bash", command=command)
        if denial:
            return Outcome(denial)
        done = self.execute(command)
        return Outcome(None, end(), done.stdout + done.stderr, done.returncode)

    def must(self, command):
        outcome = self.run(command)
        assert (outcome.denial, outcome.code) == (None, 0), outcome
        return outcome

    def script(self, command):
        """In a file, so that no parser can tell what it does."""
        (file := self.machine.home / f"{uuid.uuid4().hex}.sh").write_text(command)
        return self.must(f"bash ~/{file.name}")

    def write(self, path, content):
        file = self.folder / path
        denial, end = self.begin("Write", file_path=str(file), content=content)
        if denial:
            return Outcome(denial)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode())
        return Outcome(None, end())

    def replace(self, path, old, new):
        file = self.folder / path
        denial, end = self.begin("Edit", file_path=str(file))
        if denial:
            return Outcome(denial)
        assert old.encode() in file.read_bytes()
        file.write_bytes(file.read_bytes().replace(old.encode(), new.encode(), 1))
        return Outcome(None, end())

    def read(self, path, **part):
        arguments = {"file_path": str(self.folder / path), **part}
        return context(self.fire("PostToolUse", tool_name="Read", tool_use_id=uuid.uuid4().hex, tool_input=arguments))

    def listen(self):
        """What it hears after a tool that touches no file."""
        return context(self.fire("PostToolUse", tool_name="WebSearch", tool_use_id=uuid.uuid4().hex))

    def stop(self):
        """Why it is held, or None."""
        return self.fire("Stop").get("reason")

    def leave(self):
        self.fire("SessionEnd", reason="other")


def advised(text):
    """The commands that a text suggests."""
    return re.findall(r"`([^`]+)`", text)


def recovery_in(text):
    return next((each for each in advised(text) if each.startswith("iacp recover ")), None)


def authors(office, folder):
    listed = office.machine.json("changes", cwd=folder)["changes"]
    return {each["path"]: {author["author"]: author["lines"] for author in each["authors"]} for each in listed}


def losses(office, folder):
    return office.machine.json("recover", cwd=folder)["losses"]


def listing(folder):
    return {path: (stat.st_size, stat.st_mtime_ns) for path in [folder, *folder.rglob("*")] if (stat := path.lstat())}
