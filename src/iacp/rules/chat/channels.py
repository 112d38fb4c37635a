"""Reading and searching what was said, and a channel's settings."""

from iacp.protocol import limits
from iacp.protocol.answers import ChannelNames, Messages, OneChannel
from iacp.protocol.commands import ListChannels, ReadHistory, Search, SetChannel
from iacp.protocol.errors import invalid, not_found
from iacp.protocol.fields import GENERAL, NOTICES
from iacp.rules.addresses import home_channel
from iacp.rules.entries import ChannelEntry
from iacp.rules.mail import receipts
from iacp.rules.pagination import position
from iacp.rules.world import Caller, Found, History, Later, World


def read(world: World, caller: Caller, command: ReadHistory) -> Later[Messages]:
    if sum(each is not None for each in (command.channel, command.thread, command.id)) > 1:
        raise invalid("channel", "give only one of `channel`, `thread` and `id`")
    channel = command.channel or home_channel(world, caller)
    before = position(command.cursor) if command.cursor else None
    seq, newest, revision = world.seq, world.last("message"), world.last("revision")

    def find(history: History) -> Found:
        # Nothing newer than `seq`, so that following the events from there repeats nothing.
        bound = min(before or newest + 1, newest + 1)
        named = command.id if command.thread is None else command.thread
        if named is None:
            return history.in_channel(channel, command.limit, bound)
        if (message := history.message(named)) is None:
            raise not_found(f"message {named}")
        return history.in_thread(message.thread, command.limit, bound) if command.thread else ([message], False)

    def answer(history: History) -> Messages:
        messages, more = find(history)
        return Messages(
            messages=messages[::-1],
            receipt=receipts.issue_as_of(revision, caller, (message.id for message in messages)),
            next=str(messages[-1].id) if more else None,
            seq=seq,
        )

    return Later(answer)


def search(world: World, caller: Caller, command: Search) -> Later[Messages]:
    before = position(command.cursor) if command.cursor else None
    seq = world.seq

    def answer(history: History) -> Messages:
        messages, more = history.search(command.query, command.channel, command.limit, before)
        return Messages(messages=messages, next=str(messages[-1].id) if more else None, seq=seq)

    return Later(answer)


def list_channels(world: World, caller: Caller, command: ListChannels) -> Later[ChannelNames]:
    joined = {GENERAL, *(name for agent in world.state.agents.all() for name in agent.channels)}
    most = limits.LONGEST_PAGE
    return Later(lambda history: ChannelNames(channels=sorted(joined.union(history.channels(most)) - {NOTICES})[:most]))


def configure(world: World, caller: Caller, command: SetChannel) -> OneChannel:
    channel = ChannelEntry(name=command.channel, follow_ups=command.follow_ups)
    if channel != world.state.channels.get(channel.name):
        world.announce("channel.changed", channel)
    return OneChannel(channel=channel)
