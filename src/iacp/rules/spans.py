"""The span of what an entry has been doing until now."""

from datetime import datetime

from iacp.protocol.answers import Span
from iacp.rules.entries import AgentEntry, LeaseEntry


def of_state(agent: AgentEntry, now: datetime) -> Span:
    return Span("state", agent.id, agent.state, agent.since.timestamp(), now.timestamp())


def of_lease(lease: LeaseEntry, now: datetime, outcome: str) -> Span:
    resource, began = lease.contended or lease.resources[0], lease.granted_at or lease.requested_at
    return Span(
        "hold" if lease.granted_at else "wait", lease.holder, resource, began.timestamp(), now.timestamp(), outcome
    )


def of_denial(agent: str, resource: str, now: datetime) -> Span:
    return Span("denial", agent, resource, now.timestamp(), now.timestamp(), "denied")


def open_leases(leases: list[LeaseEntry], now: datetime) -> list[Span]:
    return [of_lease(lease, now, "open") for lease in leases if lease.kind != "claim"]
