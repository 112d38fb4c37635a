"""`client.leases.acquire(...)`: each operation as a method, typed by its command's fields."""

from collections.abc import Callable, Coroutine
from typing import Any, Generic, ParamSpec, Protocol, TypeVar, overload

from iacp.protocol import operations as ops
from iacp.protocol.records import Record

P = ParamSpec("P")
A = TypeVar("A", bound=Record)


class Calling(Protocol):
    def call(self, call: ops.Call[A], /) -> A: ...


class Awaiting(Protocol):
    async def call(self, call: ops.Call[A], /) -> A: ...


C = TypeVar("C", Calling, Awaiting)


class Namespace(Generic[C]):
    def __init__(self, client: C) -> None:
        self.client: C = client


class Method(Generic[P, A]):
    """It gives whatever its client's `call` gives: the answer, or a coroutine for it."""

    def __init__(self, operation: ops.Operation[P, Any, A]) -> None:
        self._operation = operation

    @overload
    def __get__(self, namespace: Namespace[Calling], _: object = None) -> Callable[P, A]: ...

    @overload
    def __get__(self, namespace: Namespace[Awaiting], _: object = None) -> Callable[P, Coroutine[Any, Any, A]]: ...

    def __get__(self, namespace: Namespace[Any], _: object = None) -> Callable[P, Any]:
        def method(*args: P.args, **fields: P.kwargs) -> Any:
            return namespace.client.call(self._operation(*args, **fields))

        method.__doc__ = self._operation.command.__doc__
        return method


class Agents(Namespace[C]):
    join = Method(ops.agents_join)
    set_state = Method(ops.agents_set_state)
    leave = Method(ops.agents_leave)
    await_wake = Method(ops.agents_await_wake)
    list = Method(ops.agents_list)
    statuses = Method(ops.agents_statuses)
    pause = Method(ops.agents_pause)
    resume = Method(ops.agents_resume)


class Messages(Namespace[C]):
    post = Method(ops.messages_post)
    edit = Method(ops.messages_edit)
    delete = Method(ops.messages_delete)
    ask = Method(ops.messages_ask)
    claim = Method(ops.messages_claim)
    history = Method(ops.messages_history)
    search = Method(ops.messages_search)


class Channels(Namespace[C]):
    list = Method(ops.channels_list)
    set = Method(ops.channels_set)


class Briefing(Namespace[C]):
    get = Method(ops.briefing_get)


class Receipts(Namespace[C]):
    confirm = Method(ops.receipts_confirm)


class Inbox(Namespace[C]):
    list = Method(ops.inbox_list)
    ack = Method(ops.inbox_ack)
    deliveries = Method(ops.inbox_deliveries)
    counts = Method(ops.inbox_counts)
    gate = Method(ops.inbox_gate)


class Timeline(Namespace[C]):
    get = Method(ops.timeline_get)


class Bottlenecks(Namespace[C]):
    get = Method(ops.bottlenecks_get)


class Attention(Namespace[C]):
    get = Method(ops.attention_get)


class Summary(Namespace[C]):
    get = Method(ops.summary_get)


class Hooks(Namespace[C]):
    report = Method(ops.hooks_report)


class Changes(Namespace[C]):
    report = Method(ops.changes_report)
    list = Method(ops.changes_list)


class Conflicts(Namespace[C]):
    report = Method(ops.conflicts_report)
    list = Method(ops.conflicts_list)


class Leases(Namespace[C]):
    acquire = Method(ops.leases_acquire)
    renew = Method(ops.leases_renew)
    release = Method(ops.leases_release)
    check = Method(ops.leases_check)
    revoke = Method(ops.leases_revoke)
    uphold = Method(ops.leases_uphold)
    get = Method(ops.leases_get)
    list = Method(ops.leases_list)
    conflicts = Method(ops.leases_conflicts)


class Policy(Namespace[C]):
    explain = Method(ops.policy_explain)


class Tasks(Namespace[C]):
    create = Method(ops.tasks_create)
    claim = Method(ops.tasks_claim)
    finish = Method(ops.tasks_finish)
    get = Method(ops.tasks_get)
    list = Method(ops.tasks_list)


class Notes(Namespace[C]):
    set = Method(ops.notes_set)
    list = Method(ops.notes_list)


class Tokens(Namespace[C]):
    create = Method(ops.tokens_create)
    list = Method(ops.tokens_list)
    revoke = Method(ops.tokens_revoke)
    invite = Method(ops.tokens_invite)
    sign_in = Method(ops.tokens_sign_in)
    redeem = Method(ops.tokens_redeem)


class Operations(Generic[C]):
    def __init__(self, client: C) -> None:
        self.agents: Agents[C] = Agents(client)
        self.messages: Messages[C] = Messages(client)
        self.channels: Channels[C] = Channels(client)
        self.briefing: Briefing[C] = Briefing(client)
        self.receipts: Receipts[C] = Receipts(client)
        self.inbox: Inbox[C] = Inbox(client)
        self.timeline: Timeline[C] = Timeline(client)
        self.bottlenecks: Bottlenecks[C] = Bottlenecks(client)
        self.attention: Attention[C] = Attention(client)
        self.summary: Summary[C] = Summary(client)
        self.hooks: Hooks[C] = Hooks(client)
        self.changes: Changes[C] = Changes(client)
        self.conflicts: Conflicts[C] = Conflicts(client)
        self.leases: Leases[C] = Leases(client)
        self.policy: Policy[C] = Policy(client)
        self.tasks: Tasks[C] = Tasks(client)
        self.notes: Notes[C] = Notes(client)
        self.tokens: Tokens[C] = Tokens(client)
