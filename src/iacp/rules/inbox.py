"""Listing an inbox, and acknowledging what is in it."""

from itertools import islice

from iacp.protocol import limits
from iacp.protocol.answers import Deliveries, Done, Fate, Inbox, MailCount, MailCounts, Progress
from iacp.protocol.commands import Ack, CountMail, ListDeliveries, ListInbox
from iacp.protocol.errors import not_found
from iacp.protocol.identity import is_agent
from iacp.protocol.records import Item, Message
from iacp.rules import addresses
from iacp.rules.chat import requests
from iacp.rules.entries import ItemEntry, RequestEntry
from iacp.rules.mail import receipts
from iacp.rules.pagination import page
from iacp.rules.world import Caller, World

_MOST_FATES = 20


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
    messages = filter(None, map(world.history.message, dict.fromkeys(command.messages)))
    items = [item for id in set(command.messages) for item in world.state.items_about[id]]
    return Deliveries(deliveries=[*items], progress=[_progress(world, each) for each in messages])


def _progress(world: World, message: Message) -> Progress:
    request, items = requests.request_for(world, message.id), world.state.items_about[message.id]
    open = {each.role or each.owner: each for each in items if not each.offer or each.owner in message.to}
    names = dict.fromkeys([*message.to, *open, *filter(None, [request.responder])])
    fates = [_fate(world, message, request, name, open.get(name)) for name in islice(names, _MOST_FATES)]
    return Progress(
        message_id=message.id, fates=fates, answer=world.history.message(request.answer) if request.answer else None
    )


def _fate(world: World, message: Message, request: RequestEntry, name: str, item: ItemEntry | None) -> Fate:
    role = world.state.roles.get(name)
    who = item.owner if item else (role and role.holder) or addresses.heir_of(world, name)
    if {who, name} & set(request.answered_by):
        text = "answered"
    elif request.responder:
        verb = "taken" if request.claim else "answered"
        text = verb if request.responder == who else f"{verb} by {request.responder}"
    else:
        text = "dismissed" if who in request.declined else "withdrawn" if message.deleted else "seen"
    if item and not (request.claim and request.responder == who):
        has_left = is_agent(who) and who not in world.state.agents
        unseen = "left without reading it" if has_left else "not seen"
        own = unseen if item.status == "unread" else "left without answering" if has_left else "seen"
        text = f"{own}; {text}" if request.responder else own
    return Fate(recipient=name, text=text, is_open=item is not None)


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
            raise not_found(f"item {id} in this inbox", "List the inbox to see its ids.")
        if item.is_live:
            requests.dismiss(world, item)
    for message_id in command.messages:
        if not 0 < message_id <= world.last("message"):
            raise not_found(f"message {message_id}")
        for item in world.state.items_about[message_id]:
            if item.owner == caller.id:
                requests.dismiss(world, item)
    return Done()
