"""Coding sessions that edit, ask, queue, hand out work, stop and die at random, with `live` checked at each rest.

The check keeps its own account of what each session was told to wait for, from the text that its model was given.
"""

import re
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from iacp.rules import attention, dispatch, stalls
from iacp.rules.chat import requests
from iacp.rules.mail import kinds
from iacp.sdk import Refusal
from tests.support.simulation import simulate
from tests.support.team import REPO, Team, give_up

sessions = st.integers(0, 3)
files = st.sampled_from(["a.py", "b.py"])


class Sessions(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.team = Team(Path(self.folder.name) / "team.db")
        self.team.store.writer.raw.execute("PRAGMA synchronous = OFF")
        self.owner = self.team.person("owner")
        self.agents = [*map(self.team.sleeper, "abc"), self.team.sleeper("deaf", wake="off")]
        # For each session, patterns of the text that would end each of its waits, with how to find whom it is on.
        self.awaited = {agent.id: {} for agent in self.agents}
        self.is_paused = False

    def teardown(self):
        self.team.store.close()
        self.folder.cleanup()

    def states(self):
        return {agent.id: agent.state for agent in self.owner.agents.list().agents}

    def hear(self, agent, text):
        awaited = self.awaited[agent.id]
        for pattern in [each for each in awaited if re.search(each, text or "")]:
            del awaited[pattern]

    def at_work(self, index):
        agent = self.agents[index]
        self.hear(agent, agent.moment("tool" if self.states().get(agent.id) == "working" else "prompt").text)
        return agent

    def holders(self, resource):
        return lambda: [each.holder for each in self.owner.leases.list(resources=[resource]).leases]

    @rule(index=sessions, file=files)
    def edit(self, index, file):
        agent = self.at_work(index)
        guidance, freed = agent.edit(file), rf"{file}[^\n]* is free again"
        if "has paused you" in guidance.text:
            self.awaited[agent.id]["lifted the pause"] = list
        elif guidance.proceed:
            self.awaited[agent.id].pop(freed, None)
        else:
            self.awaited[agent.id][freed] = self.holders(f"file:{REPO}/{file}")

    @rule(first=sessions, second=sessions, file=files)
    def collide_and_stop(self, first, second, file):
        for index in (first, second):
            self.edit(index, file)
        for index in (second, first):
            self.stop(index, "stop")

    @rule(index=sessions, resource=st.sampled_from([f"file:{REPO}/a.py", "x:1"]))
    def queue(self, index, resource):
        agent = self.at_work(index)
        with suppress(Refusal):
            lease = agent.take(resource, queue=True, ttl=3000).lease
            self.awaited[agent.id].pop(pattern := rf"lease {lease.id}\b[^\n]*(granted|again)", None)
            if lease.status == "queued":
                self.awaited[agent.id][pattern] = self.holders(resource)

    @rule(index=sessions)
    def release_all(self, index):
        agent = self.at_work(index)
        for lease in agent.leases.list(holder=agent.id).leases:
            self.awaited[agent.id].pop(rf"lease {lease.id}\b[^\n]*(granted|again)", None)
        give_up(agent)

    @rule(index=sessions, offset=st.integers(1, 3))
    def ask(self, index, offset):
        agent, other = self.at_work(index), self.agents[(index + offset) % 4]
        request = agent.say("Which?", to=[other.id], intent="request")
        self.awaited[agent.id][rf"(reply to|request) #{request.id}\b"] = lambda: [other.id]

    @rule(index=sessions, offset=st.integers(1, 3), answers=st.booleans())
    def ask_and_hear_back_after_stopping(self, index, offset, answers):
        self.ask(index, offset)
        self.stop(index, "stop")
        self.deal_with_requests((index + offset) % 4, answers)
        self.all_stop()

    @rule(index=sessions, answers=st.booleans())
    def deal_with_requests(self, index, answers):
        agent = self.at_work(index)
        for message in (each.message for each in agent.inbox.list().items if each.message.intent == "request"):
            agent.reply(message) if answers else agent.inbox.ack(messages=[message.id])

    @rule(index=sessions)
    def hand_out(self, index):
        agent = self.at_work(index)
        id = agent.tasks.create(title="Work", dispatch=True).task.id
        self.awaited[agent.id][rf"marked task {id}\b"] = lambda: self.doers(id)

    def doers(self, id):
        (task,) = (each for each in self.owner.tasks.list().tasks if each.id == id)
        return [task.claimant] if task.claimant else [each.id for each in self.agents[:3] if task.status == "ready"]

    @rule(index=sessions, finishes=st.booleans())
    def do_a_task(self, index, finishes):
        agent = self.at_work(index)
        if task := agent.tasks.claim().task:
            self.awaited[agent.id].pop(rf"marked task {task.id}\b", None)
            self.hear(agent, agent.brief())
            if finishes:
                agent.tasks.finish(id=task.id)

    @rule(index=sessions, how=st.sampled_from(["stop", "stop", "stop", "abort", "end"]))
    def stop(self, index, how):
        agent = self.agents[index]
        if how != "end" and self.states().get(agent.id) != "working":
            return
        self.team.wait(0.1)  # No turn ends in the instant of its wake-up.
        while not (guidance := agent.moment(how)).proceed:
            self.hear(agent, guidance.text)
        if how == "end":
            self.awaited[agent.id].clear()

    @rule()
    def all_stop(self):
        for index in range(len(self.agents)):
            self.stop(index, "stop")

    @rule()
    def pause_or_resume(self):
        self.is_paused = not self.is_paused
        (self.owner.agents.pause if self.is_paused else self.owner.agents.resume)(repo=REPO)

    @rule(seconds=st.sampled_from([10, 70, 130, 700]), crashes=st.booleans())
    def time_passes(self, seconds, crashes):
        self.team.wait(seconds)
        if crashes:
            self.team.restart()

    @invariant()
    def live(self):
        while woken := [(each, text) for each in self.agents if (text := each.woken(per_hour=8)) is not None]:
            for agent, text in woken:
                self.hear(agent, text)
        states, needs = self.states(), self.owner.attention.get().needs
        listed = {id for need in needs for id in (*need.holds_up, need.task and need.task.creator)}

        def is_live(id, passed=()):
            if states.get(id) != "idle" or id in listed:
                return id in states
            ons = ([each for each in on() if each not in (id, *passed)] for on in self.awaited[id].values())
            return any(is_live(each, (*passed, id)) for on in ons for each in on)

        # A pause is in every view, and stops all of them.
        stalled = [id for id, awaited in self.awaited.items() if awaited and id in states and not is_live(id)]
        assert self.is_paused or not stalled, f"`live` is broken for {stalled}: {self.awaited}"


@pytest.mark.slow
@pytest.mark.promise("live")
def test_nobody_is_left_waiting_unseen():
    simulate(Sessions, 50)


PLANTED = {
    "a free file wakes nobody": (kinds.EFFECTS, "file_free", kinds.Effects()),
    "an answer wakes nobody": (kinds.EFFECTS, "answer", kinds.Effects(holds=True)),
    "a dismissal is kept quiet": (vars(requests), "closed", lambda *_: None),
    "a wait on an idle agent is no need": (vars(stalls), "stalled_wait", lambda *_: None),
    "no task is offered": (vars(dispatch), "run", lambda *_: None),
    "one that cannot be woken is no need": (attention._Scene, "sleepers", lambda _: []),
}


@pytest.mark.slow
@pytest.mark.parametrize("bug", PLANTED)
def test_a_planted_bug_is_caught(monkeypatch, bug):
    (monkeypatch.setitem if isinstance(PLANTED[bug][0], dict) else monkeypatch.setattr)(*PLANTED[bug])
    with pytest.raises(AssertionError, match="`live` is broken"):
        simulate(Sessions, 1000)
