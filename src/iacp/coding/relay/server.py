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
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from iacp import __version__
from iacp.coding import clients, hook
from iacp.coding.relay.monitor import Monitor
from iacp.coding.session import Session, is_off
from iacp.local import quickjson
from iacp.local.home import LocalError
from iacp.local.repositories import enabled_around
from iacp.protocol import limits
from iacp.protocol.mcp import HOOK_TOOL, INSTRUCTIONS, SERVER_NAME

Json = dict[str, Any]

PROTOCOLS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
PATIENCE = 20
# What `python -m iacp.server.mcp` prints.
_TOOLS = Path(__file__).with_name("tools.json")
_PROMPT = {"name": "iacp-status", "description": "Ask who is doing what."}


class Relay:
    def __init__(self) -> None:
        self.monitor = Monitor("")
        self._joined: Session | None = None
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
        self.monitor = Monitor(parameters.get("clientInfo", {}).get("name", ""))
        self.monitor.start()
        asked = parameters.get("protocolVersion")
        return {
            "protocolVersion": asked if asked in PROTOCOLS else PROTOCOLS[0],
            "capabilities": {"tools": {}, **({"prompts": {}} if self.monitor.process.wants_a_prompt else {})},
            "serverInfo": {"name": SERVER_NAME, "version": __version__},
            **({"instructions": INSTRUCTIONS} if _is_on_here() else {}),
        }

    def _list_tools(self) -> Json:
        """Without asking the hub, which may be down or starting: a client asks once, and may not wait."""
        if not _is_on_here():
            return {"tools": []}
        return quickjson.loads(_TOOLS.read_text(encoding="utf-8"))

    def _call_tool(self, parameters: Json) -> Json:
        is_subagents = self.monitor.process.hear_call(parameters.get("_meta") or {})
        try:
            if (session := self.monitor.session()) is None:
                raise LocalError("IACP is not enabled in this repository.")
            self._join(session)
            call = {"name": parameters.get("name"), "arguments": parameters.get("arguments") or {}}
            return _forward(session, "/mcp?subagent" if is_subagents or session.is_delegating else "/mcp", call)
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
            payload = self.monitor.process.hear_hook(parameters["arguments"], parameters.get("_meta") or {})
            hook.handle(clients.client(payload["client"]), payload, emit)
        if not is_answered:
            emit({})

    def _join(self, session: Session) -> None:
        """Where no hook runs, nothing else tells the hub in which checkout the agent works."""
        if self._joined is None or self._joined.id != session.id:
            session.hub.post("/v1/agents.join", {"checkout": session.repository.as_json()}, time.monotonic() + PATIENCE)
            self._joined = session

    def _send(self, id: object, reply: Json) -> None:
        with self._writing:
            print(quickjson.dumps({**reply, "jsonrpc": "2.0", "id": id}), flush=True)


def main() -> NoReturn:
    # What the hook loads only when it must is loaded now, since an upgrade may move it while the session lasts.
    for module in ("checkout.shell.parser", "checkout.shell.sweeps", "checkout.shell.writes", "local.autostart"):
        import_module(f"iacp.{module}")
    gc.enable()  # It is off while modules load.
    relay = Relay()

    def finish(*_: object) -> NoReturn:
        try:
            relay.monitor.report_if_dead()
        finally:
            os._exit(0)

    # Out of the client's process group, so as to outlive a kill of all of it and report that.
    with suppress(OSError):
        os.setsid()
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, finish)
    relay.serve()
    if not relay.monitor.is_dead():
        relay.finish_calls()
    finish()


def _is_on_here() -> bool:
    return not is_off() and enabled_around(os.getcwd()) is not None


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
