"""A firing alert is a note. However many fire, they take a few short notes, which seldom change."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta

from iacp.protocol.limits import fitted
from iacp.protocol.webhooks import Alert, AlertGroup
from iacp.rules import notes
from iacp.rules.entries import AlertGroupEntry
from iacp.rules.world import World

MOST_NOTES = 5
MOST_IN_A_NOTE = 3
MOST_GROUPS = 200
NAME_BYTES = 60
SUMMARY_BYTES = 120

_PREFIX = "alert/"
_OVERFLOW = f"{_PREFIX}+more"


def report(world: World, group: AlertGroup) -> str:
    name = f"{world.actor} {group.key}"
    if group.firing:
        firing = _leading(world, group.firing)
        expires_at = world.now + timedelta(seconds=group.ttl)
        world.put(AlertGroupEntry(name=name, sender=world.actor, firing=firing, expires_at=expires_at))
        if len(world.state.alert_groups) > MOST_GROUPS:
            world.put(_least_missed(world).but(firing=[]))
    elif known := world.state.alert_groups.get(name):
        world.put(known.but(firing=[]))
    _update_notes(world)
    return f"Firing: {len(group.firing)}."


def fall_due(world: World, _: AlertGroupEntry) -> None:
    """All that are due go together, or the notes would show each of them in turn."""
    for group in world.state.alert_groups.all():
        if group.expires_at <= world.now:
            world.put(group.but(firing=[]))
    _update_notes(world)


def _update_notes(world: World) -> None:
    groups = world.state.alert_groups.all()
    senders = {alert.name: group.sender for group in groups for alert in group.firing}
    noted = {note.key: note for note in world.state.notes_of_webhooks[None]}
    firing = _by_key(world, (alert for group in groups for alert in group.firing))
    wanted = dict(firing[:MOST_NOTES])
    if rest := [alerts[0] for _, alerts in firing[MOST_NOTES:]]:
        wanted[_OVERFLOW] = rest
    for key in sorted(noted.keys() - wanted.keys()):
        notes.clear(world, noted[key], world.actor)
    for key, alerts in wanted.items():
        notes.set_for_webhook(world, key, _describe(alerts, key), senders[alerts[0].name])


def _leading(world: World, alerts: list[Alert]) -> list[Alert]:
    """As much of a group as the notes can show, and one more to tell that there is more."""
    short = (
        each.model_copy(
            update={"name": fitted(each.name, NAME_BYTES), "summary": fitted(each.summary, SUMMARY_BYTES, "…")}
        )
        for each in alerts
    )
    return [alert for _, alike in _by_key(world, short)[: MOST_NOTES + MOST_IN_A_NOTE + 1] for alert in alike]


def _by_key(world: World, alerts: Iterable[Alert]) -> list[tuple[str, list[Alert]]]:
    """Under each note's key the first few that say different things, the most urgent first."""
    found: dict[str, list[Alert]] = {}
    for alert in sorted(alerts, key=_rank):
        alike = found.setdefault(_key(alert), [])
        if len(alike) <= MOST_IN_A_NOTE and all(each.summary != alert.summary for each in alike):
            alike.append(alert)
    # An alert keeps its note while it fires, since the end of a note says that it is over.
    return sorted(found.items(), key=lambda each: each[0] not in world.state.notes)


def _least_missed(world: World) -> AlertGroupEntry:
    """One of many that report the same alert, or else the least urgent that has no note of its own."""
    groups = world.state.alert_groups.all()
    alike = Counter(group.firing[0].name for group in groups)

    def expendability(group: AlertGroupEntry) -> tuple[object, ...]:
        first = group.firing[0]
        return alike[first.name], _key(first) not in world.state.notes, _rank(first)

    return max(groups, key=expendability)


def _rank(alert: Alert) -> tuple[bool, datetime, str, str]:
    return not alert.is_critical, alert.since, alert.name, alert.summary


def _key(alert: Alert) -> str:
    return _PREFIX + re.sub(r"[^\w.:-]+", "-", alert.name.lower())


def _describe(alerts: list[Alert], key: str) -> str:
    def with_name(alert: Alert) -> str:
        return f"{alert.name}{' (critical)' * alert.is_critical}: {alert.summary}".removesuffix(": ")

    rest = [with_name(each) if key == _OVERFLOW else each.summary for each in alerts[1:]]
    return f"Alert firing: {notes.listing([with_name(alerts[0]), *filter(None, rest)], MOST_IN_A_NOTE)}"
