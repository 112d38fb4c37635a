"""Who is doing what, who holds what, and what waits for me: on a screen, or in one line for a status bar."""

import json
import os
import select
import sys
from contextlib import suppress
from typing import Annotated

import typer

from iacp.cli import context
from iacp.cli.leases import print_leases
from iacp.cli.notes import print_notes
from iacp.cli.output import AsJson, excerpt, print_json, print_table, say, since
from iacp.cli.tasks import OPEN, print_tasks
from iacp.coding import clients, contract
from iacp.coding.session import find_session
from iacp.local import endpoints
from iacp.local.home import LocalError
from iacp.protocol import limits
from iacp.protocol.records import AgentStatus, Need
from iacp.sdk import Client, IacpError


def status(
    as_json: AsJson = False,
    line: Annotated[bool, typer.Option("--line", help="One line for a coding client's status bar.")] = False,
) -> None:
    """Show what waits for you, the agents and the leases."""
    if line:
        say(status_line())
        return
    hub = context.hub()
    attention, statuses = hub.attention.get(), hub.agents.statuses(limit=limits.LONGEST_PAGE).statuses
    leases = [each for page in context.pages(hub.leases.list) for each in page.leases]
    tasks = [each for page in context.pages(hub.tasks.list, statuses=OPEN) for each in page.tasks]
    notes = [each for page in context.pages(hub.notes.list) for each in page.notes]
    if as_json:
        agents = [each for page in context.pages(hub.agents.list) for each in page.agents]
        mail = [item for page in context.pages(hub.inbox.list) for item in page.items]
        records = {"inbox": mail, "agents": agents, "leases": leases, "tasks": tasks, "notes": notes}
        print_json({**records, "needs": attention.needs, "statuses": statuses})
        return
    print_table("Waiting for you", ["Age", "What", "", "Next"], map(_need_row, attention.needs), "Nothing.")
    if attention.more:
        say(f"{attention.more} more come after these.")
    if attention.unread:
        say(f"You also have {attention.unread} unread: `iacp inbox`.")
    say("")
    print_table(
        "Agents",
        ["Agent", "State", "Doing", "Where", "Woken by", "Last heard"],
        map(_agent_row, statuses),
        "None. Run `iacp setup` in a repository, and open a coding agent there.",
    )
    say("")
    print_leases(leases)
    if tasks:
        say("")
        print_tasks(tasks)
    if notes:
        say("")
        print_notes(notes)


def _need_row(need: Need) -> list[str]:
    return [since(need.since), excerpt(need.title), excerpt(need.detail), need.next_step]


def _agent_row(status: AgentStatus) -> list[str]:
    agent, doing = status.agent, "; ".join(map(excerpt, [*(wait.text for wait in status.waits), *status.doing]))
    woken_by = {"owner": agent.person, "anyone": "anyone", "off": "nobody"}[agent.wake]
    return [
        agent.id,
        f"{status.state} {since(status.since)}",
        doing,
        status.where,
        woken_by,
        f"{since(agent.heard_at)} ago",
    ]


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
