"""The table of operations. The routes, the OpenAPI document, permissions and the SDK all come from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar, cast

from pydantic import ValidationError

from iacp.protocol import answers, commands
from iacp.protocol.commands import Command
from iacp.protocol.errors import refusal_for
from iacp.protocol.records import Record

P = ParamSpec("P")
C = TypeVar("C", bound=Command)
A = TypeVar("A", bound=Record)

ADMINS = frozenset({"admin"})
AGENTS = frozenset({"agent"})
PEOPLE = ADMINS | {"person"}
MEMBERS = PEOPLE | AGENTS
WRITERS = MEMBERS | {"bridge"}
READERS = WRITERS | {"viewer"}
INVITED = frozenset({"invite"})

OPERATIONS: dict[str, "Operation[..., Any, Any]"] = {}


class Operation(Generic[P, C, A]):
    """One `POST /v1/<name>`. Calling it with the command's fields makes a `Call`."""

    def __init__(
        self, name: str, command: Callable[P, C], answer: type[A], roles: frozenset[str], reads: bool = False
    ) -> None:
        self.name = name
        self.command = cast(type[C], command)
        self.answer = answer
        self.roles = roles
        self.reads = reads
        OPERATIONS[name] = self

    def __call__(self, *args: P.args, **fields: P.kwargs) -> "Call[A]":
        try:
            return Call(self, self.command(*args, **fields))
        except ValidationError as error:
            raise refusal_for(error) from None

    def parse(self, body: bytes | str) -> "Call[A]":
        try:
            return Call(self, self.command.model_validate_json(body or "{}"))
        except ValidationError as error:
            raise refusal_for(error) from None


@dataclass(frozen=True, slots=True)
class Call(Generic[A]):
    operation: Operation[..., Any, A]
    command: Command

    @property
    def waits(self) -> bool:
        return bool(vars(self.command).get("wait"))


agents_join = Operation("agents.join", commands.Join, answers.OneAgent, AGENTS)
agents_set_state = Operation("agents.set_state", commands.SetState, answers.OneAgent, AGENTS)
agents_leave = Operation("agents.leave", commands.Leave, answers.Done, AGENTS)
agents_await_wake = Operation("agents.await_wake", commands.AwaitWake, answers.Alarm, AGENTS)
agents_list = Operation("agents.list", commands.ListAgents, answers.Agents, READERS, reads=True)
agents_statuses = Operation("agents.statuses", commands.ListStatuses, answers.Statuses, READERS, reads=True)
agents_pause = Operation("agents.pause", commands.PauseAgents, answers.Paused, PEOPLE)
agents_resume = Operation("agents.resume", commands.ResumeAgents, answers.Paused, PEOPLE)

messages_post = Operation("messages.post", commands.Post, answers.Posted, WRITERS)
messages_edit = Operation("messages.edit", commands.EditMessage, answers.OneMessage, WRITERS)
messages_delete = Operation("messages.delete", commands.DeleteMessage, answers.OneMessage, WRITERS)
messages_ask = Operation("messages.ask", commands.Ask, answers.Asked, AGENTS)
messages_claim = Operation("messages.claim", commands.ClaimMessage, answers.Claimed, MEMBERS)
messages_history = Operation("messages.history", commands.ReadHistory, answers.Messages, READERS, reads=True)
messages_search = Operation("messages.search", commands.Search, answers.Messages, READERS, reads=True)
channels_list = Operation("channels.list", commands.ListChannels, answers.ChannelNames, READERS, reads=True)
channels_set = Operation("channels.set", commands.SetChannel, answers.OneChannel, PEOPLE)

briefing_get = Operation("briefing.get", commands.GetBriefing, answers.Briefing, AGENTS, reads=True)
receipts_confirm = Operation("receipts.confirm", commands.Confirm, answers.Done, WRITERS)

inbox_list = Operation("inbox.list", commands.ListInbox, answers.Inbox, READERS, reads=True)
inbox_ack = Operation("inbox.ack", commands.Ack, answers.Done, WRITERS)
inbox_deliveries = Operation("inbox.deliveries", commands.ListDeliveries, answers.Deliveries, READERS, reads=True)
inbox_gate = Operation("inbox.gate", commands.Gate, answers.Verdict, AGENTS)
inbox_counts = Operation("inbox.counts", commands.CountMail, answers.MailCounts, READERS, reads=True)

timeline_get = Operation("timeline.get", commands.GetTimeline, answers.Timeline, READERS, reads=True)
bottlenecks_get = Operation("bottlenecks.get", commands.GetBottlenecks, answers.Bottlenecks, READERS, reads=True)
attention_get = Operation("attention.get", commands.GetAttention, answers.Attention, READERS, reads=True)
summary_get = Operation("summary.get", commands.GetSummary, answers.Summary, READERS, reads=True)

hooks_report = Operation("hooks.report", commands.Report, answers.Guidance, AGENTS)
changes_report = Operation("changes.report", commands.ReportChanges, answers.Absent, AGENTS)
changes_list = Operation("changes.list", commands.ListChanges, answers.Changes, READERS, reads=True)
conflicts_report = Operation("conflicts.report", commands.ReportConflicts, answers.Done, MEMBERS)
conflicts_list = Operation("conflicts.list", commands.ListWorkConflicts, answers.WorkConflicts, READERS, reads=True)

leases_acquire = Operation("leases.acquire", commands.Acquire, answers.Acquired, MEMBERS)
leases_renew = Operation("leases.renew", commands.Renew, answers.OneLease, MEMBERS)
leases_release = Operation("leases.release", commands.Release, answers.OneLease, MEMBERS)
leases_check = Operation("leases.check", commands.Check, answers.Checked, READERS, reads=True)
leases_revoke = Operation("leases.revoke", commands.Revoke, answers.OneLease, PEOPLE)
leases_uphold = Operation("leases.uphold", commands.Uphold, answers.OneLease, PEOPLE)
leases_get = Operation("leases.get", commands.GetLease, answers.Standing, READERS, reads=True)
leases_list = Operation("leases.list", commands.ListLeases, answers.Leases, READERS, reads=True)
leases_conflicts = Operation("leases.conflicts", commands.ListConflicts, answers.Conflicts, READERS, reads=True)
policy_explain = Operation("policy.explain", commands.Explain, answers.Explained, READERS, reads=True)

tasks_create = Operation("tasks.create", commands.CreateTask, answers.CreatedTask, MEMBERS)
tasks_claim = Operation("tasks.claim", commands.ClaimTask, answers.ClaimedTask, MEMBERS)
tasks_finish = Operation("tasks.finish", commands.FinishTask, answers.OneTask, MEMBERS)
tasks_get = Operation("tasks.get", commands.GetTask, answers.OneTask, READERS, reads=True)
tasks_list = Operation("tasks.list", commands.ListTasks, answers.Tasks, READERS, reads=True)

notes_set = Operation("notes.set", commands.SetNote, answers.OneNote, MEMBERS)
notes_list = Operation("notes.list", commands.ListNotes, answers.Notes, READERS, reads=True)

tokens_create = Operation("tokens.create", commands.CreateToken, answers.OneToken, ADMINS)
tokens_list = Operation("tokens.list", commands.ListTokens, answers.Tokens, ADMINS, reads=True)
tokens_revoke = Operation("tokens.revoke", commands.RevokeToken, answers.OneToken, ADMINS)
tokens_invite = Operation("tokens.invite", commands.Invite, answers.OneToken, ADMINS)
tokens_sign_in = Operation("tokens.sign_in", commands.SignIn, answers.OneToken, PEOPLE | {"viewer"})
tokens_redeem = Operation("tokens.redeem", commands.Redeem, answers.Redeemed, INVITED)
