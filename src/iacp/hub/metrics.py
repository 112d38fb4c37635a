"""What Prometheus is told. No label holds an agent, a resource or anything else that grows with use."""

import logging
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric, ProcessCollector, generate_latest

from iacp.protocol.answers import Briefing, Verdict
from iacp.protocol.commands import Report
from iacp.protocol.errors import Refusal
from iacp.protocol.operations import Call
from iacp.protocol.records import Record
from iacp.rules.world import Caller, World

log = logging.getLogger("iacp.calls")

_REGISTRY = CollectorRegistry()
ProcessCollector(registry=_REGISTRY)

_QUICK = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
_SLOW = (0.1, 1, 5, 15, 60, 300, 900, 3600, 14400)
_SIZES = (0, 250, 500, 1000, 2000, 4000, 8000, 16000)

STATES = ("working", "blocked", "idle")
OUTCOMES = ("granted", "queued", "denied", "released", "expired", "preempted", "abandoned")


def _metric(kind: Any, name: str, help: str, *labels: str, **options: Any) -> Any:
    return kind(f"iacp_{name}", help, ["workspace", *labels], registry=_REGISTRY, **options)


_agents = _metric(Gauge, "agents", "Agents that are present.", "state")
_longest_blocked = _metric(Gauge, "agent_longest_blocked_seconds", "How long the agent blocked longest has been so.")
_transitions = _metric(Counter, "agent_transitions", "Times that an agent left a state.", "state")
_in_state = _metric(
    Histogram, "agent_state_duration_seconds", "Time in a state, on leaving it.", "state", buckets=_SLOW
)
_outcomes = _metric(Counter, "lease_outcomes", "What became of leases and of requests for them.", "outcome")
_waits = _metric(Histogram, "lease_wait_seconds", "Time in line, on leaving it.", buckets=_SLOW)
_holds = _metric(Histogram, "lease_hold_seconds", "Time that a lease was held, at its end.", buckets=_SLOW)
_held = _metric(Gauge, "leases_held", "Leases that are held.")
_queue = _metric(Gauge, "lease_queue_depth", "Places in line.")
_longest_wait = _metric(Gauge, "lease_oldest_wait_seconds", "Age of the oldest place in line.")
_inbox = _metric(Gauge, "inbox_depth", "Open items of people and of present agents, but for notices.", "owner")
_oldest_mail = _metric(Gauge, "inbox_oldest_age_seconds", "Age of the oldest of their open requests.", "owner")
_gate_holds = _metric(Counter, "gate_holds", "Times that an agent was kept from finishing.")
_stale = _metric(Counter, "stale_replies", "Replies refused because their thread had moved on.")
_briefings = _metric(
    Histogram, "briefing_size_bytes", "Text for a model, each time that it was due some.", buckets=_SIZES
)
_commits = _metric(Histogram, "commit_duration_seconds", "Time to decide, write and sync a batch.", buckets=_QUICK)
_requests = _metric(
    Histogram, "request_duration_seconds", "Time to answer, long polls aside.", "operation", buckets=_QUICK
)
_dropped = _metric(Counter, "watchers_dropped", "Event streams that were ended because nobody read them.")
_refusals = _metric(Counter, "refusals", "Calls that the rules or the store refused.", "code")


class Meters:
    """One workspace's. Counters count what this process has committed, and gauges the whole workspace."""

    def __init__(self, workspace: str) -> None:
        self._workspace = workspace
        # Each starts at zero, or Prometheus would miss its first increase.
        self._outcomes = {outcome: _outcomes.labels(workspace, outcome) for outcome in OUTCOMES}
        self._states = {
            state: (_transitions.labels(workspace, state), _in_state.labels(workspace, state)) for state in STATES
        }
        self._waits, self._holds, self._commits = (each.labels(workspace) for each in (_waits, _holds, _commits))
        self._gate_holds, self._stale, self._briefings = (
            each.labels(workspace) for each in (_gate_holds, _stale, _briefings)
        )
        self.dropped_watchers: Counter = _dropped.labels(workspace)
        self._requests: dict[str, Histogram] = {}
        for code in ("store_failed", "internal_error"):
            _refusals.labels(workspace, code)

    def note_commit(self, worlds: Iterable[World], seconds: float) -> None:
        self._commits.observe(seconds)
        for world in worlds:
            for _, type, _, about in world.announcements:
                if type in ("lease.granted", "lease.queued") and getattr(about, "kind", None) != "claim":
                    self._outcomes[type.removeprefix("lease.")].inc()
            for kind, _, label, began, ended, outcome in world.spans:
                if kind == "state":
                    self._states[label][0].inc()
                    self._states[label][1].observe(ended - began)
                elif kind == "wait":
                    self._waits.observe(ended - began)
                    self._outcomes["abandoned"].inc(outcome != "granted")
                else:
                    self._outcomes[outcome].inc()
                    if kind == "hold":
                        self._holds.observe(ended - began)

    def note_call(self, caller: Caller, call: Call[Any], answer: Record | Refusal, seconds: float) -> None:
        name, code = call.operation.name, answer.code if isinstance(answer, Refusal) else None
        if log.isEnabledFor(logging.INFO):
            facts = {"workspace": self._workspace, "caller": caller.id, "code": code, "ms": round(seconds * 1000, 1)}
            log.info(name, extra={"facts": facts})
        if not call.waits:
            if name not in self._requests:
                self._requests[name] = _requests.labels(self._workspace, name)
            self._requests[name].observe(seconds)
        if code:
            _refusals.labels(self._workspace, code).inc()
            self._stale.inc(code == "stale_context")
        elif isinstance(answer, Briefing):
            moment = call.command.moment if isinstance(call.command, Report) else "prompt"
            is_stop = isinstance(answer, Verdict) or moment == "stop"
            self._gate_holds.inc(is_stop and bool(answer.text))
            if answer.text or (moment == "prompt" and not is_stop):
                self._briefings.observe(len(answer.text.encode()))

    def survey(self, world: World, _: object) -> None:
        state, name = world.state, self._workspace

        def age(moments: Iterable[datetime | None]) -> float:
            return (world.now - min(filter(None, moments), default=world.now)).total_seconds()

        agents = state.agents.all()
        for each in STATES:
            _agents.labels(name, each).set(sum(agent.state == each for agent in agents))
        _longest_blocked.labels(name).set(age(agent.since for agent in agents if agent.state == "blocked"))
        leases = [lease for lease in state.leases.all() if lease.kind != "claim"]
        queued = [lease.requested_at for lease in leases if lease.status == "queued"]
        _held.labels(name).set(len(leases) - len(queued))
        _queue.labels(name).set(len(queued))
        _longest_wait.labels(name).set(age(queued))
        mail = [item for item in state.items.all() if not item.routine]
        for owner, members in (("agent", state.agents), ("person", state.people)):
            items = [item for item in mail if item.owner in members]
            _inbox.labels(name, owner).set(len(items))
            _oldest_mail.labels(name, owner).set(age(item.sent_at for item in items if item.is_request))


def exposition(workspaces: Collection[str]) -> bytes:
    class Theirs:
        def collect(self) -> Iterable[Metric]:
            for metric in _REGISTRY.collect():
                samples = (each for each in metric.samples if not each.name.endswith("_created"))
                metric.samples = [each for each in samples if each.labels.get("workspace") in (None, *workspaces)]
                yield metric

    return generate_latest(Theirs())
