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
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from iacp import __version__
from iacp.coding import clients, hook
from iacp.coding.relay.calls import PATIENCE, Call
from iacp.coding.relay.monitor import Monitor
from iacp.coding.session import Session
from iacp.local import quickjson
from iacp.local.home import LocalError
from iacp.protocol.mcp import CANCELLED, HOOK_TOOL, INSTRUCTIONS, SERVER_NAME

Json = dict[str, Any]

PROTOCOLS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
# What `python -m iacp.server.mcp` prints.
_TOOLS = Path(__file__).with_name("tools.json")
_PROMPT = {"name": "iacp-status", "description": "Ask who is doing what."}


class Relay:
    def __init__(self) -> None:
        self.monitor = Monitor("")
        self._joined: Session | None = None
        # Held until the hub knows what was written, so that the client's next call does not show the same mail again.
        self._writing = threading.RLock()
        self._calls: dict[Call, threading.Thread] = {}

    def serve(self) -> None:
        for line in sys.stdin.buffer:
            try:
                message = quickjson.loads(line.decode())
            except ValueError:
                if line.strip():
                    self._send(Call({}), _error(-32700, "That is not a JSON-RPC message."))
                continue
            with self._writing:
                self._calls = {call: thread for call, thread in self._calls.items() if thread.is_alive()}
            match message:
                case {"method": method, "params": {"requestId": id}} if method == CANCELLED:
                    for call in (each for each in self._calls if each.id == id):
                        call.cancel()
                case {"method": str(method), "id": _} if method.startswith("tools/"):
                    # A tool may wait for minutes, and must not hold up the next call.
                    call = Call(message)
                    self._calls[call] = threading.Thread(target=self._answer, args=[call])
                    self._calls[call].start()
                case {"method": _, "id": _}:
                    self._answer(Call(message))

    def finish_calls(self) -> None:
        """The client has hung up. What does not wait is still answered, in case it reads on."""
        deadline = time.monotonic() + PATIENCE / 4
        for call in (each for each in self._calls if each.waits):
            call.cancel()
        for thread in self._calls.values():
            thread.join(max(0, deadline - time.monotonic()))

    def _answer(self, call: Call) -> None:
        try:
            match call.method:
                case "initialize":
                    reply = {"result": self._greet(call.parameters)}
                case "ping":
                    reply = {"result": {}}
                case "prompts/list":
                    reply = {"result": {"prompts": [_PROMPT]}}
                case "prompts/get":
                    ask = {"type": "text", "text": "Use the iacp status tool, and tell me who is doing what."}
                    reply = {"result": {"messages": [{"role": "user", "content": ask}]}}
                case "tools/list":
                    reply = {"result": self._list_tools()}
                case "tools/call" if call.parameters.get("name") == HOOK_TOOL:
                    self._run_hook(call)
                    return
                case "tools/call":
                    reply = self._call_tool(call)
                case _:
                    reply = _error(-32601, "Method not found.")
        except Exception as error:  # The client would wait for ever on a request that is never answered.
            reply = _error(-32603, f"The IACP relay failed: {error}")
        self._send(call, reply)

    def _greet(self, parameters: Json) -> Json:
        self.monitor = Monitor(parameters.get("clientInfo", {}).get("name", ""))
        self.monitor.start()
        asked = parameters.get("protocolVersion")
        return {
            "protocolVersion": asked if asked in PROTOCOLS else PROTOCOLS[0],
            "capabilities": {"tools": {}, **({"prompts": {}} if self.monitor.process.wants_a_prompt else {})},
            "serverInfo": {"name": SERVER_NAME, "version": __version__},
            **({"instructions": INSTRUCTIONS} if self.monitor.may_be_on() else {}),
        }

    def _list_tools(self) -> Json:
        """Without asking the hub, which may be down or starting: a client asks once, and may not wait."""
        if not self.monitor.may_be_on():
            return {"tools": []}
        return quickjson.loads(_TOOLS.read_text(encoding="utf-8"))

    def _call_tool(self, call: Call) -> Json:
        process = self.monitor.process
        try:
            caller = process.caller(call.parameters.get("name", ""), call.arguments)
            id, is_subagents = caller or (None, process.hear_call(call.parameters.get("_meta") or {}))
            if (session := self.monitor.session(id)) is None:
                raise LocalError("IACP is not enabled in this repository.")
            self._join(session)
            return call.forward(session, is_subagents or session.is_delegating)
        except LocalError as error:
            return {"result": _unavailable(str(error))}

    def _run_hook(self, call: Call) -> None:
        """The arguments are a payload's fields, flattened. The result's text is what a command would print."""
        is_answered = False

        def emit(output: Json) -> None:
            nonlocal is_answered
            is_answered = True
            until_confirmed.enter_context(self._writing)
            if not self._send(call, _as_text(output)):
                raise BrokenPipeError

        # An error here would show as a failed hook at every tool call.
        with suppress(Exception), ExitStack() as until_confirmed:
            payload = self.monitor.process.hear_hook(call.arguments, call.parameters.get("_meta") or {})
            hook.handle(clients.client(payload["client"]), payload, emit, _in_a_thread)
        if not is_answered:
            self._send(call, _as_text({}))

    def _join(self, session: Session) -> None:
        """Where no hook runs, nothing else tells the hub in which checkout the agent works."""
        if self._joined is None or self._joined.id != session.id:
            session.hub.post("/v1/agents.join", {"checkout": session.repository.as_json()}, time.monotonic() + PATIENCE)
            self._joined = session

    def _send(self, call: Call, reply: Json) -> bool:
        """Whether it was written."""
        with self._writing:
            is_written = False
            with suppress(OSError):
                if not call.is_cancelled:
                    # In one piece, since a wake-up may be written here too.
                    print(quickjson.dumps({**reply, "jsonrpc": "2.0", "id": call.id}) + "\n", end="", flush=True)
                    is_written = True
            call.settle(is_written)
        return is_written


def main() -> NoReturn:
    # What the hook loads only when it must is loaded now, since an upgrade may move it while the session lasts.
    for module in ("coding.guard", "coding.conflicts.rounds", "local.autostart", "protocol.origins"):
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


def _in_a_thread(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()


def _as_text(output: Json) -> Json:
    return {"result": {"content": [{"type": "text", "text": quickjson.dumps(output)}]}}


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
