"""One responder to a request: offers, claims, choices, and telling a sender that no answer came."""

from collections.abc import Container

from iacp.protocol.answers import Claimed
from iacp.protocol.commands import ClaimMessage
from iacp.protocol.errors import Refusal, invalid, not_found
from iacp.protocol.identity import is_agent, is_person
from iacp.protocol.quoting import quote
from iacp.protocol.records import Message
from iacp.rules import addresses, wording
from iacp.rules.entries import AgentEntry, ItemEntry, LeaseEntry, RequestEntry
from iacp.rules.leases import lifecycle
from iacp.rules.mail import delivery
from iacp.rules.world import Caller, World

MOST_ORPHANS = 100


def answerers(world: World, message: Message) -> list[str]:
    """The agents that take unaddressed requests in its channel."""
    agents = world.state.answerers_in[message.channel]
    return [agent.id for agent in agents if agent.id != message.sender and delivery.has_room(world, agent.id)]


def offer(world: World, message: Message, agents: list[str], muted: Container[str] = ()) -> None:
    have_it = {item.owner for item in world.state.items_about[message.id]}
    for agent in agents:
        if agent not in have_it:
            delivery.deliver(world, message, agent, offer=True, muted=agent in muted)
    world.put(request_for(world, message.id).but(is_offered=True))


def claim(world: World, caller: Caller, command: ClaimMessage) -> Claimed:
    message = world.history.message(command.id)
    if message is None:
        raise not_found(f"message {command.id}")
    if message.intent != "request" or message.deleted:
        raise invalid("id", f"message {message.id} is not a request")
    request = request_for(world, message.id)
    if request.responder and not (request.responder == caller.id and request.claim):
        raise _already_claimed(request)
    if not (request.is_offered or _is_addressee(world, caller, message)):
        raise Refusal("forbidden", f"Request #{message.id} is addressed to someone else.", "Leave it to them.")
    lease = lifecycle.claim(world, caller.id, f"message:{message.id}", command.ttl)
    world.put(request.but(responder=caller.id, claim=lease.id))
    _withdraw_offers(world, message.id, caller.id)
    if not any(item.owner == caller.id for item in world.state.items_about[message.id]):
        delivery.deliver(world, message, caller.id, offer=True)
    return Claimed(message=message, lease=lease)


def replay(world: World, answer: Claimed) -> Claimed:
    return Claimed(message=world.message(answer.message.id), lease=lifecycle.present(world, answer.lease))


def check_free(world: World, caller: Caller, parent: Message, items: list[ItemEntry]) -> None:
    """An agent that was asked something itself may answer that. Any other reply would be barging in."""
    if caller.is_agent and parent.sender != caller.id:
        offers = [] if items else world.state.offers_in[parent.thread]
        for request in (request_for(world, id) for id in {parent.id, *(each.message_id for each in offers)}):
            if request.is_offered and request.claim and request.responder != caller.id:
                raise _already_claimed(request)


def answer(world: World, caller: Caller, reply: Message, parent: Message, items: list[ItemEntry]) -> None:
    """Settle what a reply to `parent` answers: the sender's open `items`, and `parent` if it asks."""
    if reply.choice is not None:
        _choose(world, caller, parent, reply)
    answered = {item.message_id for item in items}
    is_offered = parent.sender != caller.id and request_for(world, parent.id).is_offered
    if reply.choice is not None or (caller.is_agent and is_offered):
        answered.add(parent.id)
    for message_id in sorted(answered):
        request = request_for(world, message_id)
        if request.responder in (None, caller.id) and not _is_left_to_people(world, reply, message_id):
            _end_claim(world, request, "answered")
            answered_by = request.but(responder=caller.id, claim=None, answer=request.answer or reply.id)
            if world.put(answered_by).answer == reply.id:
                world.announce("request.answered", answered_by)
            _withdraw_offers(world, message_id, caller.id)
        world.put((request := request_for(world, message_id)).but(answered_by=[*request.answered_by, caller.id]))
    # Agents that were each asked each answer. Among people, the first answer stands.
    others = (
        each
        for id in answered
        for each in world.state.items_about[id]
        if not (caller.is_agent or is_agent(each.owner) or each.role)
    )
    for item in {each.id: each for each in (*items, *others)}.values():
        if item.id in world.state.items:
            delivery.close(world, item)


def _is_left_to_people(world: World, reply: Message, message_id: int) -> bool:
    """An agent's remark on a question does not answer for the people who were asked."""
    is_a_remark = is_agent(reply.sender) and reply.choice is None
    has_people = any(is_person(each.owner) and not each.role for each in world.state.items_about[message_id])
    return is_a_remark and has_people and bool(world.message(message_id).options)


def check_as_shown(world: World, caller: Caller, question: Message, revision: int) -> None:
    # One that an agent has answered too stays open for the person.
    if not any(item.owner == caller.id for item in world.state.items_about[question.id]):
        _check_unanswered(world, question)
    if question.revision != revision:
        fate = "withdrawn" if question.deleted else f"changed to {quote(question.text)}"
        detail = f"Question #{question.id} has been {fate} since you were shown it, so your answer was not sent."
        step = (
            "Nothing more is needed."
            if question.deleted
            else f"Read it, and answer again (in a terminal, with --revision {question.revision})."
        )
        raise Refusal("changed", detail, step, message=question.model_dump(mode="json"))


def _check_unanswered(world: World, question: Message) -> None:
    if (answer := request_for(world, question.id).answer) is not None:
        first = world.history.message(answer)
        said = f" by {first.sender}: {wording.gist(first.choice or first.text)}" if first else ""
        detail = f"Question #{question.id} has been answered{said}."
        raise Refusal("already_answered", detail, "Nothing more is needed.")


def dismiss(world: World, item: ItemEntry) -> None:
    """Its recipient will not answer. If it had claimed the request, others may."""
    delivery.close(world, item)
    request = request_for(world, item.message_id)
    if item.is_request:
        request = world.put(request.but(declined=[*request.declined, item.owner]))
    if request.claim and request.responder == item.owner:
        _end_claim(world, request, "dismissed")


def withdraw(world: World, message_id: int) -> None:
    """The message has been deleted."""
    request = request_for(world, message_id)
    _end_claim(world, request, "deleted")
    world.put(request.but(claim=None, is_offered=False))
    for item in world.state.items_about[message_id]:
        world.announce("inbox.withdrawn", item.but(status="done"))
        if item.status == "shown" and item.owner in world.state.agents:
            text = f"Request #{message_id} has been deleted. Stop any work on it, and do not answer it."
            delivery.notify(world, item.owner, "withdrawn", text)


def claim_ended(world: World, lease: LeaseEntry, message_id: int) -> None:
    """Unless an answer ended it, the request is open again."""
    request = request_for(world, message_id)
    if request.claim != lease.id:
        return
    world.put(request.but(responder=None, claim=None))
    if request.is_offered:
        message = world.message(message_id)
        unwilling = [*request.declined, *([] if lease.status == "expired" else [lease.holder])]
        offer(world, message, [agent for agent in answerers(world, message) if agent not in unwilling])


def agent_left(world: World, agent: AgentEntry) -> None:
    # The rest stay in its inbox unremarked: passing on thousands at once would stall the hub.
    for item in [each for each in world.state.inbox_of[agent.id] if each.is_request][-MOST_ORPHANS:]:
        _orphan(world, item)


def _orphan(world: World, item: ItemEntry) -> None:
    """The request stays in that inbox, and others may now answer it."""
    is_with_others = any(each.owner in world.state.agents for each in world.state.items_about[item.message_id])
    if not (item.offer and is_with_others):
        report_unanswered(world, item, "left")
    if not is_with_others and request_for(world, item.message_id).responder is None:
        world.put(world.state.items[item.id].but(offer=True))
        message = world.message(item.message_id)
        offer(world, message, answerers(world, message))


def report_unanswered(world: World, item: ItemEntry, what_it_did: str) -> None:
    """Once for each addressee, and once for all the agents that were only offered it."""
    request = request_for(world, item.message_id)
    if item.is_reported or item.sender == item.owner:
        return
    world.put(item.but(is_reported=True))
    if not (item.offer and request.is_reported):
        world.put(request.but(is_reported=True))
        text = f"Your request #{item.message_id} is unanswered: {item.owner} {what_it_did} without replying."
        _tell_the_sender(world, item, f"{text} It stays in that inbox.")


def closed(world: World, item: ItemEntry) -> None:
    """If that was the last open copy of an agent's request, and nobody has answered, nobody will."""
    is_over = is_agent(item.sender) and item.message_id not in world.state.items_about and world.actor != item.sender
    if is_over and not item.is_reported and request_for(world, item.message_id).answer is None:
        _tell_the_sender(world, item, f"Your request #{item.message_id} was closed by {world.actor} with no answer.")


def _tell_the_sender(world: World, item: ItemEntry, text: str) -> None:
    step = " Go on without it, or ask someone else. It is no approval." if is_agent(item.sender) else ""
    delivery.notify(world, addresses.heir_of(world, item.sender), "unanswered", text + step, about=item.message_id)


def request_for(world: World, message_id: int) -> RequestEntry:
    return world.find(RequestEntry, message_id) or RequestEntry(message_id=message_id)


def _is_addressee(world: World, caller: Caller, message: Message) -> bool:
    agent = world.state.agents.get(caller.id)
    names = {caller.id, agent.role if agent else None}
    return bool(names & set(message.to)) or any(item.owner == caller.id for item in world.state.items_about[message.id])


def _choose(world: World, caller: Caller, question: Message, reply: Message) -> None:
    if reply.choice not in question.options:
        options = ", ".join(map(quote, question.options)) or "none"
        raise invalid("choice", f"it is not an option of #{question.id}, which has {options}")
    # A question to nobody in particular is a question to every person.
    if not (_is_addressee(world, caller, question) or not (question.to or caller.is_agent)):
        raise Refusal("forbidden", f"Question #{question.id} was put to someone else.", "Reply without a choice.")
    _check_unanswered(world, question)
    world.put(request_for(world, question.id).but(choice=reply.choice, answer=reply.id))
    for item in world.state.items_about[question.id]:
        if item.owner != caller.id:
            delivery.close(world, item)


def _withdraw_offers(world: World, message_id: int, responder: str) -> None:
    for item in world.state.items_about[message_id]:
        if item.offer and item.owner != responder:
            world.announce("inbox.withdrawn", item.but(status="done"))


def _end_claim(world: World, request: RequestEntry, note: str) -> None:
    if request.claim:
        lifecycle.end(world, world.state.leases[request.claim], "released", note)


def _already_claimed(request: RequestEntry) -> Refusal:
    verb = "is answering" if request.claim else "has answered"
    detail = f"{request.responder} {verb} request #{request.message_id}."
    return Refusal("already_claimed", detail, "Do not answer it.", responder=request.responder)
