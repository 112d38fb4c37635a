"""Those who speak through a bridge: people, who become members by doing so, and bots, who only add to history."""

from iacp.protocol.commands import Post
from iacp.protocol.errors import Refusal, invalid
from iacp.protocol.identity import is_agent
from iacp.protocol.records import Message
from iacp.rules.entries import AgentEntry, PersonEntry
from iacp.rules.world import Caller, World


def admit(world: World, caller: Caller) -> None:
    name = caller.id
    if is_by_itself(caller) or name in world.state.people:
        return
    if name in world.state.roles or (is_agent(name) and world.find(AgentEntry, name)):
        raise Refusal("name_taken", f"{name} is an agent or a role here.", "Act under another name.")
    if not is_agent(name):
        world.put(PersonEntry(name=name, via=caller.via))


def is_by_itself(caller: Caller) -> bool:
    return caller.id == f"bridge/{caller.via}"


def is_a_bots(message: Message) -> bool:
    return message.via is not None and is_agent(message.sender)


def check_has_author(caller: Caller) -> None:
    if is_by_itself(caller):
        raise Refusal("bad_identity", "A bridge posts only for someone.", "Send IACP-As: NAME.")


def check_is_only_history(command: Post) -> None:
    if command.to or command.everyone or command.options or command.choice or command.intent == "request":
        raise invalid("IACP-As", "a bot's message is only history: it addresses, asks and answers nobody")


def keeps(world: World, inbox: str, message: Message) -> bool:
    """Someone with no token reads their mail where the bridge puts it, and could never empty this inbox."""
    person = world.state.people.get(inbox)
    return message.intent == "request" or not (person and person.via)
