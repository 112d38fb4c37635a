"""Who is doing what, who holds what, and what waits for me."""

from typing import Annotated

import typer

from iacp.cli import context
from iacp.cli.chat import open_mail
from iacp.cli.leases import open_leases, print_leases
from iacp.cli.notes import find_notes, print_notes
from iacp.cli.output import AsJson, excerpt, print_json, print_table, say, since
from iacp.cli.status_line import status_line
from iacp.cli.tasks import OPEN, find_tasks, print_tasks
from iacp.protocol import limits
from iacp.protocol.records import AgentStatus, Need


def status(
    as_json: AsJson = False,
    line: Annotated[bool, typer.Option("--line", help="One line for a coding client's status bar.")] = False,
) -> None:
    """Show what waits for you, the agents and the leases."""
    if line:
        say(status_line())
        return
    with context.connect() as hub:
        attention, statuses = hub.attention.get(), hub.agents.statuses(limit=limits.LONGEST_PAGE).statuses
        leases, tasks, notes = open_leases(hub), find_tasks(hub, OPEN), find_notes(hub)
        if as_json:
            agents = [each for page in context.pages(lambda at: hub.agents.list(cursor=at)) for each in page.agents]
            mail = [item for page in open_mail(hub) for item in page.items]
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
