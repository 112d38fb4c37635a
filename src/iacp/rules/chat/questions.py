"""An agent's question to people. It is blocked from the asking until it is handed the answer."""

from iacp.protocol.answers import Asked
from iacp.protocol.commands import Ask, Post
from iacp.protocol.errors import invalid, not_found
from iacp.protocol.records import Message
from iacp.rules import addresses, presence
from iacp.rules.chat import posts, requests
from iacp.rules.mail import delivery
from iacp.rules.world import Caller, World

LONGEST_DETAIL = 250


def ask(world: World, caller: Caller, command: Ask) -> Asked:
    if command.id is None:
        to = command.to or [caller.token.person]
        if agents := [name for name in to if addresses.is_for_an_agent(addresses.resolve(world, name))]:
            raise invalid("to", f"{agents[0]} is not a person; send an agent a request instead")
        post = Post(text=command.text, to=to, options=command.options, channel=command.channel, intent="request")
        return collect(world, posts.post(world, caller, post).message.id)
    question = world.history.message(command.id)
    if question is None or (question.sender, question.intent) != (caller.id, "request"):
        raise not_found(f"question {command.id} of yours")
    return collect(world, question.id)


def replay(world: World, answer: Asked) -> Asked:
    return collect(world, answer.question.id)


def revised(world: World, before: Message, now: Message) -> None:
    """Its asker's state quotes a question, and must follow it."""
    agent = world.state.agents.get(now.sender)
    if agent and agent.state == "blocked" and agent.detail == before.text[:LONGEST_DETAIL]:
        if now.deleted:
            presence.become(world, agent, "working")
        else:
            presence.become(world, agent, "blocked", now.text[:LONGEST_DETAIL], asking=now.id)


def collect(world: World, id: int) -> Asked:
    """Asking again by `id` gives the same answer, so it may count as shown at once."""
    question, answer_id = world.message(id), requests.request_for(world, id).answer
    agent, detail = world.state.agents.get(question.sender), question.text[:LONGEST_DETAIL]
    if answer_id is None and id in world.state.items_about:
        if agent:
            presence.become(world, agent, "blocked", detail, asking=id)
        return Asked(status="waiting", question=question)
    if agent and agent.state == "blocked":
        presence.become(world, agent, "working")
    if answer_id is None:
        for notice in world.state.unread_of[question.sender]:
            if (notice.notice, notice.about) == ("unanswered", id):
                delivery.close(world, notice)
        return Asked(status="dismissed", question=question)
    world.shown.append((question.sender, answer_id))
    # The answer leaves the asker's inbox, and the question those of the others who were asked.
    own = [item for item in world.state.items_about[answer_id] if item.owner == question.sender]
    for item in (*own, *world.state.items_about[id]):
        delivery.close(world, item)
    return Asked(status="answered", question=question, answer=world.message(answer_id))
