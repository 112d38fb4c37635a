"""Everything that is live in one workspace. History is not here: it stays in the store."""

from functools import lru_cache
from typing import Any

from iacp.protocol.identity import short_forms, short_name
from iacp.protocol.resources import fold
from iacp.rules import entries
from iacp.rules.policy import Policy
from iacp.rules.tables import Deadlines, Memo, Sums, Table
from iacp.rules.trie import LeaseTrie, Queues


class State:
    def __init__(self, workspace: str) -> None:
        self.workspace = workspace
        self.counters: dict[str, int] = {}
        self.policy = Policy()

        self.tokens = Table(entries.TokenEntry)
        self.tokens_from = self.tokens.index(lambda token: [token.parent] if token.parent else [])
        self.people = Table(entries.PersonEntry)
        self.roles = Table(entries.RoleEntry)
        self.channels = Table(entries.ChannelEntry)

        self.agents = Table(entries.AgentEntry)
        self.agents_called = self.agents.index(lambda agent: [*short_forms(agent.id), short_name(agent.id)])
        self.agents_in = self.agents.index(lambda agent: [agent.repo])
        self.agents_at = self.agents.index(lambda agent: [agent.place] if agent.place else [])
        self.answerers_in = self.agents.index(lambda agent: agent.channels if agent.answers else [])

        self.items = Table(entries.ItemEntry)
        self.inbox_of = self.items.index(lambda item: [item.owner])
        self.unread_of = self.items.index(lambda item: [item.owner] if item.status == "unread" else [])
        self.expendable_in = self.items.index(lambda item: [] if item.is_request or item.is_awaited else [item.owner])
        self.items_about = self.items.index(lambda item: [item.message_id])
        self.asked_by = self.items.index(lambda item: [item.sender] if item.is_request else [])
        self.mail_in = self.items.index(lambda item: [item.thread])
        self.offers_in = self.items.index(lambda item: [item.thread] if item.offer else [])
        self.mail_for_role = self.items.index(lambda item: [item.role] if item.role else [])

        self.exchanges = Table(entries.ExchangeEntry)
        self.exchanges_around = self.exchanges.index(lambda each: [each.channel, *each.agents])

        self.leases = Table(entries.LeaseEntry)
        self.leases_of = self.leases.index(lambda lease: [lease.holder])
        self.claims_of = self.leases.index(lambda lease: [lease.holder] if lease.kind == "claim" else [])
        self.leases_like = self.leases.index(lambda lease: [signature(lease)])
        self.held = LeaseTrie(lambda lease: lease.status == "granted" and lease.kind != "claim")
        self.queued = Queues()
        self.pressed = LeaseTrie(lambda lease: lease.pressed_at is not None)
        self.weights = Sums[entries.LeaseEntry](lambda lease: lease.holder, lambda lease: lease.weight)
        self.leases.followers += [self.held, self.queued, self.pressed, self.weights]
        self.queued_by = self.leases.index(
            lambda lease: [lease.holder, *lease.parties] if lease.status == "queued" else []
        )
        self.denied_to = self.leases.index(lambda lease: [want.agent for want in lease.wants])
        self.pressed_of = self.leases.index(lambda lease: [lease.party] if lease.pressed_at else [])

        # Every briefing needs these, and they seldom change.
        self.roster_of = Memo[list[str]]()
        self.roster_of.rests_on(self.agents, lambda agent: agent.repo, part=lambda agent: agent.repo)
        self.facts_about = Memo[list[str]]()
        self.facts_about.rests_on(self.agents, lambda agent: agent.id)
        self.facts_about.rests_on(self.leases, lambda lease: lease.holder)

        self.touches = Table(entries.TouchEntry)
        self.touches_of = self.touches.index(lambda touch: [fold(touch.resource)])
        self.touches_by = self.touches.index(lambda touch: [touch.agent])

        self.branches = Table(entries.BranchEntry)
        self.branches_with_work = self.branches.index(lambda branch: [branch.repo] if branch.work else [])
        self.conflicts = Table(entries.ConflictEntry)
        self.conflicts_between = self.conflicts.index(lambda conflict: [conflict.between])
        self.conflicts_at = self.conflicts.index(lambda conflict: list(conflict.between))

        self.tasks = Table(entries.TaskEntry)
        self.tasks_keyed = self.tasks.index(lambda task: [task.key] if task.key else [])
        self.tasks_that_are = self.tasks.index(lambda task: [task.status, (task.status, task.channel)])
        self.open_tasks_of = self.tasks.index(lambda task: [] if task.finished_at else [task.creator, task.assignee])
        self.to_dispatch = self.tasks.index(
            lambda task: [task.channel] if task.dispatch and task.status == "ready" else []
        )
        self.offered_to = self.tasks.index(lambda task: [task.offered_to] if task.offered_to else [])
        self.tasks_waiting_for = self.tasks.index(lambda task: task.waits_for if task.status == "waiting" else [])

        self.notes = Table(entries.NoteEntry)
        self.notes_of_webhooks = self.notes.index(lambda note: [note.channel] if note.is_from_a_webhook else [])
        self.alert_groups = Table(entries.AlertGroupEntry)
        self.pauses = Table(entries.PauseEntry)

        self.tables: dict[str, Table[Any]] = {
            table.entry_type.table: table for table in vars(self).values() if isinstance(table, Table)
        }
        self.deadlines = Deadlines()
        for table in self.tables.values():
            table.followers.append(self.deadlines)

    def restore(self, table: str, body: str) -> entries.Entry:
        entry: entries.Entry = self.tables[table].entry_type.model_validate_json(body)
        self.tables[table].replace(entry.entry_key, entry if entry.is_live else None)
        return entry


def signature(lease: entries.LeaseEntry) -> object:
    """Two requests with the same signature ask for the same lease."""
    return lease.party, lease.kind, lease.place, lease.mode, _folded(*lease.resources)


@lru_cache(maxsize=2048)
def _folded(*resources: str) -> frozenset[str]:
    return frozenset(map(fold, resources))
