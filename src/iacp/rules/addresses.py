"""From what a sender typed to the inbox that is meant."""

import re
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from iacp.protocol.errors import Refusal
from iacp.protocol.fields import GENERAL
from iacp.protocol.identity import PART, is_agent
from iacp.protocol.quoting import quote
from iacp.rules import wording
from iacp.rules.entries import AgentEntry
from iacp.rules.world import Caller, World

_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_MENTION = re.compile(rf"(?<![\w@/.])@({PART}(?:@{PART}(?::{PART})?)?)(?![\w/])", re.ASCII)
_MOST_MENTIONS = 500


class Addressee(NamedTuple):
    """`inbox` is an identity, or the name of a role that nobody holds."""

    inbox: str
    role: str | None = None

    @property
    def name(self) -> str:
        return self.role or self.inbox


def resolve(world: World, address: str) -> Addressee:
    name = address.strip().removeprefix("@").lower()
    fits = candidates(world, name)
    if len(fits) > 1:
        raise Refusal(
            "ambiguous_address",
            ambiguity(world, name, fits),
            "Use the full identity of the one you mean.",
            candidates=[each.inbox for each in fits],
        )
    if not fits:
        state = world.state
        known = [each.entry_key for each in (*state.people.all(), *state.roles.all(), *state.agents.all())]
        near = get_close_matches(name[:200], {str(each) for each in (*known, *state.agents_called)})
        hint = f" Did you mean {' or '.join(near)}?" if near else ""
        raise Refusal(
            "unknown_address",
            f"Nobody here is called {quote(address)}.{hint}",
            "Address a person, a role or an agent that is present.",
            candidates=near,
        )
    return fits[0]


def candidates(world: World, name: str) -> list[Addressee]:
    state = world.state
    if ":" in name:
        return [Addressee(heir_of(world, name))] if world.find(AgentEntry, name) else []
    if name in state.people:
        return [Addressee(name)]
    if role := state.roles.get(name):
        return [Addressee(role.holder if role.holder and role.holder in state.agents else name, role=name)]
    return [Addressee(agent.id) for agent in state.agents_called[name]]


def heir_of(world: World, identity: str) -> str:
    """Whoever now runs in the terminal where this identity ran, which is most often itself."""
    passed = {identity}
    while (agent := world.find(AgentEntry, identity)) and agent.successor and agent.successor not in passed:
        passed.add(identity := agent.successor)
    return identity


def ambiguity(world: World, name: str, fits: list[Addressee]) -> str:
    names = [wording.who(world, each.inbox) for each in fits]
    return f"{name} fits {len(fits)} agents: {wording.some(names, 10)}."


def mentions(text: str) -> list[str]:
    """What follows each `@` outside code, whether or not it is anyone's name."""
    found = islice(_MENTION.finditer(_CODE.sub(" ", text).lower()), _MOST_MENTIONS)
    return list(dict.fromkeys(each[1].rstrip("._-") for each in found))


def home_channel(world: World, caller: Caller) -> str:
    agent = world.state.agents.get(caller.id)
    return (agent and agent.repo) or GENERAL


def is_for_an_agent(addressee: Addressee) -> bool:
    return addressee.role is not None or is_agent(addressee.inbox)


def is_gone(world: World, addressee: Addressee) -> bool:
    return is_for_an_agent(addressee) and addressee.inbox not in world.state.agents
