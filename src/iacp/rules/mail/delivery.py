"""Putting mail into an inbox, and taking it out."""

from typing import Any

from iacp.protocol import limits
from iacp.protocol.fields import NOTICES
from iacp.protocol.identity import HUB, is_agent
from iacp.protocol.records import Message
from iacp.rules.entries import AgentEntry, ItemEntry
from iacp.rules.world import World


def deliver(world: World, message: Message, owner: str, **traits: Any) -> None:
    item = ItemEntry(
        id=world.next("item"),
        owner=owner,
        message_id=message.id,
        sender=message.sender,
        thread=message.thread,
        sent_at=message.at,
        is_request=message.intent == "request",
        **{"on_behalf_of": None if message.sender == HUB else person_behind(world, message.sender), **traits},
    )
    world.announce("inbox.delivered", item)


def hand_over(world: World, item: ItemEntry, owner: str) -> None:
    """Under a new id, so that an owner who waits for something newer hears of it."""
    close(world, item)
    if not any(each.owner == owner for each in world.state.items_about[item.message_id]):
        message = world.message(item.message_id)
        kept = ("role", "offer", "routine", "muted", "is_awaited", "is_fleeting", "on_behalf_of")
        deliver(world, message, owner, **{trait: getattr(item, trait) for trait in kept})


def person_behind(world: World, identity: str) -> str:
    agent = world.find(AgentEntry, identity) if is_agent(identity) else None
    return agent.person if agent else identity


def close(world: World, item: ItemEntry) -> None:
    world.announce("inbox.done", item.but(status="done"))


def has_room(world: World, owner: str) -> bool:
    return world.state.inbox_of.count(owner) < limits.OPEN_ITEMS


def notify(world: World, owner: str, text: str, *, routine: bool = True, **traits: Any) -> int | None:
    """Mail from the hub, in a channel of its own. Only a notice that hands out work is not `routine`."""
    if not has_room(world, owner):
        return None
    notice = say(world, NOTICES, text, to=[traits.get("role") or owner])
    deliver(world, notice, owner, routine=routine, **traits)
    return notice.id


def retire(world: World, notice: int | None) -> None:
    """What a notice asked for has been done or is gone, so it must not be shown, hold or wake anybody."""
    for item in world.state.items_about[notice]:
        close(world, item)


def say(world: World, channel: str, text: str, to: list[str]) -> Message:
    id = world.next("message")
    return world.publish(Message(id=id, at=world.now, sender=HUB, channel=channel, thread=id, to=to, text=text))
