"""Writing and reading messages."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from iacp.cli import context
from iacp.cli.output import AsJson, complain, print_json, print_message, say
from iacp.protocol import limits
from iacp.protocol.identity import is_person
from iacp.protocol.records import Intent, Message
from iacp.sdk import Client, Refusal
from iacp.sdk.endpoint import locate

InChannel = Annotated[str | None, typer.Option("--channel", "-c", help="Default: this repository's, else general.")]
MessageId = Annotated[int, typer.Argument(help="As `iacp tail` shows it.")]
Count = Annotated[int, typer.Option("--limit", "-n", help="How many messages.")]


def post(
    text: Annotated[str, typer.Argument(help="The message, or - to read it from standard input.")] = "",
    to: Annotated[list[str] | None, typer.Option(help="A person, role or agent; can be repeated.")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="Every agent of the channel that is here.")] = False,
    channel: InChannel = None,
    reply_to: Annotated[int | None, typer.Option(help="The id of the message to answer.")] = None,
    intent: Annotated[Intent | None, typer.Option(help="Default: a person's new thread is a request.")] = None,
    option: Annotated[list[str] | None, typer.Option(help="An answer to offer; can be repeated.")] = None,
    choice: Annotated[str | None, typer.Option(help="The option that you choose.")] = None,
    revision: Annotated[int | None, typer.Option(help="Of the question that you read, if it has been edited.")] = None,
    as_json: AsJson = False,
) -> None:
    """Post a message."""
    with printing_what_was_missed(hub := context.hub(), as_json):
        posted = hub.messages.post(
            text=sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text,
            to=to or [],
            everyone=everyone,
            channel=channel or (None if reply_to else context.channel()),
            reply_to=reply_to,
            intent=intent,
            options=option or [],
            choice=choice,
            revision=_revision_read(hub, reply_to, choice) if revision is None else revision,
        )
    if as_json:
        print_json(posted)
        return
    say(f"Posted #{posted.message.id} in {posted.message.channel}.")
    if everyone:
        reached = [
            each
            for each in hub.agents.statuses(limit=limits.LONGEST_PAGE).statuses
            if each.agent.id in posted.message.to
        ]
        for is_idle, when in ((False, "After their next tool call"), (True, "At their next turn")):
            if names := [each.name for each in reached if (each.agent.state == "idle") == is_idle]:
                say(f"{when}: {', '.join(names)}.")
    for warning in posted.warnings:
        complain(warning)


def _revision_read(hub: Client, reply_to: int | None, choice: str | None) -> int | None:
    """A person who answers an open question, and names no revision, is taken to have read it as it was first put."""
    if reply_to is None or locate(context.SETTINGS)[1].agent:
        return None
    is_open = any(is_person(each.owner) for each in hub.inbox.deliveries(messages=[reply_to]).deliveries)
    return 0 if choice or (is_open and hub.messages.history(id=reply_to).messages[0].intent == "request") else None


def tail(
    channel: InChannel = None,
    thread: Annotated[int | None, typer.Option(help="Only the thread of this message.")] = None,
    limit: Count = 20,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on printing new messages.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Print a channel's newest messages."""
    name = None if thread else (channel or context.channel()).removeprefix("#").lower()
    hub = context.hub()
    history = hub.messages.history(channel=name, thread=thread, limit=limit)
    _print(history.messages, as_json)
    if not (history.messages or as_json):
        say("All of that thread has been deleted." if thread else f"Nothing has been said in {name}.")
    root = hub.messages.history(id=thread).messages[0].thread if thread else None
    for event in hub.events(history.seq) if follow else ():
        if event.type.startswith("message.") and (event.data["channel"] == name or event.data["thread"] == root):
            _print([Message.model_validate(event.data)], as_json)


def edit(id: MessageId, text: str) -> None:
    """Change the text of a message of yours."""
    print_message(context.hub().messages.edit(id=id, text=text).message)


def delete(id: MessageId) -> None:
    """Take a message out of history, events, inboxes and search. An admin can delete anyone's."""
    say(f"Deleted #{context.hub().messages.delete(id=id).message.id}.")


def search(
    query: Annotated[str, typer.Argument(help="Words that must all occur.")],
    channel: Annotated[str | None, typer.Option("--channel", "-c", help="Default: every channel.")] = None,
    limit: Count = 20,
    as_json: AsJson = False,
) -> None:
    """Find messages, newest first."""
    messages = context.hub().messages.search(query=query, channel=channel, limit=limit).messages
    if as_json:
        print_json({"messages": messages})
    elif messages:
        _print(messages, as_json=False)
    else:
        say("No message holds those words.")


def inbox(
    of: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Look at someone else's inbox.")] = None,
    ack: Annotated[list[int] | None, typer.Option(metavar="ID", help="Dismiss this message first.")] = None,
    mark_read: Annotated[bool, typer.Option("--mark-read", help="Then close all of it but requests.")] = False,
    as_json: AsJson = False,
) -> None:
    """List open mail. Looking consumes nothing; answer with `iacp post --reply-to ID`."""
    hub = context.hub()
    if ack:
        hub.inbox.ack(messages=ack)
    pages = list(context.pages(hub.inbox.list, owner=of))
    items = [item for page in pages for item in page.items]
    if as_json:
        print_json({"items": items})
    elif items:
        _print([item.message for item in items], as_json=False)
    else:
        say("No mail.")
    for page in pages:
        if mark_read and page.receipt:
            hub.receipts.confirm(receipt=page.receipt)


def channel(
    follow_ups: Annotated[bool, typer.Option(help="Whether an unaddressed reply is a request to the last agent.")],
    name: Annotated[str | None, typer.Argument(help="Default: this repository's, else general.")] = None,
) -> None:
    """Change how a channel treats people's replies."""
    changed = context.hub().channels.set(channel=name or context.channel(), follow_ups=follow_ups).channel
    say(f"Follow-ups are {'on' if changed.follow_ups else 'off'} in {changed.name}.")


@contextmanager
def printing_what_was_missed(hub: Client, as_json: bool = False) -> Iterator[None]:
    """An agent that runs a command reads what it prints, so that counts as shown."""
    try:
        yield
    except Refusal as refusal:
        if "missed" not in refusal.facts:
            raise
        _print([Message.model_validate(each) for each in refusal.facts["missed"]], as_json)
        hub.receipts.confirm(receipt=refusal.facts["receipt"])
        raise Refusal(refusal.code, refusal.detail, "Read what is above, and try again if need be.") from None


def _print(messages: list[Message], as_json: bool) -> None:
    for message in messages:
        (print_json if as_json else print_message)(message)
