"""How agents, leases and resources are named in sentences. What others chose is always quoted."""

from collections.abc import Sequence

from iacp.protocol.durations import duration
from iacp.protocol.owners import is_a_shell_command
from iacp.protocol.quoting import label, quote_within
from iacp.protocol.records import Agent, Lease, Task
from iacp.rules.world import World


def gist(text: str, size: int = 200) -> str:
    quoted, is_whole = quote_within(text, size)
    return quoted if is_whole else f"{quoted}..."


def some(names: Sequence[str], most: int = 3) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest} more" if rest > 0 else "")


def resources(world: World, names: Sequence[str], reader: str) -> str:
    """Paths in the reader's own repository are written as it would write them."""
    agent = world.state.agents.get(reader)
    here = f"file:{agent.repo}/" if agent else ""
    return some([*(label(name.removeprefix(here) or name) for name in names[:3]), *names[3:]])


def who(world: World, identity: str) -> str:
    """With the role and branch by which a person can tell which terminal it is."""
    agent = world.state.agents.get(identity)
    facts = []
    if agent and agent.role:
        facts.append(f"role {agent.role}")
    if agent and agent.checkout and agent.checkout.branch:
        facts.append(f"branch {label(agent.checkout.branch)}")
    return f"{identity} ({', '.join(facts)})" if facts else identity


def where(agent: Agent) -> str:
    facts = [agent.checkout.repo, agent.checkout.branch] if agent.checkout else []
    return " · ".join(filter(None, [*facts, agent.role and f"role {agent.role}"]))


def reason(text: str) -> str:
    return f" ({gist(text)})" if text else ""


def held(world: World, lease: Lease, reader: str) -> str:
    what = resources(world, lease.resources, reader)
    left = duration(lease.expires_at - world.now)
    if lease.status == "queued":
        return f"{lease.holder} is ahead in line for {what}{reason(lease.reason)}."
    if lease.kind == "edit" and not lease.taken_up:
        return f"{what} is kept for {who(world, lease.holder)}, who was waiting for it, for another {left}."
    if lease.kind == "edit":
        return f"{what} is being edited by {who(world, lease.holder)}, and is leased for another {left}."
    # A command's lease is renewed for as long as it runs, so the time that is left says nothing.
    is_running = is_a_shell_command(lease.owner) and lease.taken_up
    lasts = "until its command ends" if is_running else f"for another {left}"
    return f"{what} is leased by {lease.holder}{reason(lease.reason)} {lasts}."


def previous(lease: Lease) -> str:
    if not (before := lease.previous):
        return ""
    # The note may be the hub's, or that of a person who revoked the lease.
    note = f". That ended with the note {gist(before.note, 400)}" if before.note else ""
    return f"{before.holder} held it before you{reason(before.reason)}{note}."


def task(task: Task) -> str:
    return f"task {task.id}{reason(task.title)}"
