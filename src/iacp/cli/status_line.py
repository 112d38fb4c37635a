"""One line for a coding client's status bar: this agent's identity, mail and leases."""

import json
import os
import select
import sys
from contextlib import suppress

from iacp.coding.session import find_session
from iacp.local import hubs, sessions
from iacp.local.home import LocalError
from iacp.protocol import limits
from iacp.sdk import Client, IacpError


def status_line() -> str:
    """It never fails, and looks on as the machine's person, so that a status bar keeps no agent alive."""
    name, session_id, folder = _asked_by()
    try:
        session = find_session(name, session_id, folder, follows=False) if session_id else None
        if session is None:
            return "iacp: off here" if session_id else "iacp: no session"
        address = hubs.find(session.enrolment.get("hub"), as_agent=False)
        agent = sessions.identity(name, session.id, address.host)
        as_agent = agent if os.environ.get("IACP_TOKEN") else None
        with Client(address.url, address.token, as_agent, timeout=1, patience=0) as hub:
            mail = hub.inbox.list(owner=agent, limit=limits.LONGEST_PAGE).items
            leases = hub.leases.list(holder=agent, limit=limits.LONGEST_PAGE).leases
    except (IacpError, LocalError) as error:
        return "iacp: not joined" if getattr(error, "code", None) == "unknown_address" else "iacp: hub unreachable"
    queued = sum(lease.status == "queued" for lease in leases)
    return f"{agent} | mail {len(mail)} | leases {len(leases) - queued}" + (f" | in line {queued}" if queued else "")


def _asked_by() -> tuple[str, str | None, str]:
    # Claude Code gives its status command the session as JSON on standard input.
    if not sys.stdin.isatty() and select.select([sys.stdin], [], [], 0.1)[0]:
        with suppress(ValueError, KeyError, TypeError):
            given = json.load(sys.stdin)
            return "claude", given["session_id"], given.get("cwd") or os.getcwd()
    name, session_id = sessions.enclosing() or ("", None)
    return name, session_id, os.getcwd()
