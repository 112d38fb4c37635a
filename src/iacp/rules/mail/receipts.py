"""Proof that text arrived. Reading changes nothing; confirming a receipt is what marks it as shown.

A receipt holds all that it stands for, so it needs no storage. It is not signed: whoever forges one
only hides their own mail from themselves.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable
from typing import Annotated, TypeVar

from pydantic import Field

from iacp.protocol import limits
from iacp.protocol.answers import Briefing, Done
from iacp.protocol.commands import Confirm
from iacp.protocol.errors import Refusal
from iacp.protocol.records import Record
from iacp.rules.entries import Marks
from iacp.rules.mail import delivery
from iacp.rules.world import Caller, World

B = TypeVar("B", bound=Briefing)


class _Receipt(Record):
    reader: str
    messages: Annotated[list[Annotated[int, Field(ge=1)]], Field(max_length=2 * limits.LONGEST_PAGE)] = []
    marks: Marks | None = None
    revision: int = 0


def issue(world: World, caller: Caller, messages: Iterable[int], marks: Marks | None = None) -> str | None:
    return issue_as_of(world.last("revision"), caller, messages, marks)


def issue_as_of(revision: int, caller: Caller, messages: Iterable[int], marks: Marks | None = None) -> str | None:
    receipt = _Receipt(reader=_reader(caller), messages=sorted(set(messages)), marks=marks, revision=revision)
    if not (receipt.messages or marks):
        return None
    return urlsafe_b64encode(receipt.model_dump_json(exclude_defaults=True).encode()).decode()


def replay_text(world: World, answer: B) -> B:
    """A kept answer must not bring back what has since been edited or deleted."""
    if answer.receipt is None or _unchanged(world, receipt := _decode(answer.receipt)) == receipt.messages:
        return answer
    return answer.model_copy(update={"text": "[IACP] Your mail has changed. Look at your inbox.", "receipt": None})


def confirm(world: World, caller: Caller, command: Confirm) -> Done:
    receipt = _read(world, caller, command.receipt)
    for message_id in _unchanged(world, receipt):
        if caller.is_agent:
            world.shown.append((caller.id, message_id))
        for item in world.state.items_about[message_id]:
            if item.owner != caller.id or item.status != "unread":
                continue
            if item.is_request:
                world.announce("inbox.shown", item.but(status="shown"))
            else:
                delivery.close(world, item)
    agent = world.state.agents.get(caller.id)
    if agent and receipt.marks and _is_newer(receipt.marks, agent.marks):
        world.put(agent.but(marks=receipt.marks))
    return Done()


def _unchanged(world: World, receipt: _Receipt) -> list[int]:
    if receipt.revision >= world.last("revision"):
        return receipt.messages
    messages = filter(None, map(world.history.message, receipt.messages))
    return [message.id for message in messages if message.revision <= receipt.revision]


def _decode(text: str) -> _Receipt:
    return _Receipt.model_validate_json(urlsafe_b64decode(text))


def _reader(caller: Caller) -> str:
    return f"{caller.token.workspace}/{caller.id}"


def _read(world: World, caller: Caller, text: str) -> _Receipt:
    next_step = "Send the `receipt` of an earlier answer to this caller, unchanged."
    try:
        receipt = _decode(text)
    except ValueError:
        raise Refusal("bad_receipt", "That is not a receipt.", next_step) from None
    newest = max([*receipt.messages, receipt.marks.chat or 0 if receipt.marks else 0])
    if receipt.reader != _reader(caller) or newest > world.last("message"):
        raise Refusal("bad_receipt", "That receipt was not given to this caller.", next_step)
    return receipt


def _is_newer(marks: Marks, current: Marks) -> bool:
    """A receipt from before a compaction, or one confirmed out of order, must not move the marks."""
    return marks.epoch == current.epoch and (marks.seq or 0) >= (current.seq or 0)
