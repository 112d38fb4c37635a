"""Editing and deleting a message. Its text is stored once, so either is one step."""

from typing import Any

from iacp.protocol.answers import OneMessage
from iacp.protocol.commands import DeleteMessage, EditMessage
from iacp.protocol.errors import Refusal, invalid, not_found
from iacp.protocol.identity import HUB, is_agent
from iacp.protocol.records import Message
from iacp.rules import addresses, bridges
from iacp.rules.chat import questions, requests
from iacp.rules.mail import delivery
from iacp.rules.world import Caller, World


def edit(world: World, caller: Caller, command: EditMessage) -> OneMessage:
    message = _theirs(world, caller, command.id)
    if message.deleted:
        raise not_found(f"message {message.id} any more")
    if not command.text.strip():
        raise invalid("text", "it is empty")
    if command.text == message.text:
        return OneMessage(message=message)
    # The words stay a person's own only if that person changes them.
    in_person = message.in_person and message.sender == caller.id and caller.is_in_person(command.in_person)
    edited = _revise(world, message, "message.edited", text=command.text, in_person=in_person)
    items = world.state.items_about[message.id]
    for item in items:
        if item.status == "shown":
            world.announce("inbox.delivered", item.but(status="unread"))
    # A request that was answered stays so. An agent's own edits hold nobody, or they would get round the limits.
    if message.intent == "inform":
        fits = (each for name in message.to for each in addresses.candidates(world, name))
        for each in filter(addresses.is_for_an_agent, fits):
            if each.inbox not in {item.owner for item in items} and delivery.has_room(world, each.inbox):
                delivery.deliver(world, edited, each.inbox, role=each.role, routine=is_agent(message.sender))
    return OneMessage(message=edited)


def delete(world: World, caller: Caller, command: DeleteMessage) -> OneMessage:
    message = _theirs(world, caller, command.id, is_deletion=True)
    if not message.deleted:
        message = _revise(
            world, message, "message.deleted", text="", options=[], choice=None, deleted=True, in_person=False
        )
        requests.withdraw(world, message.id)
    return OneMessage(message=message)


def replay(world: World, answer: OneMessage) -> OneMessage:
    return OneMessage(message=world.message(answer.message.id))


def _theirs(world: World, caller: Caller, id: int, is_deletion: bool = False) -> Message:
    message = world.history.message(id)
    if message is None:
        raise not_found(f"message {id}")
    if caller.via:
        may = message.via == caller.via and (message.sender == caller.id or bridges.is_by_itself(caller))
    else:
        # Even an admin cannot put words into the hub's own mouth, since a model is given those unquoted.
        may = message.sender == caller.id or (caller.token.role == "admin" and (is_deletion or message.sender != HUB))
    if not may:
        raise Refusal("forbidden", f"Message {id} was written by {message.sender}.", "Ask them, or an admin.")
    return message


def _revise(world: World, message: Message, type: str, **changes: Any) -> Message:
    changes |= {"revision": world.next("revision"), "edited_at": world.now}
    revised = world.publish(message.model_copy(update=changes), type)
    questions.revised(world, message, revised)
    return revised
