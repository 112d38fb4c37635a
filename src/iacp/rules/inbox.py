"""Listing an inbox, and acknowledging what is in it."""

from iacp.protocol import limits
from iacp.protocol.answers import Deliveries, Done, Inbox, MailCount, MailCounts
from iacp.protocol.commands import Ack, CountMail, ListDeliveries, ListInbox
from iacp.protocol.errors import not_found
from iacp.protocol.records import Item
from iacp.rules import addresses
from iacp.rules.chat import requests
from iacp.rules.entries import ItemEntry
from iacp.rules.mail import receipts
from iacp.rules.pagination import page
from iacp.rules.world import Caller, World


def list_items(world: World, caller: Caller, command: ListInbox) -> Inbox:
    owner = addresses.resolve(world, command.owner).inbox if command.owner else caller.id
    newer = (item for item in world.state.inbox_of[owner] if item.id > command.after)
    entries, cursor = page((item for item in newer if item.status == "unread" or not command.unread), command)
    items: list[Item] = []
    size = 0
    for entry in entries:
        if size > limits.PAGE_BYTES:
            cursor = str(items[-1].id)
            break
        message = world.message(entry.message_id)
        items.append(Item(**dict(entry), message=message))
        size += len(message.text)
    receipt = receipts.issue(world, caller, (item.message_id for item in items)) if owner == caller.id else None
    return Inbox(items=items, receipt=receipt, next=cursor, seq=world.seq)


def list_deliveries(world: World, caller: Caller, command: ListDeliveries) -> Deliveries:
    return Deliveries(deliveries=[item for id in set(command.messages) for item in world.state.items_about[id]])


def count(world: World, caller: Caller, command: CountMail) -> MailCounts:
    inboxes, unread = world.state.inbox_of, world.state.unread_of
    return MailCounts(
        counts={str(each): MailCount(open=inboxes.count(each), unread=unread.count(each)) for each in inboxes}
    )


def ack(world: World, caller: Caller, command: Ack) -> Done:
    """Acknowledging what is done already is no error, so that a retry is safe."""
    for id in command.ids:
        item = world.find(ItemEntry, id)
        if item is None or item.owner != caller.id:
            raise not_found(f"item {id} in this inbox", "Use the ids that inbox.list gives.")
        if item.is_live:
            requests.dismiss(world, item)
    for message_id in command.messages:
        if not 0 < message_id <= world.last("message"):
            raise not_found(f"message {message_id}")
        for item in world.state.items_about[message_id]:
            if item.owner == caller.id:
                requests.dismiss(world, item)
    return Done()
