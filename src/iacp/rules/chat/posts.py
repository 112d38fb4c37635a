"""Posting a message, and refusing a reply that was written without knowing its thread."""

from iacp.protocol.answers import Posted
from iacp.protocol.commands import Post
from iacp.protocol.errors import Refusal, invalid, not_found
from iacp.protocol.fields import NOTICES
from iacp.protocol.identity import is_agent
from iacp.protocol.records import Message
from iacp.rules import addresses, bridges
from iacp.rules.chat import exchanges, requests
from iacp.rules.chat.audience import Audience, audience_of
from iacp.rules.entries import ExternalEntry
from iacp.rules.mail import delivery, receipts
from iacp.rules.world import Caller, World

MISSED_AT_ONCE = 100


def post(world: World, caller: Caller, command: Post) -> Posted:
    _check_form(command)
    bridges.check_has_author(caller)
    external = f"{caller.via or caller.id}\n{command.external_id}" if command.external_id else None
    if (
        external
        and (entry := world.find(ExternalEntry, external))
        and (first := world.history.message(entry.message_id))
    ):
        return Posted(message=first)
    parent = _parent(world, command)
    if parent and caller.is_agent:
        _check_informed(world, caller, parent.thread)
    if parent and command.revision is not None:
        requests.check_as_shown(world, caller, parent, command.revision)
    audience = audience_of(world, caller, command, parent)
    if parent:
        requests.check_free(world, caller, parent, audience.answered)
    id = world.next("message")
    message = Message(
        id=id,
        at=world.now,
        sender=caller.id,
        channel=parent.channel if parent else command.channel or addresses.home_channel(world, caller),
        thread=parent.thread if parent else id,
        reply_to=command.reply_to,
        to=[each.name for each in audience.addressees.values()],
        intent=audience.intent,
        text=command.text or command.choice or "",
        options=command.options,
        choice=command.choice,
        via=caller.via,
        external_id=command.external_id,
        in_person=caller.is_in_person(command.in_person),
    )
    if external:
        world.put(ExternalEntry(name=external, message_id=id))
    if parent and not command.interim:
        requests.answer(world, caller, message, parent, audience.answered)
    _deliver(world, world.publish(message), audience, command)
    return Posted(message=message, warnings=audience.warnings)


def replay(world: World, answer: Posted) -> Posted:
    return answer.model_copy(update={"message": world.message(answer.message.id)})


def _check_form(command: Post) -> None:
    if not (command.text.strip() or command.choice):
        raise invalid("text", "it is empty")
    if command.options and command.intent == "inform":
        raise invalid("options", "only a request has options")
    if len(set(command.options)) < len(command.options):
        raise invalid("options", "two are the same")
    if command.choice is not None and command.reply_to is None:
        raise invalid("choice", "it needs `reply_to`, the question's id")
    if command.revision is not None and (command.interim or command.reply_to is None):
        raise invalid("revision", "it is for a reply that decides a question")
    if command.interim and (command.choice is not None or command.reply_to is None):
        raise invalid("interim", "it is for a reply that makes no choice")
    if command.channel == NOTICES:
        raise invalid("channel", f"only the hub writes in `{NOTICES}`")


def _parent(world: World, command: Post) -> Message | None:
    if command.reply_to is None:
        return None
    parent = world.history.message(command.reply_to)
    if parent is None:
        raise not_found(f"message {command.reply_to}", "Check `reply_to`.")
    if parent.channel == NOTICES:
        raise invalid("reply_to", "that is a notice from the hub, and takes no reply")
    if command.channel not in (None, parent.channel):
        raise invalid("channel", f"a reply stays in its thread's channel, {parent.channel}")
    return parent


def _check_informed(world: World, caller: Caller, thread: int) -> None:
    missed, _ = world.history.unseen_in_thread(caller.id, thread, MISSED_AT_ONCE)
    if missed:
        raise Refusal(
            "stale_context",
            f"Thread #{thread} holds messages that you have not been shown, so your reply was not posted.",
            "Read `missed`. If your reply is still needed, revise it and post it again with this `receipt`.",
            missed=[message.model_dump(mode="json") for message in missed],
            receipt=receipts.issue(world, caller, (message.id for message in missed)),
        )


def _deliver(world: World, message: Message, audience: Audience, command: Post) -> None:
    addressees = audience.addressees.values()
    gone = [each for each in addressees if addresses.is_gone(world, each)]
    is_offered = message.intent == "request" and len(gone) == len(addressees)
    offered_to = requests.answerers(world, message) if is_offered else []
    muted = exchanges.count(world, message, list(dict.fromkeys([*audience.addressees, *offered_to])))
    # An agent's "still looking" is no answer, but any word from a person may be.
    answered = [] if command.interim and is_agent(message.sender) else audience.answered
    asked = {addresses.heir_of(world, item.sender): item.message_id for item in answered}
    item = delivery.item_for(world, message).but(offer=is_offered, is_broadcast=command.everyone)
    if audience.is_follow_up:
        # It may be a mere "thanks", so the agent is asked once and then believed.
        item = item.but(holds_left=1)
    for each in (each for each in addressees if bridges.keeps(world, each.inbox, message)):
        theirs = item.but(is_awaited=True, about=asked[each.inbox], on_behalf_of=None) if each.inbox in asked else item
        delivery.deliver_copy(world, theirs, each.inbox, role=each.role, muted=each.inbox in muted)
    for each in gone:
        state = "has no holder" if each.role else "has left"
        audience.warnings.append(f"{each.name} {state}. The message is kept in its inbox.")
    for each in addressees if message.intent == "request" else ():
        agent = world.state.agents.get(each.inbox)
        person = delivery.person_behind(world, message.sender)
        if agent and agent.checkout and agent.state == "idle" and not agent.may_be_woken_by(person):
            audience.warnings.append(f"{agent.id} is idle and you cannot wake it. It will see this at its next turn.")
    if command.everyone and not addressees:
        audience.warnings.append(f"No agent is in {message.channel}. Those that come will see it as chat.")
    if muted:
        audience.warnings.append("Agents have said enough here without a person: this wakes and holds nobody.")
    if is_offered:
        requests.offer(world, message, offered_to, muted)
    if is_for_anyone := message.options and not addressees and is_agent(message.sender):
        # Any person may answer it, and one must be known to have it.
        person = delivery.person_behind(world, message.sender)
        if delivery.has_room(world, person):
            delivery.deliver(world, message, person)
    if is_offered and not (offered_to or gone or is_for_anyone):
        audience.warnings.append(
            f"No agent takes unaddressed requests in {message.channel}. Agents there will see it as chat; "
            "address one to get an answer."
        )
