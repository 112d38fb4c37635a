"""The relay's MCP side: the hub's tools over stdio, as the session that its client runs.

It answers the handshake and lists the tools itself, so that a session starts cleanly with the hub down. It also
answers the unlisted tool `hook`, through which a client sends tool events without starting a process.
"""

import gc
import os
import signal
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from iacp import __version__
from iacp.coding import dialects, hook
from iacp.coding.relay.client import Client
from iacp.coding.relay.watching import report_if_dead, watch
from iacp.coding.session import Session
from iacp.local import quickjson
from iacp.local.home import LocalError
from iacp.protocol import limits
from iacp.protocol.mcp import HOOK_TOOL, INSTRUCTIONS, SERVER_NAME

Json = dict[str, Any]

PROTOCOLS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
PATIENCE = 20
# What `python -m iacp.server.mcp` prints.
_TOOLS = Path(__file__).with_name("tools.json")
# Gemini CLI reports a server that lists nothing as faulty.
_PROMPT = {"name": "iacp-status", "description": "Ask who is doing what."}


class Relay:
    def __init__(self) -> None:
        self.client = Client()
        self._joined: Session | None = None
        self._subagents_calls: deque[str] = deque(maxlen=256)
        self._writing = threading.Lock()
        self._calls: list[threading.Thread] = []

    def serve(self) -> None:
        for line in sys.stdin.buffer:
            try:
                message = quickjson.loads(line.decode())
            except ValueError:
                if line.strip():
                    self._send(None, _error(-32700, "That is not a JSON-RPC message."))
                continue
            if "id" not in message or "method" not in message:
                continue
            if str(message["method"]).startswith("tools/"):
                # A tool may wait for minutes, and must not hold up the next call.
                call = threading.Thread(target=self._answer, args=[message])
                call.start()
                self._calls = [call, *filter(threading.Thread.is_alive, self._calls)]
            else:
                self._answer(message)

    def finish_calls(self) -> None:
        deadline = time.monotonic() + PATIENCE / 4
        for call in self._calls:
            call.join(max(0, deadline - time.monotonic()))

    def _answer(self, request: Json) -> None:
        parameters = request.get("params") or {}
        try:
            match request["method"]:
                case "initialize":
                    reply = {"result": self._greet(parameters)}
                case "ping":
                    reply = {"result": {}}
                case "prompts/list":
                    reply = {"result": {"prompts": [_PROMPT]}}
                case "prompts/get":
                    ask = {"type": "text", "text": "Use the iacp status tool, and tell me who is doing what."}
                    reply = {"result": {"messages": [{"role": "user", "content": ask}]}}
                case "tools/list":
                    reply = {"result": self._list_tools()}
                case "tools/call" if parameters.get("name") == HOOK_TOOL:
                    self._run_hook(request["id"], parameters)
                    return
                case "tools/call":
                    reply = self._call_tool(parameters)
                case _:
                    reply = _error(-32601, "Method not found.")
        except Exception as error:  # The client would wait for ever on a request that is never answered.
            reply = _error(-32603, f"The IACP relay failed: {error}")
        self._send(request["id"], reply)

    def _greet(self, parameters: Json) -> Json:
        self.client.introduce(parameters.get("clientInfo", {}).get("name", ""))
        threading.Thread(target=watch, args=[self.client], daemon=True).start()
        asked = parameters.get("protocolVersion")
        return {
            "protocolVersion": asked if asked in PROTOCOLS else PROTOCOLS[0],
            "capabilities": {"tools": {}, **({"prompts": {}} if self.client.name == "gemini" else {})},
            "serverInfo": {"name": SERVER_NAME, "version": __version__},
            **({"instructions": INSTRUCTIONS} if self.client.is_in_an_enabled_repository() else {}),
        }

    def _list_tools(self) -> Json:
        """Without asking the hub, which may be down or starting: a client asks once, and Codex does not wait."""
        if not self.client.is_in_an_enabled_repository():
            return {"tools": []}
        return quickjson.loads(_TOOLS.read_text(encoding="utf-8"))

    def _call_tool(self, parameters: Json) -> Json:
        meta = parameters.get("_meta") or {}
        self.client.hear(meta.get("sessionId"), meta.get("threadId"))
        try:
            if (session := self.client.session()) is None:
                raise LocalError("IACP is not enabled in this repository.")
            self._join(session)
            is_subagents = meta.get("claudecode/toolUseId") in self._subagents_calls
            is_subagents = is_subagents or self.client.serves_a_subagent or session.is_delegating
            call = {"name": parameters.get("name"), "arguments": parameters.get("arguments") or {}}
            return _forward(session, "/mcp?subagent" if is_subagents else "/mcp", call)
        except LocalError as error:
            return {"result": _unavailable(str(error))}

    def _run_hook(self, id: object, parameters: Json) -> None:
        """The arguments are a payload's fields, flattened. The result's text is what a command would print."""
        is_answered = False

        def emit(output: Json) -> None:
            nonlocal is_answered
            is_answered = True
            self._send(id, {"result": {"content": [{"type": "text", "text": quickjson.dumps(output)}]}})

        # An error here would show as a failed hook at every tool call.
        with suppress(Exception):
            fields, thread = parameters["arguments"], (parameters.get("_meta") or {}).get("threadId")
            self.client.hear(fields["session_id"], thread)
            subagent = fields.get("agent_id") or (thread if self.client.serves_a_subagent else None)
            if subagent and fields.get("tool_use_id"):
                self._subagents_calls.append(fields["tool_use_id"])
            hook.handle(dialects.named(fields["client"]), {**fields, "tool_input": fields, "agent_id": subagent}, emit)
        if not is_answered:
            emit({})

    def _join(self, session: Session) -> None:
        """Where no hook runs, nothing else tells the hub in which checkout the agent works."""
        if self._joined is None or self._joined.id != session.id:
            session.hub.post("/v1/agents.join", {"checkout": session.checkout}, time.monotonic() + PATIENCE)
            self._joined = session

    def _send(self, id: object, reply: Json) -> None:
        with self._writing:
            print(quickjson.dumps({**reply, "jsonrpc": "2.0", "id": id}), flush=True)


def main() -> NoReturn:
    gc.enable()  # It is off while modules load.
    relay = Relay()

    def finish(*_: object) -> NoReturn:
        try:
            report_if_dead(relay.client)
        finally:
            os._exit(0)

    # Out of the client's process group, so as to outlive a kill of all of it and report that.
    with suppress(OSError):
        os.setsid()
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, finish)
    relay.serve()
    if not relay.client.is_dead():
        relay.finish_calls()
    finish()


def _forward(session: Session, path: str, call: Json) -> Json:
    waits = call["name"] == "ask" or call["arguments"].get("wait")
    patience = PATIENCE + (limits.LONGEST_WAIT if waits else 0)
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    answer = session.hub.post(path, request, time.monotonic() + patience)
    if "result" in answer or "error" in answer:
        return answer
    raise LocalError("What answers at the hub's address is not a working hub.")


def _unavailable(why: str) -> Json:
    step = "Go on with your work without IACP, and tell your user if this step mattered."
    content = {
        "agent_directions": {"assistant_instruction": step, "reason": "hub_unavailable"},
        "output": {"code": "hub_unavailable", "detail": why},
    }
    text = {"type": "text", "text": quickjson.dumps(content)}
    return {"content": [text], "structuredContent": content, "isError": True}


def _error(code: int, message: str) -> Json:
    return {"error": {"code": code, "message": message}}
