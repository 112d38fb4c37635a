"""What is stuck until a person acts: what comes first, and the words in which every window shows it."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from heapq import nsmallest
from itertools import islice

from iacp.protocol.answers import Attention
from iacp.protocol.commands import GetAttention
from iacp.protocol.identity import HUB, is_person, short_name
from iacp.protocol.limits import fitted
from iacp.protocol.records import Need
from iacp.rules import dispatch, merges, stalls, wakeups, wording
from iacp.rules.entries import AgentEntry, LeaseEntry, TaskEntry
from iacp.rules.leases import conflicts
from iacp.rules.waits import is_stalled, waits_of
from iacp.rules.world import Caller, World

MOST_NEEDS = 30
LONGEST_TITLE = 1500
# Of each kind, the oldest so many are weighed, so that the cost does not grow with the workspace.
MOST_WEIGHED = 100
MOST_PEOPLE = 20

_WAY_ON = {
    "file": "End that lease with `iacp lease revoke {id}`.",
    "lease": "End what is in its way: `iacp lease list`, then `iacp lease revoke`.",
    "answer": "Tell it what to do without that answer: `iacp post --to {who}`.",
    "task": "Cancel that task with `iacp task finish {id} --status cancelled`.",
    "pause": "Lift it with `iacp resume {who}`.",
}


def gather(world: World, caller: Caller, command: GetAttention) -> Attention:
    needs = _everyones(world) if caller.token.role == "viewer" else needs_of(world, caller.id)
    inbox = world.state.inbox_of[caller.id]
    unweighed = max(0, sum(item.is_request for item in inbox) - MOST_WEIGHED)
    return Attention(
        needs=needs[:MOST_NEEDS],
        more=max(0, len(needs) - MOST_NEEDS) + unweighed,
        unread=sum(not item.is_request and item.notice != "left_waiting" for item in inbox),
    )


def needs_of(world: World, person: str) -> list[Need]:
    """Their own come first, then what holds up the most agents, then the oldest."""
    scene = _Scene(world, person)
    needs = [
        *scene.questions(),
        *scene.conflicts(),
        *scene.blocked_agents(),
        *scene.sleepers(),
        *scene.ended_sessions(),
        *scene.unsettled_conflicts(),
    ]
    needs += [*scene.stalled_tasks(), *scene.stalled_waits({agent for need in needs for agent in need.holds_up})]
    return sorted(needs, key=lambda need: (not need.is_yours, -len(need.holds_up), need.since))


def _everyones(world: World) -> list[Need]:
    owners = (agent.person for agent in world.state.agents.all())
    asked = (person.name for person in world.state.people.all() if person.name in world.state.inbox_of)
    found: dict[str, Need] = {}
    for person in islice(dict.fromkeys([*asked, *owners]), MOST_PEOPLE):
        for need in needs_of(world, person):
            known = found.get(need.key, need)
            found[need.key] = known.model_copy(
                update={"is_yours": False, "waits_for": [*known.waits_for, *[person] * need.is_yours]}
            )
    return sorted(found.values(), key=lambda need: (-len(need.holds_up), need.since))


class _Scene:
    def __init__(self, world: World, person: str) -> None:
        self._world = world
        self._state = world.state
        self._person = person
        self._waiters: dict[int, list[LeaseEntry]] = {}
        self._behind: dict[str, set[str]] = {}
        for waiter in nsmallest(MOST_WEIGHED, self._state.queued.all(), key=lambda waiter: waiter.rank):
            for held in islice(conflicts.blockers(world, waiter), conflicts.MOST_NAMED):
                self._waiters.setdefault(held.id, []).append(waiter)
                self._behind.setdefault(held.holder, set()).add(waiter.holder)
        self._own = [each for each in self._state.agents.all() if each.person == person]
        self._idle = [each for each in self._own if each.state == "idle" and each.checkout]
        for agent in self._idle:
            for name in {name for wait in islice(waits_of(world, agent), MOST_WEIGHED) for name in wait.on}:
                self._behind.setdefault(name, set()).add(agent.id)

    def questions(self) -> Iterator[Need]:
        for item in islice((each for each in self._state.inbox_of[self._person] if each.is_request), MOST_WEIGHED):
            message, asker = self._world.message(item.message_id), self._state.agents.get(item.sender)
            options = f" Options: {' | '.join(message.options)}" if message.options else ""
            revision = f" --revision {message.revision}" * bool(message.revision)
            step = f"Answer with `iacp post --reply-to {message.id}{revision}`.{options}"
            waiting = (
                [asker.id] if asker and (asker.state == "blocked" or (asker.state == "idle" and asker.checkout)) else []
            )
            yield self._need(
                "question", message.at, waiting, message.text, f"{item.sender} asks", step, message=message
            )

    def conflicts(self) -> Iterator[Need]:
        for id, waiters in self._waiters.items():
            if not (lease := self._state.leases[id]).upheld_by:
                who = list(dict.fromkeys(each.holder for each in waiters))
                wanted = list(conflicts.contested(lease, waiters[: conflicts.MOST_NAMED])) or lease.resources
                shown = "".join(f" --for {each.id}" for each in waiters[: conflicts.MOST_NAMED])
                what = wording.resources(self._world, wanted, who[0])
                yield self._need(
                    "conflict",
                    min(each.requested_at for each in waiters),
                    who,
                    f"{wording.some(who, 1)} {'wait' if who[1:] else 'waits'} for {what}",
                    f"{lease.holder} holds it" + (f": {lease.reason}" if lease.reason else ""),
                    f"Let it run, or end it with `iacp lease revoke {lease.id}{shown}`.",
                    is_yours=any(map(self._is_theirs, (lease.holder, *who))),
                    lease=lease.seen_at(self._world.now),
                    waiters=waiters[: conflicts.MOST_NAMED],
                )

    def blocked_agents(self) -> Iterator[Need]:
        for agent in islice(filter(self._is_blocked_on_its_person, self._own), MOST_WEIGHED):
            title, where = f"{agent.id} is blocked: {agent.detail}".removesuffix(": "), wording.where(agent)
            step = f"Go to the terminal of {short_name(agent.id)}."
            yield self._need("agent", agent.since, [agent.id], title, where, step, agent=agent)

    def sleepers(self) -> Iterator[Need]:
        """Idle agents with mail that calls for a turn, which they cannot be given."""
        for agent in self._idle:
            mail = wakeups.calls_for_a_turn(self._world, agent)
            if mail and (why := wakeups.why_not_woken(self._world, agent, mail)):
                first = self._world.message(mail[0].message_id)
                said = first.text if first.sender == HUB else f"{first.sender} wrote: {first.text}"
                title = f"{agent.id} has mail and was not woken: {fitted(said, 200, '…')}"
                step = f'Type "go on" in the terminal of {short_name(agent.id)}.'
                yield self._need("agent", max(agent.since, first.at), [agent.id], title, why, step, agent=agent)

    def ended_sessions(self) -> Iterator[Need]:
        for item in islice(
            (each for each in self._state.inbox_of[self._person] if each.notice == "left_waiting"), MOST_WEIGHED
        ):
            notice = self._world.message(item.message_id)
            step = f"Resume that session or hand the work out, then run `iacp inbox --ack {notice.id}`."
            yield self._need("agent", notice.at, [], notice.text, "nothing can wake it now", step, message=notice)

    def unsettled_conflicts(self) -> Iterator[Need]:
        """One for each two checkouts in which nobody is at work any more."""
        for between in islice(self._state.conflicts_between, MOST_WEIGHED):
            found = [each for each in self._state.conflicts_between[between] if each.is_certain and each.told]
            agents = (agent for each in found[:1] for place in each.between for agent in self._state.agents_at[place])
            if found and not any(stalls.is_at_work(self._world, agent.id) for agent in agents):
                first = min(found, key=lambda each: each.since)
                last_told = next(
                    (each.id for each in merges.agents_of(self._world, first.sides[first.adapter])), first.told[0]
                )
                if agent := self._world.find(AgentEntry, last_told):
                    detail = "nobody is at work on it" + (f", or on {len(found) - 1} more" if found[1:] else "")
                    step = "Run `iacp conflicts` there, and tell an agent how to settle it."
                    facts = {"key": f"conflict {first.id}", "is_yours": self._person in first.people, "agent": agent}
                    yield self._need("agent", first.since, [], first.text, detail, step, **facts)

    def stalled_waits(self, explained: set[str]) -> Iterator[Need]:
        for agent in [each for each in self._idle if each.id not in explained][:MOST_WEIGHED]:
            if stalled := stalls.stalled_wait(self._world, agent):
                wait, why = stalled
                title = f"{agent.id} {'is ' * (wait.kind == 'lease')}{wait.text}"
                step = _WAY_ON[wait.kind].format(id=wait.id, who=short_name(agent.id))
                yield self._need("agent", max(wait.since, agent.since), [agent.id], title, why, step, agent=agent)

    def stalled_tasks(self) -> Iterator[Need]:
        cancel = "`iacp task finish {} --status cancelled`"
        for task in self._state.tasks_that_are["waiting"][:MOST_WEIGHED]:
            if self._is_theirs(task.creator) and is_stalled(self._world, task):
                title, why = f"Task {task.id} cannot start: {task.title}", "What it waits for has failed or gone"
                yield self._need(
                    "task", task.created_at, [], title, why, f"Cancel it: {cancel.format(task.id)}.", task=task
                )
        for task in [each for name in self._state.to_dispatch for each in self._state.to_dispatch[name][:MOST_WEIGHED]]:
            if self._is_theirs(task.creator) and (why := self._why_nobody_takes(task)):
                step = f"Open a session in {task.channel} and give it a prompt, or cancel it: {cancel.format(task.id)}."
                yield self._need(
                    "task", task.created_at, [], f"Task {task.id} has nobody: {task.title}", why, step, task=task
                )

    def _why_nobody_takes(self, task: TaskEntry) -> str:
        is_fresh = self._world.now - task.created_at < stalls.LONGEST_WAIT
        if task.offered_to or (is_fresh and task.channel in self._state.answerers_in):
            return ""
        limited = []
        for agent in dispatch.takers(self._world, task):
            if not wakeups.limited_until(self._world, agent):
                return ""
            limited.append(agent.id)
        if limited:
            return f"{wording.some(limited)} cannot be woken again this hour (see `iacp setup --wakes-per-hour`)"
        return f"{wording.some(task.passed_over)} did not do it" if task.passed_over else "No agent there can be woken"

    def _need(
        self, kind: str, since: datetime, waiting: list[str], title: str, detail: str, step: str, **fields: object
    ) -> Need:
        held_up = self._held_up(waiting)
        detail = " · ".join(filter(None, [detail, f"holds up {len(held_up)} agents" if held_up[1:] else ""]))
        words = {"title": fitted(title, LONGEST_TITLE, "…"), "detail": detail, "next_step": step}
        subject = next(fields[name] for name in ("message", "lease", "agent", "task") if name in fields)
        key = f"{kind} {vars(subject)['id']} {since.timestamp():.3f}"
        facts = {"key": key, "kind": kind, "since": since, "is_yours": True, "holds_up": held_up}
        return Need.model_validate(facts | words | fields)

    def _is_blocked_on_its_person(self, agent: AgentEntry) -> bool:
        """And not on a lease or a question, which are needs of their own."""
        if agent.is_at_a_prompt or agent.state != "blocked":
            return agent.is_at_a_prompt
        waits = waits_of(self._world, agent)
        is_asking = any(
            each.kind == "lease" or (each.kind == "answer" and any(map(is_person, each.on))) for each in waits
        )
        return not (is_asking or any(each.about for each in self._state.unread_of[agent.id]))

    def _held_up(self, agents: Iterable[str]) -> list[str]:
        """These, and whoever waits for them, and so on."""
        found = list(dict.fromkeys(agents))
        for agent in found:
            found.extend(sorted(self._behind.get(agent, set()).difference(found)))
        return found

    def _is_theirs(self, identity: str) -> bool:
        agent = self._state.agents.get(identity)
        return self._person in (identity, agent and agent.person)
