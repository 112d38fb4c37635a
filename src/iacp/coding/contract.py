"""What a coding client's folder declares: a `Client`, a `Process` and `Settings`, each in the module of that name.

They translate, and decide nothing. As they stand, the first two describe any MCP client that has no hooks.
"""

import os
import time

from iacp.local import home, names, quickjson, sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from pathlib import Path
    from typing import Any

    from iacp.coding.setup.files import File

    Json = dict[str, Any]

# So long may the hook at a headless run's stop wait for what the run was denied, in seconds.
LONGEST_LINGER = 240
# Always this line: it reaches the model with the user's authority. The prompt hook then delivers the mail.
WAKE_LINE = "[IACP] You have mail. Deal with it, and then stop."
# A client runs its first hook and starts its servers at about the same time, in either order.
_LINK_SLACK = 60


class HookEvent:
    """A moment of `hooks.report`, with what only this machine needs to know about it.

    `mute`: text would not reach the agent itself now. `whole`: it has lost its context. `is_cleared`: the
    session replaces the one that its client ran before. `command`: a shell command, to be run in `folder`.
    `skips_git_hooks`: that shell does. `delegates`: a subagent starts or ends, and its events are not marked.
    `is_new`: the session has never run before.

    `call` is the same before and after one tool call. An edit tool `writes` each path in one of the ways of
    `work.activity.Call`, and gives the `content` of a whole file. A tool `reads` each path, whole or not.
    """

    writes: "dict[str, str]" = {}
    reads: "dict[str, bool]" = {}
    command = folder = detail = call = content = ""
    whole = mute = is_cleared = is_new = skips_git_hooks = False
    delegates: bool | None = None

    def __init__(self, moment: str, **facts: "Any") -> None:
        self.moment = moment
        vars(self).update(facts)


class Client:
    """Its payloads and answers, and how its sessions are known. The hook loads it, so it imports next to nothing.

    `agent` is its name in identities. `mcp_name` is how its name, or each of them, starts when it greets an MCP server.
    """

    agent = "agent"
    mcp_name: "str | tuple[str, ...]" = ""
    # Whether one process gives all its sessions the same environment, which then cannot name one of them.
    shares_environment = False
    # Whether it gives its status bar's command a payload on standard input.
    feeds_status_line = False

    def identity(self, session_id: str, host: str | None) -> str:
        """It depends only on the session's id, so it survives resume and compaction."""
        chosen = os.environ.get("IACP_AGENT")
        if chosen and not self.shares_environment:
            return chosen
        name = chosen.partition(":")[0] if chosen else f"{self.agent}@{host or home.host()}"
        return f"{name}:{names.instance_of(self.agent, session_id)}"

    def session_around(self) -> str | None:
        """The id of the session whose shell runs this program: empty if it cannot be told, and None outside any."""
        return None

    def pid(self) -> int | None:
        """In a hook: the process whose relay serves this session, where that is how the two find each other."""
        return os.getppid()

    def is_attended(self) -> bool:
        """In a hook: whether it is known that a person has this session open."""
        return False

    def is_headless(self) -> bool:
        """In a hook: whether it is known that this run ends with its turn. It is asked only when that matters."""
        return False

    def read(self, payload: "Json") -> HookEvent | None:
        """None for an event that does not concern the hub."""
        return None

    def as_guest(self, payload: "Json") -> "Client | None":
        """What should answer, if it sent this payload to a hook that it found in another client's settings."""
        return None

    # The rest reads and writes the layout that several clients have in common. One that differs overrides it.

    def locate(self, payload: "Json") -> tuple[str, str | None]:
        """The session's id, which is empty if the payload has none, and the folder that it is in."""
        return str(payload.get("session_id") or ""), payload.get("cwd")

    def starting(self, payload: "Json", **facts: "Any") -> HookEvent:
        return HookEvent("start", is_new=payload.get("source") in ("startup", "clear"), **facts)

    def prompted(self, payload: "Json", **facts: "Any") -> HookEvent:
        """Where a held stop comes back as a prompt, which is no new turn."""
        prompt = payload.get("prompt", "")
        return HookEvent("tool" if prompt.startswith("[IACP]") and prompt != WAKE_LINE else "prompt", **facts)

    def answer(self, payload: "Json", proceed: bool, text: str) -> "Json":
        """For the model. Empty when there is nothing to say."""
        event = payload["hook_event_name"]
        if not proceed:
            return self.refuse(event, text)
        # Never `allow`: that would skip the user's own permission prompt.
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else {}

    def refuse(self, event: str, text: str) -> "Json":
        if event == "Stop":
            return {"decision": "block", "reason": text}
        denial = {"permissionDecision": "deny", "permissionDecisionReason": text}
        return {"hookSpecificOutput": {"hookEventName": event, **denial}}

    def tell_person(self, text: str) -> "Json":
        """For the person alone."""
        return {"systemMessage": text}

    def printed(self, output: "Json") -> str:
        """What a command hook prints for its answer, merged with what it tells the person."""
        return quickjson.dumps(output)


class Process:
    """The running client, as the relay that it started sees it."""

    # Whether it reports a server that lists no tool and no prompt as faulty.
    wants_a_prompt = False
    serves_a_subagent = False
    # Whether the folder in which it starts the relay says nothing of where its sessions work.
    starts_relay_anywhere = False

    def __init__(self, client: Client) -> None:
        self.client = client
        self.pid = os.getppid()
        self._started = time.time()

    def has_hooks(self) -> bool:
        """Without them, there is one session for as long as the relay lives."""
        return bool(self.client.mcp_name)

    def link(self) -> dict[str, object]:
        """What its hooks last noted about it."""
        return sessions.linked(self.pid, self._started - _LINK_SLACK)

    def session_id(self) -> str | None:
        """Asked anew each time, since one process may run one session after another."""
        return str(self.link().get("id") or "") or None

    def hear_call(self, meta: "Json") -> bool:
        """Takes what it can from a tool call's `_meta`. Returns whether the call is a subagent's."""
        return False

    def caller(self, tool: str, arguments: "Json") -> tuple[str, bool] | None:
        """Where one relay serves many sessions: the id of that which made this call, and whether its subagent did."""
        return None

    def hear_hook(self, fields: "Json", meta: "Json") -> "Json":
        """The payload that these arguments of the relay's tool `hook` stand for."""
        return {**fields, "tool_input": fields}

    def can_wake(self) -> bool:
        return False

    def wake(self, session_id: str, line: str) -> None:
        """Start a turn with that line."""
        raise NotImplementedError

    def interruptions(self) -> "Iterable[None]":
        """Blocks, and yields whenever a turn has ended with no hook to say so."""
        return ()


class Settings:
    """Its user-level settings. `program` is its command, and `next_step` what the person must still do after set-up."""

    title: str
    program: str
    next_step: str

    def folder(self) -> "Path":
        raise NotImplementedError

    def configured(self, install: bool, approve_tools: bool) -> "Sequence[File]":
        """Its files with IACP put in or taken out, not yet saved. An earlier approval of the tools stays."""
        raise NotImplementedError

    def diagnose(self) -> "Iterable[tuple[str, str]]":
        """What else `iacp doctor` should say of it: each finding, and its fix if it needs one."""
        return ()
