"""Who else works in an agent's repository, and which of that is news to it."""

from collections.abc import Iterator
from zlib import crc32

from iacp.protocol.identity import host_of
from iacp.rules import wording
from iacp.rules.briefing.page import Page, Section
from iacp.rules.entries import AgentEntry, LeaseEntry
from iacp.rules.world import World

MOST_PEERS = 20
MOST_LEASES = 5


def add_peers(world: World, page: Page, agent: AgentEntry, known: dict[str, list[str]]) -> dict[str, list[str]]:
    """Add what differs from `known`, and return what the agent will know then."""
    here = [peer for peer in world.state.agents_in[agent.repo] if peer.id != agent.id]
    here.sort(key=lambda peer: (not _share_a_checkout(agent, peer), peer.id))
    facts = {peer.id: sorted(map(_digest, _facts(world, peer))) for peer in here[:MOST_PEERS]}
    news = [peer for peer in here[:MOST_PEERS] if set(facts[peer.id]) - set(known.get(peer.id, []))]
    gone = sorted(known.keys() - {peer.id for peer in here})
    lines = [*(_line(world, agent, peer) for peer in news), *(f"{peer} has left." for peer in gone)]
    page.add_lines(Section.PEERS, lines)
    if news and len(here) > MOST_PEERS:
        page.leave_out(Section.PEERS)
    # What a peer has stopped doing stays known, so that it is no news when its next turn resumes it.
    return facts | {id: known[id] for id in facts.keys() - {peer.id for peer in news}}


def _facts(world: World, peer: AgentEntry) -> Iterator[object]:
    """What matters about a peer. Its state and its edits change with every turn, and do not."""
    yield peer.role, peer.checkout and (peer.checkout.root, peer.checkout.branch)
    if peer.detail and peer.state != "blocked":
        yield peer.detail
    yield from (lease.id for lease in _leases(world, peer, "explicit")[:MOST_LEASES])


def _line(world: World, agent: AgentEntry, peer: AgentEntry) -> str:
    line = wording.who(world, peer.id)
    if agent.checkout:
        line += ", in your checkout," if _share_a_checkout(agent, peer) else ", in another checkout,"
    line += f" is {peer.state}{wording.reason(peer.detail)}"
    for lease in _leases(world, peer, "explicit")[:MOST_LEASES]:
        line += f"; holds {wording.resources(world, lease.resources, agent.id)}{wording.reason(lease.reason)}"
    if files := [lease.resources[0] for lease in _leases(world, peer, "edit")]:
        line += f"; is editing {wording.resources(world, files, agent.id)}"
    return line


def _leases(world: World, peer: AgentEntry, kind: str) -> list[LeaseEntry]:
    return [each for each in world.state.leases_of[peer.id] if each.kind == kind and each.status == "granted"]


def _share_a_checkout(a: AgentEntry, b: AgentEntry) -> bool:
    return bool(a.checkout and b.checkout and a.checkout.root == b.checkout.root) and host_of(a.id) == host_of(b.id)


def _digest(fact: object) -> str:
    return f"{crc32(repr(fact).encode()):x}"
