"""Asking for a lease: the answer is granted, queued or denied, never a mix."""

from itertools import islice

from iacp.protocol import limits
from iacp.protocol.answers import Acquired, Explained
from iacp.protocol.commands import Acquire, Explain
from iacp.protocol.errors import Refusal
from iacp.protocol.identity import is_agent
from iacp.protocol.resources import canonical, fold
from iacp.rules import addresses, spans, wording
from iacp.rules.entries import AgentEntry, LeaseEntry
from iacp.rules.leases import conflicts, edits, endings, grants, queue
from iacp.rules.policy import Requester
from iacp.rules.world import Caller, World


def acquire(world: World, caller: Caller, command: Acquire) -> Acquired:
    resources = resolve(world, caller, command.resources)
    terms = world.state.policy.terms(caller.requester, resources)
    asked = grants.draft(
        world,
        caller.id,
        resources,
        terms.allowed(command.ttl),
        mode=command.mode,
        reason=command.reason,
        owner=command.owner,
        priority=terms.priority,
        hold_left=terms.max_hold,
    )
    if same := grants.same_as(world, asked):
        return _ask_again(world, same, asked)
    obstacles = edits.contest(world, asked) or list(islice(conflicts.ahead(world, asked), conflicts.MOST_NAMED))
    if not obstacles:
        return _standing(world, grants.grant(world, asked))
    if command.queue or command.wait:
        return _standing(world, queue.join(world, asked, obstacles))
    world.spans.append(spans.of_denial(caller.id, conflicts.contended(asked, obstacles), world.now))
    lines = [wording.held(world, each, caller.id) for each in obstacles[:3]]
    return Acquired(
        status="denied",
        conflicts=[each.seen_at(world.now) for each in obstacles],
        text=" ".join([*lines, "Ask again with `queue` to get mail when it is your turn, or work on something else."]),
    )


def replay(world: World, answer: Acquired) -> Acquired:
    lease = world.find(LeaseEntry, answer.lease.id) if answer.lease else None
    return _standing(world, lease, answer.already_held) if lease else answer


def collect(world: World, id: int) -> Acquired:
    """For a caller that is blocked on its place in line: a grant is taken up by being handed to it."""
    lease = world.find(LeaseEntry, id)
    assert lease is not None
    is_new_grant = lease.status == "granted" and not lease.taken_up
    return _standing(world, grants.extend(world, lease) if is_new_grant else lease)


def give_up(world: World, id: int) -> None:
    if (lease := world.state.leases.get(id)) and (lease.status == "queued" or not lease.taken_up):
        endings.end(world, lease, "released", "its caller hung up")


def explain(world: World, caller: Caller, command: Explain) -> Explained:
    name = command.agent.lower()
    # An agent that has never called can be asked about too.
    identity = name if ":" in name or command.token else addresses.resolve(world, name).inbox
    known = world.find(AgentEntry, identity)
    token = command.token or (known.token if known else None if is_agent(identity) else identity)
    resource = canonical(command.resource, known.checkout if known else None, world.state.agents_in)
    policy = world.state.policy
    settings = policy.settings(Requester(world.state.workspace, token, identity), resource)
    numbers = sorted({each.rule for each in settings.values() if each.rule})
    rules = {number: policy.rules[number - 1].model_dump(exclude_none=True) for number in numbers}
    return Explained(token=token, resource=resource, settings=settings, rules=rules, problem=policy.problem)


def resolve(world: World, caller: Caller, resources: list[str]) -> list[str]:
    agent = world.state.agents.get(caller.id)
    names = [canonical(text, agent.checkout if agent else None, world.state.agents_in) for text in resources]
    if sum("*" in name for name in names) > limits.WILDCARD_RESOURCES:
        raise Refusal(
            "over_limit",
            f"At most {limits.WILDCARD_RESOURCES} of the resources may have wildcards.",
            "Name a folder that covers several of them.",
        )
    return list({fold(name): name for name in names}.values())


def _ask_again(world: World, lease: LeaseEntry, asked: LeaseEntry) -> Acquired:
    # A step within a job must not cut short the lease that the job itself renews.
    ttl = max(lease.ttl, asked.ttl) if lease.owner else asked.ttl
    again = lease.but(ttl=ttl, reason=asked.reason or lease.reason)
    if lease.status == "queued":
        return _standing(world, queue.stay(world, again))
    return _standing(world, grants.extend(world, again), already_held=lease.taken_up)


def _standing(world: World, lease: LeaseEntry, already_held: bool = False) -> Acquired:
    lease = lease.seen_at(world.now)
    if lease.status == "granted":
        return Acquired(status="granted", lease=lease, text=wording.previous(lease), already_held=already_held)
    if lease.status != "queued":
        why = wording.reason(lease.note)
        return Acquired(status="denied", lease=lease, text=f"Lease {lease.id} has been {lease.status}{why}.")
    ahead = list(conflicts.ahead(world, lease))
    obstacles = [*islice(conflicts.blockers(world, lease), conflicts.MOST_NAMED), *ahead][: conflicts.MOST_NAMED]
    place = f"number {len(ahead) + 1}" if ahead else "next"
    lines = [wording.held(world, each, lease.holder) for each in obstacles[:3]]
    advice = f"You are {place} in line and will get mail when it is your turn. Work on something else meanwhile."
    seen = [each.seen_at(world.now) for each in obstacles]
    return Acquired(status="queued", lease=lease, conflicts=list(seen), text=" ".join([*lines, advice]))
