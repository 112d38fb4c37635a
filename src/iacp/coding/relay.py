"""`iacp mcp`: the hub's tools over stdio, as the agent whose session started this process.

It answers the handshake itself, so that a session starts cleanly with the hub down, and forwards the rest.
"""

import gc
import os
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from iacp import __version__
from iacp.coding.session import Session, find_session
from iacp.local import home, quickjson, sessions
from iacp.local.home import LocalError
from iacp.protocol import limits
from iacp.protocol.mcp import INSTRUCTIONS, SERVER_NAME

Json = dict[str, Any]

PROTOCOLS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
PATIENCE = 20
_TOOLS_FILE = "tools.json"
# A client runs its first hook and starts its servers at about the same time, in either order.
_LINK_SLACK = 60


class Relay:
    def __init__(self) -> None:
        self._started = time.time()
        self._name = "agent"
        self._own_id = os.urandom(8).hex()
        self._joined: Session | None = None
        self._writing = threading.Lock()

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
                threading.Thread(target=self._answer, args=[message], name="call").start()
            else:
                self._answer(message)
        for thread in threading.enumerate():
            if thread.name == "call":
                thread.join(PATIENCE / 4)

    def _answer(self, request: Json) -> None:
        parameters = request.get("params") or {}
        try:
            match request["method"]:
                case "initialize":
                    reply = {"result": self._greet(parameters)}
                case "ping":
                    reply = {"result": {}}
                case "tools/list":
                    reply = {"result": self._list_tools()}
                case "tools/call":
                    reply = self._call_tool(parameters)
                case _:
                    reply = _error(-32601, "Method not found.")
        except Exception as error:  # The client would wait for ever on a request that is never answered.
            reply = _error(-32603, f"The IACP relay failed: {error}")
        self._send(request["id"], reply)

    def _greet(self, parameters: Json) -> Json:
        self._name = home.as_name(parameters.get("clientInfo", {}).get("name", ""), "agent").partition("-")[0]
        asked = parameters.get("protocolVersion")
        return {
            "protocolVersion": asked if asked in PROTOCOLS else PROTOCOLS[0],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": SERVER_NAME, "version": __version__},
            **({"instructions": INSTRUCTIONS} if self._session() else {}),
        }

    def _list_tools(self) -> Json:
        if (session := self._session()) is None:
            return {"tools": []}
        # A client asks once, so the last list stands in for a hub that is down, and the tools work when it is back.
        with suppress(LocalError, KeyError):
            home.write(_TOOLS_FILE, {"tools": _forward(session, "tools/list", {})["result"]["tools"]})
        return home.read(_TOOLS_FILE) or {"tools": []}

    def _call_tool(self, parameters: Json) -> Json:
        try:
            if (session := self._session()) is None:
                raise LocalError("IACP is not enabled in this repository.")
            self._join(session)
            call = {"name": parameters.get("name"), "arguments": parameters.get("arguments") or {}}
            return _forward(session, "tools/call", call)
        except LocalError as error:
            return {"result": _unavailable(str(error))}

    def _session(self) -> Session | None:
        """Asked anew for each call: after `/clear`, the same client runs another session."""
        name, id = sessions.linked(os.getppid(), self._started - _LINK_SLACK) or sessions.enclosing() or ("", None)
        return find_session(name if id else self._name, id or self._own_id, os.getcwd())

    def _join(self, session: Session) -> None:
        """Where no hook runs, nothing else tells the hub in which checkout the agent works."""
        if self._joined is None or (self._joined.id, self._joined.checkout) != (session.id, session.checkout):
            session.hub.post("/v1/agents.join", {"checkout": session.checkout}, time.monotonic() + PATIENCE)
            self._joined = session

    def _send(self, id: object, reply: Json) -> None:
        with self._writing:
            print(quickjson.dumps({**reply, "jsonrpc": "2.0", "id": id}), flush=True)


def main() -> None:
    gc.enable()  # The entry script turns it off, for the hook.
    Relay().serve()
    os._exit(0)


def _forward(session: Session, method: str, parameters: Json) -> Json:
    patience = PATIENCE + (limits.LONGEST_WAIT if parameters.get("arguments", {}).get("wait") else 0)
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
    answer = session.hub.post("/mcp", request, time.monotonic() + patience)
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
