"""`client.leases.acquire(...)`: each operation as a method, typed by its command's fields."""

from collections.abc import Callable
from typing import Any, Generic, ParamSpec, Protocol, TypeVar

from iacp.protocol import operations as ops
from iacp.protocol.records import Record

P = ParamSpec("P")
A = TypeVar("A", bound=Record)


class Calling(Protocol):
    def call(self, call: ops.Call[A], /) -> A: ...


class Namespace:
    def __init__(self, client: Calling) -> None:
        self.client = client


class Method(Generic[P, A]):
    def __init__(self, operation: ops.Operation[P, Any, A]) -> None:
        self._operation = operation

    def __get__(self, namespace: Namespace, _: object = None) -> Callable[P, A]:
        def method(*args: P.args, **fields: P.kwargs) -> A:
            return namespace.client.call(self._operation(*args, **fields))

        method.__doc__ = self._operation.command.__doc__
        return method


class Agents(Namespace):
    join = Method(ops.agents_join)
    set_state = Method(ops.agents_set_state)
    leave = Method(ops.agents_leave)
    await_wake = Method(ops.agents_await_wake)
    list = Method(ops.agents_list)


class Messages(Namespace):
    post = Method(ops.messages_post)
    claim = Method(ops.messages_claim)
    history = Method(ops.messages_history)
    search = Method(ops.messages_search)


class Channels(Namespace):
    set = Method(ops.channels_set)


class Briefing(Namespace):
    get = Method(ops.briefing_get)


class Receipts(Namespace):
    confirm = Method(ops.receipts_confirm)


class Inbox(Namespace):
    list = Method(ops.inbox_list)
    ack = Method(ops.inbox_ack)
    gate = Method(ops.inbox_gate)


class Hooks(Namespace):
    report = Method(ops.hooks_report)


class Leases(Namespace):
    acquire = Method(ops.leases_acquire)
    renew = Method(ops.leases_renew)
    release = Method(ops.leases_release)
    check = Method(ops.leases_check)
    revoke = Method(ops.leases_revoke)
    list = Method(ops.leases_list)
    conflicts = Method(ops.leases_conflicts)


class Policy(Namespace):
    explain = Method(ops.policy_explain)


class Tasks(Namespace):
    create = Method(ops.tasks_create)
    claim = Method(ops.tasks_claim)
    finish = Method(ops.tasks_finish)
    list = Method(ops.tasks_list)


class Notes(Namespace):
    set = Method(ops.notes_set)
    list = Method(ops.notes_list)


class Tokens(Namespace):
    create = Method(ops.tokens_create)
    list = Method(ops.tokens_list)
    revoke = Method(ops.tokens_revoke)
    invite = Method(ops.tokens_invite)
    redeem = Method(ops.tokens_redeem)


class Operations:
    def __init__(self, client: Calling) -> None:
        self.agents = Agents(client)
        self.messages = Messages(client)
        self.channels = Channels(client)
        self.briefing = Briefing(client)
        self.receipts = Receipts(client)
        self.inbox = Inbox(client)
        self.hooks = Hooks(client)
        self.leases = Leases(client)
        self.policy = Policy(client)
        self.tasks = Tasks(client)
        self.notes = Notes(client)
        self.tokens = Tokens(client)
