"""The briefing's lines about peers and tasks. `after` is the event number up to which the agent knows them."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from zlib import crc32

from iacp.rules import wording
from iacp.rules.briefing.page import Page, Section
from iacp.rules.entries import AgentEntry, LeaseEntry, TaskEntry
from iacp.rules.world import World

MOST_PEERS = 20
MOST_LEASES = 5
JUST_FINISHED = timedelta(hours=1)
MOST_TASKS = 10


def add_peers(world: World, page: Page, agent: AgentEntry, known: dict[str, list[str]]) -> dict[str, list[str]]:
    """Add what differs from `known`, and return what the agent will know then."""
    state = world.state
    roster = state.roster_of.get(agent.repo, lambda: [peer.id for peer in state.agents_in[agent.repo]])
    beside = [peer.id for peer in state.agents_at[agent.place] if peer.repo == agent.repo]
    nearest = [id for id in dict.fromkeys([*beside, *roster[: MOST_PEERS + 1]]) if id != agent.id][:MOST_PEERS]
    facts = {id: state.facts_about.get(id, partial(_digests, world, id)) for id in nearest}
    if facts == known:
        return known
    news = [state.agents[id] for id in nearest if set(facts[id]) - set(known.get(id, []))]
    gone = sorted(id for id in known if not ((peer := state.agents.get(id)) and peer.repo == agent.repo))
    lines = [*(_line(world, agent, peer) for peer in news), *(f"{peer} has left." for peer in gone)]
    page.add_lines(Section.PEERS, lines)
    if news and len(roster) - 1 > MOST_PEERS:
        page.leave_out(Section.PEERS)
    # What a peer has stopped doing stays known, so that it is no news when its next turn resumes it.
    return facts | {id: known[id] for id in facts.keys() - {peer.id for peer in news}}


def _digests(world: World, peer: str) -> list[str]:
    return sorted(f"{crc32(repr(fact).encode()):x}" for fact in _facts(world, world.state.agents[peer]))


def _facts(world: World, peer: AgentEntry) -> Iterator[object]:
    """What matters about a peer. Its state and its edits change with every turn, and do not."""
    yield peer.role, peer.checkout and (peer.checkout.root, peer.checkout.branch)
    if peer.detail and peer.state != "blocked":
        yield peer.detail
    yield from (lease.id for lease in _leases(world, peer, "explicit")[:MOST_LEASES])


def _line(world: World, agent: AgentEntry, peer: AgentEntry) -> str:
    line = wording.who(world, peer.id)
    if agent.checkout:
        line += ", in your checkout," if agent.place == peer.place else ", in another checkout,"
    line += f" is {peer.state}{wording.reason(peer.detail)}"
    for lease in _leases(world, peer, "explicit")[:MOST_LEASES]:
        line += f"; holds {wording.resources(world, lease.resources, agent.id)}{wording.reason(lease.reason)}"
    if files := [lease.resources[0] for lease in _leases(world, peer, "edit") if lease.taken_up]:
        line += f"; is editing {wording.resources(world, files, agent.id)}"
    return line


def _leases(world: World, peer: AgentEntry, kind: str) -> list[LeaseEntry]:
    return [each for each in world.state.leases_of[peer.id] if each.kind == kind and each.status == "granted"]


def task_lines(world: World, agent: AgentEntry, after: int | None) -> Iterator[str]:
    """What has just ended, is being done or is free to take in its channels, so that it is not done twice."""

    def is_news(task: TaskEntry) -> bool:
        if after is None:
            is_recent = task.finished_at is None or world.now - task.finished_at < JUST_FINISHED
            return is_recent and (task.status, task.claimant) != ("claimed", agent.id)
        return task.seq > after and task.claimant != agent.id

    statuses = ("done", "failed", "claimed", "ready")
    found = (world.state.tasks_that_are[status, channel] for status in statuses for channel in agent.channels)
    news = sorted((task for tasks in found for task in tasks if is_news(task)), key=lambda task: -task.seq)
    for task in news[:MOST_TASKS]:
        by = f" by {task.claimant}" if task.claimant else f" for {task.assignee or 'anyone'} to claim"
        result = f": {wording.gist(task.result, 300)}" if task.result else ""
        yield f"task {task.id}{wording.reason(task.title)} is {task.status}{by}{result}"
    if len(news) > MOST_TASKS:
        yield f"{len(news) - MOST_TASKS} more: list them with the iacp tool task"
