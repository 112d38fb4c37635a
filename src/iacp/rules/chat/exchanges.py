"""The limit on agents talking among themselves, so that two of them cannot thank each other for ever."""

from datetime import timedelta

from iacp.protocol import limits
from iacp.protocol.identity import is_agent
from iacp.protocol.records import Message
from iacp.rules import wording
from iacp.rules.entries import ExchangeEntry
from iacp.rules.mail import delivery
from iacp.rules.world import World

LONGEST_EXCHANGE = 12
PAUSE = timedelta(hours=1)


def count(world: World, message: Message, inboxes: list[str]) -> set[str]:
    """Take note of a message, and return the inboxes in which it must neither wake nor hold."""
    agents = [inbox for inbox in inboxes if is_agent(inbox) and inbox != message.sender]
    if not is_agent(message.sender):
        _interrupt(world, message, agents)
        return set()
    muted: set[str] = set()
    exhausted: set[str] = set()
    fresh = ExchangeEntry(name="", channel=message.channel, agents=[], ends_at=world.now + PAUSE)
    # With a crowd it is one exchange, or a single message would write a thousand.
    is_a_crowd = len(agents) > limits.RECIPIENTS
    exchanges = (
        {_pair(message.sender, "everyone"): agents}
        if is_a_crowd
        else {_pair(message.sender, each): [each] for each in agents}
    )
    for name, recipients in {**exchanges, _thread(message.thread): agents}.items() if agents else ():
        old = world.state.exchanges.get(name) or fresh
        length, members = old.count + 1, sorted({*old.agents, message.sender, *recipients})
        if length > LONGEST_EXCHANGE:
            muted.update(recipients)
        elif length == LONGEST_EXCHANGE:
            exhausted.update(recipients)
        # One that is over its limit keeps its channel and its end.
        world.put((old if length > LONGEST_EXCHANGE else fresh).but(name=name, count=length, agents=members))
    if exhausted - muted:
        names = wording.some([message.sender, *sorted(exhausted)])
        text = (
            f"{names} have exchanged {LONGEST_EXCHANGE} messages with no person between. Their mail to each "
            "other will not wake or hold them until a person writes, or for an hour."
        )
        delivery.say(world, message.channel, text, to=[])
    return muted


def end(world: World, exchange: ExchangeEntry) -> None:
    world.put(exchange.but(ends_at=None))
    for agent in exchange.agents:
        for item in world.state.inbox_of[agent]:
            if item.muted and not _is_exhausted(world, _thread(item.thread), _pair(item.sender, agent)):
                world.announce("inbox.unmuted", item.but(muted=False))


def _interrupt(world: World, message: Message, agents: list[str]) -> None:
    """A person ends the exchanges in the channel where they write, and those of the agents they address."""
    for key in (message.channel, *agents):
        for exchange in world.state.exchanges_around[key]:
            end(world, exchange)


def _is_exhausted(world: World, *names: str) -> bool:
    exchanges = map(world.state.exchanges.get, names)
    return any(exchange and exchange.count >= LONGEST_EXCHANGE for exchange in exchanges)


def _thread(thread: int) -> str:
    return f"thread {thread}"


def _pair(*agents: str) -> str:
    return " ".join(sorted(agents))
