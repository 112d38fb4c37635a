"""One request of the client's, on its way to the hub and back, which the client may cancel meanwhile."""

import os
import threading
import time
from contextlib import suppress
from typing import Any

from iacp.coding.session import Session
from iacp.local.home import LocalError
from iacp.protocol import limits
from iacp.protocol.mcp import CANCELLED, IF_UNWRITTEN, IF_WRITTEN, RELAYED

Json = dict[str, Any]

PATIENCE = 20
_BRIEF_PATIENCE = 2
_FIRST_PAUSE = 0.05


class Call:
    def __init__(self, request: Json) -> None:
        self.id = request.get("id")
        self.method = request.get("method")
        self.parameters = _object(request, "params")
        self.arguments = _object(self.parameters, "arguments")
        self.waits = self.parameters.get("name") == "ask" or bool(self.arguments.get("wait"))
        self.is_cancelled = False
        # A subagent's relay has the same identity, and its client counts from 1 too.
        self._id_at_hub = os.urandom(8).hex()
        self._session: Session | None = None
        self._due: dict[bool, list[tuple[str, Json]]] = {}
        self._is_over = threading.Event()

    def forward(self, session: Session, is_subagents: bool) -> Json:
        """The hub's reply to this call of a tool."""
        self._session = session
        call = {"name": self.parameters.get("name"), "arguments": self.arguments}
        request = {"jsonrpc": "2.0", "id": self._id_at_hub, "method": "tools/call", "params": call}
        deadline = time.monotonic() + PATIENCE + limits.LONGEST_WAIT * self.waits
        reply = session.hub.post(f"/mcp?{RELAYED}" + "&subagent" * is_subagents, request, deadline)
        if "result" not in reply and "error" not in reply:
            raise LocalError("What answers at the hub's address is not a working hub.")
        self._due = {True: reply.pop(IF_WRITTEN, []), False: reply.pop(IF_UNWRITTEN, [])}
        return reply

    def cancel(self) -> None:
        self.is_cancelled = True
        if self.waits:
            threading.Thread(target=self._end_the_wait, daemon=True).start()

    def settle(self, is_written: bool) -> None:
        """Confirm the mail that the reply showed, or give back the lease that it was to hand over."""
        self._is_over.set()
        for operation, body in self._due.get(is_written, []):
            self._tell_the_hub(f"/v1/{operation}", body)

    def _end_the_wait(self) -> None:
        """Again and again, since the notice may overtake the call, or reach another of the hub's nodes."""
        notice = {"jsonrpc": "2.0", "method": CANCELLED, "params": {"requestId": self._id_at_hub}}
        pause = 0.0
        while not self._is_over.wait(pause):
            self._tell_the_hub("/mcp", notice)
            pause = min(2 * pause or _FIRST_PAUSE, _BRIEF_PATIENCE)

    def _tell_the_hub(self, path: str, body: Json) -> None:
        if self._session:
            with suppress(LocalError, OSError):
                self._session.hub.post(path, body, time.monotonic() + _BRIEF_PATIENCE, may_start=False)


def _object(holder: Json, key: str) -> Json:
    return found if isinstance(found := holder.get(key), dict) else {}
