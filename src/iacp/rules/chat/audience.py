"""Whose inbox a message reaches. For everyone else it is history."""

from dataclasses import dataclass, field

from iacp.protocol import limits
from iacp.protocol.commands import Post
from iacp.protocol.errors import Refusal
from iacp.protocol.identity import HUB, is_agent, is_person
from iacp.protocol.records import Intent, Message
from iacp.rules import addresses, bridges, wording
from iacp.rules.addresses import Addressee
from iacp.rules.entries import ItemEntry
from iacp.rules.mail import delivery
from iacp.rules.world import Caller, World


@dataclass
class Audience:
    """`answered` holds the open requests that this message answers. One that `is_unclear` could mean several."""

    addressees: dict[str, Addressee] = field(default_factory=dict)
    answered: list[ItemEntry] = field(default_factory=list)
    intent: Intent = "inform"
    is_follow_up: bool = False
    is_unclear: bool = False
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
    is_to_thread = parent.id == parent.thread
    audience.answered = _answered_by(world, caller, command, parent, audience)
    senders = [item.sender for item in audience.answered]
    if caller.is_agent:
        senders.append(parent.sender)
    else:
        # All of a thread may have been deleted.
        spoken_to = next(iter(world.history.in_thread(parent.thread, 1)[0]), parent) if is_to_thread else parent
        channel = world.state.channels.get(parent.channel)
        is_a_decision = command.choice is not None or command.revision is not None
        may_follow_up = not (audience.addressees or audience.is_unclear or is_a_decision)
        if (
            may_follow_up
            and is_agent(spoken_to.sender)
            and not spoken_to.via
            and (channel is None or channel.follow_ups)
        ):
            audience.is_follow_up = not senders or spoken_to.sender in senders
            senders = senders or [spoken_to.sender]
        elif is_person(parent.sender) or not is_to_thread or is_a_decision:
            senders.append(parent.sender)
    for sender in senders:
        if sender != caller.id and not (sender == parent.sender and bridges.is_a_bots(parent)):
            audience.add(Addressee(addresses.heir_of(world, sender)))


def _answered_by(world: World, caller: Caller, command: Post, parent: Message, audience: Audience) -> list[ItemEntry]:
    """A reply to a thread's first message can mean any request in it, since a chat tool has no other kind."""
    in_thread = [item for item in world.state.inbox_of[caller.id] if item.is_request and item.thread == parent.thread]
    own = [item for item in in_thread if item.message_id == parent.id]
    if caller.is_agent:
        return own or (in_thread if parent.id == parent.thread else [])
    if parent.options and not parent.to:  # It is for any person.
        own = [item for item in world.state.items_about[parent.id] if is_person(item.owner)]
        in_thread += (item for item in own if item not in in_thread)
    is_a_question = parent.intent == "request" and parent.sender != caller.id and not caller.via
    if is_a_question or parent.id != parent.thread or command.choice is not None or command.revision is not None:
        return own
    meant = {item.message_id: world.message(item.message_id) for item in in_thread}
    if len(meant) > 1:
        audience.warnings.append(_which(list(meant.values()), caller))
    elif command.as_of and any((each.edited_at or each.at).timestamp() > command.as_of for each in meant.values()):
        audience.warnings.append(
            "A question came or changed as you wrote that, so it is not answered. Read it, and reply again."
        )
    else:
        return in_thread
    audience.is_unclear = True
    return []


def _which(questions: list[Message], caller: Caller) -> str:
    listed = wording.some([f"#{each.id} {wording.gist(each.text, 80)}" for each in questions], 5)
    how = (
        f'Press its button, or start your reply with its number, as in "#{questions[0].id} yes".'
        if caller.via
        else "Reply to that one."
    )
    return (
        f"That answers none of the {len(questions)} open questions in this thread. Which do you mean: {listed}? {how}"
    )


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
