"""Who is doing what, who holds what, and what waits for me."""

from typing import Annotated

import typer

from iacp.cli import context, work
from iacp.cli.chat import open_mail
from iacp.cli.leases import open_leases, print_leases
from iacp.cli.output import AsJson, excerpt, print_json, print_table, say, since
from iacp.cli.status_line import status_line
from iacp.protocol.records import Agent, Item


def status(
    as_json: AsJson = False,
    line: Annotated[bool, typer.Option("--line", help="One line for a coding client's status bar.")] = False,
) -> None:
    """Show what waits for you, the agents and the leases."""
    if line:
        say(status_line())
        return
    with context.connect() as hub:
        agents = [each for page in context.pages(lambda at: hub.agents.list(cursor=at)) for each in page.agents]
        leases = open_leases(hub)
        mail = [item for page in open_mail(hub) for item in page.items]
        tasks, notes = work.find_tasks(hub, work.OPEN), work.find_notes(hub)
    if as_json:
        print_json({"inbox": mail, "agents": agents, "leases": leases, "tasks": tasks, "notes": notes})
        return
    print_table("Waiting for you", ["#", "From", "Age", "Kind", "Text"], map(_mail_row, mail), "Nothing.")
    say("")
    print_table(
        "Agents",
        ["Agent", "State", "Repository", "Branch", "Role", "Woken by", "Last heard"],
        map(_agent_row, agents),
        "None. Run `iacp setup` in a repository, and open a coding agent there.",
    )
    say("")
    print_leases(leases)
    if tasks:
        say("")
        work.print_tasks(tasks)
    if notes:
        say("")
        work.print_notes(notes)


def _mail_row(item: Item) -> list[str]:
    message = item.message
    return [str(message.id), message.sender, since(message.at), message.intent, excerpt(message.text)]


def _agent_row(agent: Agent) -> list[str]:
    state = f"{agent.state} {since(agent.since)}" + (f": {excerpt(agent.detail)}" if agent.detail else "")
    repo, branch = (agent.checkout.repo, agent.checkout.branch) if agent.checkout else ("", "")
    woken_by = {"owner": agent.person, "anyone": "anyone", "off": "nobody"}[agent.wake]
    return [agent.id, state, repo, branch or "", agent.role or "", woken_by, f"{since(agent.heard_at)} ago"]
