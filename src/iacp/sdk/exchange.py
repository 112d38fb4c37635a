"""One call as HTTP, with no I/O: what to send, what the response means, and when to try again."""

import os
import time
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

import httpx2

from iacp.local.endpoints import Endpoint
from iacp.protocol.errors import IacpError, Refusal
from iacp.protocol.identity import parse_member
from iacp.protocol.operations import Call
from iacp.protocol.records import Record
from iacp.sdk.errors import unavailable

A = TypeVar("A", bound=Record)

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 1.0


class Exchange(Generic[A]):
    def __init__(self, call: Call[A], key: str | None, acting_as: str | None) -> None:
        self._call = call
        self.headers = {} if call.operation.reads else {"Idempotency-Key": key or _time_ordered_key()}
        if acting_as is not None:
            self.headers["IACP-As"] = parse_member(acting_as)

    def request(self, endpoint: Endpoint, timeout: float) -> dict[str, Any]:
        operation, command = self._call.operation, self._call.command
        if endpoint.is_read_only and not (operation.reads and "viewer" in operation.roles):
            raise IacpError(
                "unknown_agent",
                "This runs inside a coding client, and cannot tell which agent it would act as.",
                "Use the iacp tools instead, or set IACP_AGENT.",
            )
        check_located(endpoint)
        return {
            "method": "POST",
            "url": f"{endpoint.url}/v1/{operation.name}",
            "headers": {**endpoint.headers, **self.headers, "Content-Type": "application/json"},
            # An older hub refuses a field that it does not know, so only what was asked for is sent.
            "content": command.model_dump_json(exclude_defaults=True),
            "timeout": timeout + getattr(command, "wait", 0),
        }

    def answer(self, url: str, response: httpx2.Response) -> A:
        if not response.is_success:
            raise failure(url, response)
        try:
            return self._call.operation.answer.model_validate_json(response.content)
        except ValueError:
            raise unavailable(url, "gave an answer that is not IACP's") from None


def check_located(endpoint: Endpoint) -> None:
    if not endpoint.url:
        raise unavailable("", "")


def failure(url: str, response: httpx2.Response) -> IacpError:
    try:
        facts = dict(response.json())
        code, detail, next_step = (facts.pop(name) for name in ("code", "detail", "next_step"))
    except (ValueError, KeyError, TypeError):
        return unavailable(url, f"answered HTTP {response.status_code}")
    if code == "not_found" and detail.startswith("There is no operation"):
        next_step = "The hub is older than this program. Upgrade it; for a local one, run `iacp stop`."
    facts.pop("title", None)
    facts.pop("status", None)
    return Refusal(code, detail, next_step, **facts)


def pauses(patience: float) -> Iterator[float]:
    """How long to sleep before each retry. The first pause starts the clock."""
    until = time.monotonic() + patience
    pause = _FIRST_PAUSE
    while time.monotonic() + pause <= until:
        yield pause
        pause = min(2 * pause, _LONGEST_PAUSE)


def _time_ordered_key() -> str:
    # The hub appends such keys to its index, where random ones would be scattered through it.
    return f"{time.time_ns():016x}{os.urandom(8).hex()}"
