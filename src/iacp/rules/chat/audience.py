"""Whose inbox a message reaches. For everyone else it is history."""

from dataclasses import dataclass, field

from iacp.protocol import limits
from iacp.protocol.commands import Post
from iacp.protocol.errors import Refusal
from iacp.protocol.identity import HUB, is_agent, is_person
from iacp.protocol.records import Intent, Message
from iacp.rules import addresses, bridges
from iacp.rules.addresses import Addressee
from iacp.rules.entries import ItemEntry
from iacp.rules.mail import delivery
from iacp.rules.world import Caller, World


@dataclass
class Audience:
    """`answered` holds the sender's own open requests that this message answers."""

    addressees: dict[str, Addressee] = field(default_factory=dict)
    answered: list[ItemEntry] = field(default_factory=list)
    intent: Intent = "inform"
    is_follow_up: bool = False
    warnings: list[str] = field(default_factory=list)

    def add(self, addressee: Addressee) -> None:
        if addressee.inbox != HUB:
            self.addressees.setdefault(addressee.inbox, addressee)


def audience_of(world: World, caller: Caller, command: Post, parent: Message | None) -> Audience:
    audience = Audience()
    if caller.via and is_agent(caller.id):
        bridges.check_is_only_history(command)
        return audience
    _add_named(world, caller, command, audience)
    names_an_agent = any(map(addresses.is_for_an_agent, audience.addressees.values()))
    if parent:
        _add_replied_to(world, caller, command, parent, audience)
    asks_by_default = not caller.is_agent and (parent is None or names_an_agent or audience.is_follow_up)
    asks_by_default = asks_by_default and not command.everyone
    audience.intent = command.intent or ("request" if command.options or asks_by_default else "inform")
    _check_room(world, audience)
    if command.everyone:
        channel = parent.channel if parent else command.channel or addresses.home_channel(world, caller)
        for agent in world.state.agents.all():
            if channel in agent.channels and agent.id != caller.id and delivery.has_room(world, agent.id):
                audience.add(Addressee(agent.id))
    return audience


def _add_named(world: World, caller: Caller, command: Post, audience: Audience) -> None:
    for address in command.to:
        audience.add(addresses.resolve(world, address))
    for name in addresses.mentions(command.text):
        fits = addresses.candidates(world, name)
        if len(fits) > 1:
            audience.warnings.append(f"{addresses.ambiguity(world, name, fits)} The mention reached none.")
        elif fits and fits[0].inbox != caller.id:
            audience.add(fits[0])


def _add_replied_to(world: World, caller: Caller, command: Post, parent: Message, audience: Audience) -> None:
    # Chat tools can only reply to a thread's first message, so that means the thread as a whole.
    is_to_thread = parent.id == parent.thread
    audience.answered = [
        item
        for item in world.state.inbox_of[caller.id]
        if item.is_request and parent.id in (item.message_id, item.thread)
    ]
    # An agent can reply to each request in turn, and the later ones would be lost unanswered.
    if caller.is_agent and (asked := [item for item in audience.answered if item.message_id == parent.id]):
        audience.answered = asked
    senders = [item.sender for item in audience.answered]
    if caller.is_agent:
        senders.append(parent.sender)
    else:
        # All of a thread may have been deleted.
        spoken_to = next(iter(world.history.in_thread(parent.thread, 1)[0]), parent) if is_to_thread else parent
        channel = world.state.channels.get(parent.channel)
        may_follow_up = not audience.addressees and command.choice is None
        if (
            may_follow_up
            and is_agent(spoken_to.sender)
            and not spoken_to.via
            and (channel is None or channel.follow_ups)
        ):
            audience.is_follow_up = not senders or spoken_to.sender in senders
            senders = senders or [spoken_to.sender]
        elif is_person(parent.sender) or not is_to_thread or command.choice is not None:
            senders.append(parent.sender)
    for sender in senders:
        if sender != caller.id and not (sender == parent.sender and bridges.is_a_bots(parent)):
            audience.add(Addressee(addresses.heir_of(world, sender)))


def _check_room(world: World, audience: Audience) -> None:
    if len(audience.addressees) > limits.RECIPIENTS:
        raise Refusal(
            "over_limit",
            f"A message has at most {limits.RECIPIENTS} recipients, mentions included.",
            "Post it to the channel instead.",
        )
    for inbox in audience.addressees:
        if not delivery.has_room(world, inbox):
            raise Refusal(
                "inbox_full",
                f"The inbox of {inbox} is at its limit of {limits.OPEN_ITEMS:,} open requests and answers.",
                "Leave that recipient out, or try again when it has read its mail.",
            )
