"""Which rule answers each operation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from iacp.hub import tokens
from iacp.protocol import operations as ops
from iacp.protocol.commands import Command
from iacp.protocol.records import Record
from iacp.rules import (
    attention,
    authorship,
    gate,
    inbox,
    insights,
    merges,
    notes,
    pauses,
    presence,
    statuses,
    summary,
    tasks,
    turns,
    verdicts,
    wakeups,
)
from iacp.rules.briefing import compose
from iacp.rules.chat import channels, posts, questions, requests, revisions
from iacp.rules.leases import edits
from iacp.rules.leases import operations as leases
from iacp.rules.mail import receipts
from iacp.rules.world import Caller, Later, World

C = TypeVar("C", bound=Command)
A = TypeVar("A", bound=Record)


@dataclass(frozen=True)
class Handler:
    """An answer is kept for retries without its `unkept` fields, and `replay` brings it up to date."""

    rule: Callable[[World, Caller, Any], Record | Later[Record]]
    replay: Callable[[World, Any], Record] | None
    unkept: dict[str, Any] | None
    decides_presence: bool


HANDLERS: dict[str, Handler] = {}


def _handle(
    operation: ops.Operation[..., C, A],
    rule: Callable[[World, Caller, C], A | Later[A]],
    replay: Callable[[World, A], A] | None = None,
    unkept: dict[str, Any] | None = None,
    decides_presence: bool = False,
) -> None:
    HANDLERS[operation.name] = Handler(rule, replay, unkept, decides_presence)


_TEXT = {"message": {"text"}}
_BODY = {"task": {"body"}}
_SECRET = {"secret": True}

_handle(ops.agents_join, presence.join, decides_presence=True)
_handle(ops.agents_set_state, presence.set_state)
_handle(ops.agents_leave, presence.leave, decides_presence=True)
_handle(ops.agents_await_wake, wakeups.check, decides_presence=True)
_handle(ops.agents_list, presence.list_agents)
_handle(ops.agents_statuses, statuses.list_statuses)
_handle(ops.agents_pause, pauses.pause)
_handle(ops.agents_resume, pauses.resume)

_handle(ops.messages_post, posts.post, posts.replay, _TEXT)
_handle(ops.messages_edit, revisions.edit, revisions.replay, _TEXT)
_handle(ops.messages_delete, revisions.delete, revisions.replay, _TEXT)
_handle(ops.messages_ask, questions.ask, questions.replay, {"question": {"text"}, "answer": True})
_handle(ops.messages_claim, requests.claim, requests.replay, _TEXT)
_handle(ops.messages_history, channels.read)
_handle(ops.messages_search, channels.search)
_handle(ops.channels_list, channels.list_channels)
_handle(ops.channels_set, channels.configure)

_handle(ops.briefing_get, compose.brief)
_handle(ops.receipts_confirm, receipts.confirm)
_handle(ops.inbox_list, inbox.list_items)
_handle(ops.inbox_ack, inbox.ack)
_handle(ops.inbox_deliveries, inbox.list_deliveries)
_handle(ops.inbox_gate, gate.gate, receipts.replay_text)
_handle(ops.inbox_counts, inbox.count)
_handle(ops.timeline_get, insights.timeline)
_handle(ops.bottlenecks_get, insights.bottlenecks)
_handle(ops.attention_get, attention.gather)
_handle(ops.summary_get, summary.get)
_handle(ops.hooks_report, turns.report, receipts.replay_text, decides_presence=True)

_handle(ops.leases_acquire, leases.acquire, leases.replay_acquire)
_handle(ops.leases_renew, leases.renew, leases.replay_change)
_handle(ops.leases_release, leases.release, leases.replay_change)
_handle(ops.leases_check, leases.check)
_handle(ops.leases_revoke, verdicts.revoke)
_handle(ops.leases_uphold, verdicts.uphold)
_handle(ops.leases_get, leases.get)
_handle(ops.leases_list, leases.list_leases)
_handle(ops.leases_conflicts, edits.list_conflicts)
_handle(ops.changes_report, authorship.report, decides_presence=True)
_handle(ops.changes_list, authorship.list_changes)
_handle(ops.conflicts_report, merges.report, decides_presence=True)
_handle(ops.conflicts_list, merges.list_conflicts)
_handle(ops.policy_explain, leases.explain)

_handle(ops.tasks_create, tasks.create, tasks.replay_creation, _BODY)
_handle(ops.tasks_claim, tasks.claim, tasks.replay_claim, _BODY)
_handle(ops.tasks_finish, tasks.finish)
_handle(ops.tasks_get, tasks.get)
_handle(ops.tasks_list, tasks.list_tasks)
_handle(ops.notes_set, notes.set_note)
_handle(ops.notes_list, notes.list_notes)

_handle(ops.tokens_create, tokens.create, unkept=_SECRET)
_handle(ops.tokens_list, tokens.list_tokens)
_handle(ops.tokens_revoke, tokens.revoke)
_handle(ops.tokens_invite, tokens.invite, unkept=_SECRET)
_handle(ops.tokens_sign_in, tokens.make_code, unkept=_SECRET)
# Never replayed: the invitation that a retry would present is spent.
_handle(ops.tokens_redeem, tokens.redeem, unkept={"token": True, "agent_token": True})
