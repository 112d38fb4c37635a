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

_MOST_CONFLICTS = 10


def status(
    as_json: AsJson = False,
    line: Annotated[bool, typer.Option("--line", help="One line for a coding client's status bar.")] = False,
) -> None:
    """Show what waits for you, the agents and the leases."""
    if line:
        say(status_line())
        return
    hub = context.hub()
    attention, found = hub.attention.get(), hub.agents.statuses(limit=limits.LONGEST_PAGE)
    leases = [each for page in context.pages(hub.leases.list) for each in page.leases]
    tasks = [each for page in context.pages(hub.tasks.list, statuses=OPEN) for each in page.tasks]
    notes = [each for page in context.pages(hub.notes.list) for each in page.notes]
    conflicts = hub.conflicts.list()
    if as_json:
        agents = [each for page in context.pages(hub.agents.list) for each in page.agents]
        mail = [item for page in context.pages(hub.inbox.list) for item in page.items]
        records = {
            "inbox": mail,
            "agents": agents,
            "leases": leases,
            "tasks": tasks,
            "notes": notes,
            "conflicts": conflicts.conflicts,
        }
        print_json({**records, "needs": attention.needs, "statuses": found.statuses, "pauses": found.pauses})
        return
    for pause in found.pauses:
        say(f"PAUSED for {since(pause.at)}: {pause.text}\n")
    _print_needs("Waiting for you", [need for need in attention.needs if need.is_yours])
    if others := [need for need in attention.needs if not need.is_yours]:
        _print_needs("Waiting for someone else", others)
    if attention.more:
        say(f"{attention.more} more come after these.")
    if attention.unread:
        say(f"You also have {attention.unread} unread: `iacp inbox`.")
    say("")
    print_table(
        "Agents",
        ["Name", "Agent", "State", "Doing", "Where", "Woken by", "Last heard"],
        map(_agent_row, found.statuses),
        "None. Run `iacp setup` in a repository, and open a coding agent there.",
    )
    say("")
    print_leases(leases)
    if conflicts.total:
        say("")
        rows = ([each.kind, each.text, each.repo, since(each.since)] for each in conflicts.conflicts[:_MOST_CONFLICTS])
        more = f" (the oldest {_MOST_CONFLICTS} of {conflicts.total})" * (conflicts.total > _MOST_CONFLICTS)
        print_table(f"Conflicts{more}", ["Kind", "What", "Repository", "For"], rows, "")
    if tasks:
        say("")
        print_tasks(tasks)
    if notes:
        say("")
        print_notes(notes)


def _print_needs(heading: str, needs: list[Need]) -> None:
    say(heading if needs else f"{heading}\nNothing.")
    for need in needs:
        # Each on one line, so that no text can pass for another need or for its next step.
        title, detail, step = (
            " ".join(excerpt(each, 300).split()) for each in (need.title, need.detail, need.next_step)
        )
        say(f"- {title}\n  {' · '.join(filter(None, [detail, since(need.since)]))}\n  {step}")


def _agent_row(status: AgentStatus) -> list[str]:
    facts = [*status.doing, *(wait.text for wait in status.waits), status.holds and f"holds {status.holds}"]
    agent, doing = status.agent, "; ".join(map(excerpt, filter(None, facts)))
    # A program, such as a resident agent, may listen for itself, and the hub cannot tell.
    woken_by = {"owner": agent.person, "anyone": "anyone", "off": "nobody" if agent.checkout else ""}[agent.wake]
    return [
        status.name,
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
            is_paused = any(
                each.agent.id == agent and each.state == "paused"
                for each in hub.agents.statuses(limit=limits.LONGEST_PAGE).statuses
            )
            leases = hub.leases.list(holder=agent, limit=limits.LONGEST_PAGE).leases
    except (IacpError, LocalError) as error:
        return "iacp: not joined" if getattr(error, "code", None) == "unknown_address" else "iacp: hub unreachable"
    queued = sum(lease.status == "queued" for lease in leases)
    facts = [
        agent,
        f"mail {len(mail)}",
        f"leases {len(leases) - queued}",
        queued and f"in line {queued}",
        is_paused and "PAUSED",
    ]
    return " | ".join(map(str, filter(None, facts)))


def _asked_by() -> tuple[contract.Client, str, str] | None:
    if not sys.stdin.isatty() and select.select([sys.stdin], [], [], 0.1)[0]:
        given = sys.stdin.read()
        for client in (each for each in map(clients.client, clients.NAMES) if each.feeds_status_line):
            with suppress(ValueError, KeyError, TypeError):
                session_id, folder = client.locate(json.loads(given))
                if session_id:
                    return client, session_id, folder or os.getcwd()
    return (*around, os.getcwd()) if (around := clients.enclosing()) and around[1] else None
