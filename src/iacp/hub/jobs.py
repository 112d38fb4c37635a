"""What one call does in the queue: permission, presence, the idempotency key, and then its rule."""

import hashlib
from collections.abc import Callable
from typing import Any

from iacp.hub import tokens
from iacp.hub.handlers import HANDLERS
from iacp.protocol.commands import FinishTask, Post
from iacp.protocol.errors import Refusal
from iacp.protocol.operations import Call, Operation, receipts_confirm
from iacp.protocol.records import Record
from iacp.rules import bridges, presence
from iacp.rules.world import Caller, Later, World
from iacp.store.transaction import Transaction

KEYS_LAST = 24 * 3600


Step = Callable[[World, Transaction], Any]


class Job:
    """Its steps run in turn until one is refused, which undoes that step alone. The last gives the answer.

    A job that only `reads` is still answered when the store cannot be written.
    """

    def __init__(self, actor: str, *steps: Step, reads: bool = False, key: str | None = None) -> None:
        self.actor = actor
        self.steps = steps
        self.reads = reads
        self.key = key


def check_permitted(caller: Caller, operation: Operation[..., Any, Any]) -> None:
    if caller.token.role not in operation.roles:
        raise Refusal(
            "forbidden",
            f"A token with the role `{caller.token.role}` may not call {operation.name}.",
            f"Use a token with the role {' or '.join(sorted(operation.roles))}.",
        )


def for_call(caller: Caller, call: Call[Any], key: str | None = None, arrives: bool = True) -> Job:
    operation = call.operation
    check_permitted(caller, operation)
    handler = HANDLERS[operation.name]

    def run(world: World, store: Transaction) -> Record | Later[Record]:
        _admit(world, caller, arrives=arrives and not handler.decides_presence)
        if key is None or operation.reads:
            return handler.rule(world, caller, call.command)
        now = world.now.timestamp()
        fingerprint = _fingerprint(call)
        if kept := store.replay(caller.id, key):
            if kept[0] != fingerprint:
                raise Refusal("key_reused", "That Idempotency-Key came with another request.", "Use a new key.")
            answer: Record = operation.answer.model_validate_json(kept[1])
            return handler.replay(world, answer) if handler.replay else answer
        result = handler.rule(world, caller, call.command)
        assert isinstance(result, Record), "only operations that read are answered later"
        store.put_replay(caller.id, key, fingerprint, result.model_dump_json(exclude=handler.unkept), now + KEYS_LAST)
        return result

    if isinstance(call.command, Post | FinishTask) and call.command.receipt:
        # What was shown stays shown even if the command is then refused, so that a retry makes progress.
        confirming = for_call(caller, receipts_confirm(receipt=call.command.receipt))
        return Job(caller.id, *confirming.steps, run, key=key)
    return Job(caller.id, run, reads=operation.reads, key=key)


def for_presence(caller: Caller) -> Job:
    """An open stream shows that its agent is there, and lasts only as long as its token."""
    return Job(caller.id, lambda world, _: _admit(world, caller, arrives=True), reads=True)


def for_rule(caller: Caller, rule: Callable[[World], Any]) -> Job:
    """What is no operation: a webhook, or a further step of a call that waits."""

    def run(world: World, _: Transaction) -> Any:
        _admit(world, caller, arrives=False)
        return rule(world)

    return Job(caller.id, run)


def _admit(world: World, caller: Caller, arrives: bool) -> None:
    tokens.note_use(world, caller)
    if caller.is_agent and arrives:
        presence.arrive(world, caller)
    elif caller.via:
        bridges.admit(world, caller)


def _fingerprint(call: Call[Any]) -> str:
    body = call.command.model_dump_json(exclude_defaults=True)
    return hashlib.sha256(f"{call.operation.name} {body}".encode()).hexdigest()[:32]
