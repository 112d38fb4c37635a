"""Putting mail into an inbox, and taking it out."""

from typing import Any

from iacp.protocol import limits
from iacp.protocol.fields import NOTICES
from iacp.protocol.identity import HUB, is_agent
from iacp.protocol.records import Message
from iacp.rules.entries import AgentEntry, ItemEntry, Notice
from iacp.rules.mail.kinds import EFFECTS, effects_of
from iacp.rules.world import World

# Of one inbox, so that no command stalls the hub.
MOST_AT_ONCE = 1_000
_HANDED_OVER = (
    *("role", "offer", "routine", "muted", "is_awaited", "is_broadcast", "about", "loss"),
    *("notice", "is_fleeting", "on_behalf_of", "in_person"),
)


def deliver(world: World, message: Message, recipient: str, **traits: Any) -> None:
    deliver_copy(world, item_for(world, message), recipient, **traits)


def item_for(world: World, message: Message) -> ItemEntry:
    """What is the same in every inbox. For many recipients, copying this is quicker than making each item anew."""
    return ItemEntry(
        id=0,
        owner="",
        message_id=message.id,
        sender=message.sender,
        thread=message.thread,
        sent_at=message.at,
        is_request=message.intent == "request",
        on_behalf_of=None if message.sender == HUB else person_behind(world, message.sender),
    )


def deliver_copy(world: World, item: ItemEntry, recipient: str, **traits: Any) -> None:
    if world.state.inbox_of.count(recipient) >= limits.OPEN_ITEMS and (
        oldest := world.state.expendable_in.first(recipient)
    ):
        world.announce("inbox.withdrawn", oldest.but(status="done"))
    world.announce("inbox.delivered", item.but(id=world.next("item"), owner=recipient, **traits))


def hand_over(world: World, item: ItemEntry, recipient: str) -> None:
    """Under a new id, so that a recipient who waits for something newer hears of it."""
    close(world, item)
    if not any(each.owner == recipient for each in world.state.items_about[item.message_id]):
        message = world.message(item.message_id)
        deliver(world, message, recipient, **{trait: getattr(item, trait) for trait in _HANDED_OVER})


def person_behind(world: World, identity: str) -> str:
    agent = world.find(AgentEntry, identity) if is_agent(identity) else None
    return agent.person if agent else identity


def close(world: World, item: ItemEntry) -> None:
    world.announce("inbox.done", item.but(status="done"))


def has_room(world: World, recipient: str) -> bool:
    """In a full inbox, the oldest mail that neither asks nor answers anything gives way. It stays in history."""
    return world.state.inbox_of.count(recipient) < limits.OPEN_ITEMS or recipient in world.state.expendable_in


def notify(world: World, recipient: str, kind: Notice, text: str, **traits: Any) -> int | None:
    """Mail from the hub, in a channel of its own."""
    if not has_room(world, recipient):
        return None
    notice = say(world, NOTICES, text, to=[traits.get("role") or recipient])
    deliver(world, notice, recipient, notice=kind, routine=not EFFECTS[kind].holds, **traits)
    return notice.id


def withdraw_outdated(world: World, items: list[ItemEntry], event: str) -> None:
    """What those notices asked for has been done or is gone, so they must not be shown, hold or wake anybody."""
    for item in [each for each in items if event in effects_of(each).ends_on][:MOST_AT_ONCE]:
        close(world, item)


def say(world: World, channel: str, text: str, to: list[str]) -> Message:
    id = world.next("message")
    return world.publish(Message(id=id, at=world.now, sender=HUB, channel=channel, thread=id, to=to, text=text))
