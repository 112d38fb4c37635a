"""Agents that crash, retry, wait and give up, on a fake clock, with four promises checked after every step.

The checks know only what clients can see, and judge overlap from a table of their own.
"""

import tempfile
from datetime import timedelta
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from iacp.hub import clock
from iacp.protocol import operations as ops
from iacp.rules.chat import requests
from iacp.rules.entries import LeaseEntry
from iacp.rules.leases import conflicts, lifecycle, queue
from iacp.rules.mail import delivery
from iacp.sdk import Refusal
from tests.support.simulation import simulate
from tests.support.team import Team

COVERS = {"x:a": {1}, "x:b": {2}, "x:*": {1, 2}, "y:c": {3}}
POLICY = '[[rule]]\ntoken = "urgent"\npriority = 2\n[[rule]]\nresource = "y:c"\nmax_hold = 50'
GRACE = timedelta(seconds=30)
YEAR = 365 * 86_400

agents = st.integers(0, 3)
picks = st.integers(0, 100)


def clash(a, b):
    first, second = (set().union(*(COVERS[each] for each in lease.resources)) for lease in (a, b))
    return bool(first & second) and a.holder != b.holder and "exclusive" in (a.mode, b.mode)


def turn(lease):
    return lease.requested_at - timedelta(minutes=lease.priority), lease.id


class Simulation(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.team = Team(Path(self.folder.name) / "team.db")
        self.team.store.writer.raw.execute("PRAGMA synchronous = OFF")
        self.team.configure(POLICY)
        urgent = self.team.token(name="urgent", role="agent", person="dana", identity="*")
        self.agents = [self.team.agent("u", token=urgent), *map(self.team.agent, "abc")]
        self.dana = self.team.person("dana")
        self.calls = []
        self.leases, self.before = {}, {}
        self.ended, self.given_up = set(), set()
        self.fence = self.seq = 0
        self.heard = {agent.id: self.team.now for agent in self.agents}
        self.restarted = self.team.now
        self.owed = {agent.id: set() for agent in self.agents}

    def teardown(self):
        self.team.store.close()
        self.folder.cleanup()

    def attempt(self, agent, call, key=None):
        try:
            return agent.call(call, key)
        except Refusal as refusal:
            if refusal.code not in ("deadlock", "lease_lost"):
                raise

    def own(self, agent, pick):
        mine = [id for id, lease in self.leases.items() if lease.holder == agent.id]
        return mine[pick % len(mine)] if mine else None

    @rule(
        agent=agents,
        resources=st.lists(st.sampled_from(list(COVERS)), min_size=1, max_size=2, unique=True),
        mode=st.sampled_from(["exclusive", "exclusive", "shared"]),
        ttl=st.sampled_from([20, 300]),
        queue=st.sampled_from([True, True, False]),
    )
    def acquire(self, agent, **fields):
        agent = self.agents[agent]
        self.calls.append((agent, ops.leases_acquire(**fields), str(len(self.calls))))
        self.heard[agent.id] = self.team.now
        self.attempt(*self.calls[-1])

    @rule(first=agents, second=agents)
    def want_the_same_two_things_in_opposite_order(self, first, second):
        for agent, resource in ((first, "x:a"), (second, "y:c"), (first, "y:c"), (second, "x:a")):
            self.acquire(agent, resources=[resource], ttl=300, queue=True)
            self.promises()

    @precondition(lambda self: self.calls)
    @rule(pick=picks)
    def retry(self, pick):
        agent, call, key = self.calls[pick % len(self.calls)]
        self.heard[agent.id] = self.team.now
        self.attempt(agent, call, key)

    @rule(agent=agents, pick=picks, releases=st.booleans())
    def renew_or_give_up(self, agent, pick, releases):
        agent = self.agents[agent]
        if id := self.own(agent, pick):
            self.heard[agent.id] = self.team.now
            self.given_up.update([id] if releases else [])
            self.attempt(agent, (ops.leases_release if releases else ops.leases_renew)(id=id))

    @rule(agent=agents)
    def leave(self, agent):
        agent = self.agents[agent]
        self.given_up.update(id for id, lease in self.leases.items() if lease.holder == agent.id)
        agent.agents.leave()

    @rule(seconds=st.sampled_from([1, 19, 60, 400, 2000]))
    def time_passes(self, seconds):
        """An agent that is not picked meanwhile has, for all the hub knows, crashed."""
        self.team.wait(seconds)

    @rule(seconds=st.sampled_from([0, 100]))
    def the_hub_crashes(self, seconds):
        self.team.sleep(seconds)
        self.team.restart()
        self.restarted = self.team.now

    @rule(agent=agents, seconds=st.sampled_from([-YEAR, 20, 3600, YEAR]), resource=st.sampled_from(list(COVERS)))
    def the_clock_is_wrong_for_one_call(self, agent, seconds, resource):
        self.team.skew = seconds
        self.acquire(agent, resources=[resource], ttl=20)
        self.team.skew = 0

    @rule(agent=agents, intent=st.sampled_from(["inform", "request"]))
    def mail(self, agent, intent):
        agent = self.agents[agent]
        self.owed[agent.id].add((self.dana.say("hello", to=[agent.id], intent=intent).id, intent))

    @rule(agent=agents, then=st.sampled_from(["crashes", "confirms", "acknowledges"]))
    def read_mail(self, agent, then):
        agent = self.agents[agent]
        agent.inbox.gate()
        inbox = agent.inbox.list(limit=1000)
        if then == "confirms":
            agent.seen(inbox)
            self.owed[agent.id] = {each for each in self.owed[agent.id] if each[1] == "request"}
        elif then == "acknowledges":
            agent.inbox.ack(ids=[item.id for item in inbox.items])
            self.owed[agent.id] = set()

    @invariant()
    def promises(self):
        self.before = self.leases
        self.leases = {lease.id: lease for lease in self.dana.leases.list(limit=1000).leases}
        self.events, self.seq = self.team.events(self.seq), self.team.seq
        self.held = [lease for lease in self.leases.values() if lease.status == "granted"]
        self.queued = [lease for lease in self.leases.values() if lease.status == "queued"]
        for promise in (self.exclusive, self.bounded, self.fair, self.kept):
            assert promise(), f"`{promise.__name__}` is broken"

    def exclusive(self):
        fences = [self.fence, *(data["fence"] for type, data in self.events if type == "lease.granted")]
        self.fence = fences[-1]
        # Its holder counts on it until then, by a clock of its own.
        expired = (self.before.get(data["id"]) for type, data in self.events if type == "lease.expired")
        if any(
            each and each.fence and self.team.now < each.expires_at and "y:c" not in each.resources for each in expired
        ):
            return False
        return fences == sorted(set(fences)) and not any(clash(a, b) for a, b in combinations(self.held, 2))

    def bounded(self):
        has_returned = self.ended & self.leases.keys()
        self.ended |= self.before.keys() - self.leases.keys()
        limits = (
            max(max(self.heard[each.holder], each.granted_at) + timedelta(seconds=each.ttl), self.restarted + GRACE)
            for each in self.held
        )
        is_on_time = all(each.expires_at - self.team.now == timedelta(seconds=each.expires_in) for each in self.held)
        return is_on_time and not has_returned and all(self.team.now <= limit for limit in limits)

    def fair(self):
        def obstacles(waiter):
            earlier = (each for each in self.queued if turn(each) < turn(waiter))
            return [each for each in (*self.held, *earlier) if clash(each, waiter)]

        # If each holder that waits for nothing lets go, in the end nobody waits for a holder.
        held = self.held
        while len(
            still := [
                h for h in held if any(w.holder == h.holder and any(clash(w, o) for o in held) for w in self.queued)
            ]
        ) < len(held):
            held = still
        # Whoever holds nothing else has no excuse for passing an earlier waiter.
        newly_held = [each for each in self.held if getattr(self.before.get(each.id), "fence", None) is None]
        has_passed = any(
            turn(waiter) < turn(lease) and clash(waiter, lease) and waiter.id in self.before
            for lease in newly_held
            if sum(each.holder == lease.holder for each in {**self.before, **self.leases}.values()) == 1
            for waiter in self.queued
        )
        notices = [data["text"] for type, data in self.events if type == "message.posted"]
        unserved = [
            id for id, each in self.before.items() if each.status == "queued" and id in self.ended - self.given_up
        ]
        all_told = all(any(f"lease {id}" in text for text in notices) for id in unserved)
        return all(map(obstacles, self.queued)) and not held and not has_passed and all_told

    def kept(self):
        inboxes = {
            agent: self.dana.inbox.list(owner=agent, limit=1000).items for agent, owed in self.owed.items() if owed
        }
        return all(
            self.owed[agent] <= {(i.message_id, i.message.intent) for i in items} for agent, items in inboxes.items()
        )


@pytest.mark.slow
@pytest.mark.promise("exclusive")
@pytest.mark.promise("bounded")
@pytest.mark.promise("fair")
@pytest.mark.promise("kept")
def test_the_promises_hold():
    simulate(Simulation, 120)


def close_all(world, agent):
    for item in world.state.inbox_of[agent.id]:
        delivery.close(world, item)


PLANTED = {
    "sharers ignore an exclusive holder": (
        "exclusive",
        conflicts,
        "exclude",
        lambda a, b: a.party != b.party and b.mode == "exclusive",
    ),
    "grace is given though the hub never stopped": ("bounded", lifecycle, "OVERDUE", timedelta(seconds=-1)),
    "leases never fall due": ("bounded", LeaseEntry, "due_at", None),
    "every jump of the clock is believed": ("(exclusive|bounded)", clock, "TOLERANCE", timedelta(days=400)),
    "newcomers pass the line": ("fair", conflicts, "ahead", lambda *_: iter(())),
    "cycles go unnoticed": ("fair", conflicts, "cycle", lambda *_: []),
    "nobody is served": ("fair", queue, "serve", lambda *_, **__: None),
    "leaving empties the inbox": ("kept", requests, "agent_left", close_all),
}


@pytest.mark.slow
@pytest.mark.parametrize("bug", PLANTED)
def test_a_planted_bug_is_caught(monkeypatch, bug):
    promise, *patch = PLANTED[bug]
    monkeypatch.setattr(*patch)
    with pytest.raises(AssertionError, match=f"`{promise}` is broken"):
        simulate(Simulation, 1000)
