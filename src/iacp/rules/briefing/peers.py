"""Who else works in an agent's repository, and which of that is news to it."""

from collections.abc import Iterator
from functools import partial
from zlib import crc32

from iacp.rules import wording
from iacp.rules.briefing.page import Page, Section
from iacp.rules.entries import AgentEntry, LeaseEntry
from iacp.rules.world import World

MOST_PEERS = 20
MOST_LEASES = 5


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
    if files := [lease.resources[0] for lease in _leases(world, peer, "edit")]:
        line += f"; is editing {wording.resources(world, files, agent.id)}"
    return line


def _leases(world: World, peer: AgentEntry, kind: str) -> list[LeaseEntry]:
    return [each for each in world.state.leases_of[peer.id] if each.kind == kind and each.status == "granted"]
