"""One line for a coding client's status bar: this agent's identity, mail and leases."""

import json
import os
import select
import sys
from contextlib import suppress

from iacp.coding import clients, contract
from iacp.coding.session import find_session
from iacp.local import endpoints
from iacp.local.home import LocalError
from iacp.protocol import limits
from iacp.sdk import Client, IacpError


def status_line() -> str:
    """It never fails, and looks on as the machine's person, so that a status bar keeps no agent alive."""
    if (asked_by := _asked_by()) is None:
        return "iacp: no session"
    try:
        if (session := find_session(*asked_by, follows=False)) is None:
            return "iacp: off here"
        own = session.hub.locate()
        reader, agent = own if os.environ.get("IACP_TOKEN") else endpoints.find(session.repository.hub, None), own.agent
        with Client(reader.url, reader.token, reader.agent, timeout=1, patience=0) as hub:
            mail = hub.inbox.list(owner=agent, limit=limits.LONGEST_PAGE).items
            leases = hub.leases.list(holder=agent, limit=limits.LONGEST_PAGE).leases
    except (IacpError, LocalError) as error:
        return "iacp: not joined" if getattr(error, "code", None) == "unknown_address" else "iacp: hub unreachable"
    queued = sum(lease.status == "queued" for lease in leases)
    return f"{agent} | mail {len(mail)} | leases {len(leases) - queued}" + (f" | in line {queued}" if queued else "")


def _asked_by() -> tuple[contract.Client, str, str] | None:
    if not sys.stdin.isatty() and select.select([sys.stdin], [], [], 0.1)[0]:
        given = sys.stdin.read()
        for client in (each for each in map(clients.client, clients.NAMES) if each.feeds_status_line):
            with suppress(ValueError, KeyError, TypeError):
                session_id, folder = client.locate(json.loads(given))
                return client, session_id, folder or os.getcwd()
    return (*around, os.getcwd()) if (around := clients.enclosing()) and around[1] else None
