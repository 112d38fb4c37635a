"""The operations on leases. An acquire is granted, queued or denied, never a mix."""

from datetime import timedelta
from heapq import nsmallest
from itertools import islice
from operator import attrgetter

from iacp.protocol import limits
from iacp.protocol.answers import Acquired, Checked, Explained, Leases, OneLease, Standing
from iacp.protocol.commands import Acquire, Check, Explain, GetLease, ListLeases, Release, Renew
from iacp.protocol.errors import Refusal, invalid, not_found
from iacp.protocol.identity import is_agent
from iacp.protocol.quoting import label
from iacp.protocol.resources import canonical, fold, pattern_of
from iacp.rules import addresses, spans, wording
from iacp.rules.entries import AgentEntry, LeaseEntry
from iacp.rules.leases import conflicts, edits, lifecycle, queue, shell_commands
from iacp.rules.pagination import page
from iacp.rules.policy import Requester
from iacp.rules.world import Caller, World

_MOST_COUNTED = 49


def acquire(world: World, caller: Caller, command: Acquire) -> Acquired:
    resources = resolve(world, caller, command.resources)
    terms = world.state.policy.terms(caller.requester, resources)
    asked = lifecycle.draft(
        world,
        caller.id,
        resources,
        terms.allowed(command.ttl),
        mode=command.mode,
        reason=command.reason,
        owner=command.owner,
        within=command.within,
        priority=terms.priority,
        hold_left=terms.max_hold,
    )
    asked = shell_commands.placed(world, asked)
    if same := lifecycle.same_as(world, asked):
        return _ask_again(world, same, asked)
    if asked.within and (outer := _covering(world, asked)):
        return _answer(world, lifecycle.extend(world, outer), already_held=True)
    obstacles = edits.contest(world, asked) or list(islice(conflicts.ahead(world, asked), conflicts.MOST_NAMED))
    if not obstacles:
        return _answer(world, lifecycle.grant(world, asked))
    if command.queue or command.wait:
        return _answer(world, queue.join(world, asked, obstacles))
    world.spans.append(spans.of_denial(caller.id, conflicts.contended(asked, obstacles), world.now))
    advice = "Ask again with `queue` to get mail when it is your turn, or work on something else."
    return _not_granted(world, asked, obstacles, advice)


def replay_acquire(world: World, answer: Acquired) -> Acquired:
    lease = world.find(LeaseEntry, answer.lease.id) if answer.lease else None
    return _answer(world, lease, answer.already_held) if lease else answer


def collect(world: World, id: int) -> Acquired:
    """For a caller that is blocked on its place in line: a grant is taken up by being handed to it."""
    lease = world.find(LeaseEntry, id)
    assert lease is not None
    if lease.status == "queued" and lease.leaves_at:
        lease = _stay(world, lease)
    is_new_grant = lease.status == "granted" and not lease.taken_up
    return _answer(world, lifecycle.extend(world, lease) if is_new_grant else lease)


def hang_up(world: World, id: int, may_return: bool) -> None:
    if (lease := world.state.leases.get(id)) and (lease.status == "queued" or not lease.taken_up):
        if may_return:
            world.put(lease.but(leaves_at=world.now + timedelta(seconds=limits.RETURN_WITHIN)))
        else:
            lifecycle.end(world, lease, "released", lifecycle.HUNG_UP)


def replay_change(world: World, answer: OneLease) -> OneLease:
    return OneLease(lease=lifecycle.present(world, answer.lease))


def renew(world: World, caller: Caller, command: Renew) -> OneLease:
    lease = world.find(LeaseEntry, command.id)
    if lease is None or lease.holder != caller.id or not lease.is_live:
        fate = f"was {lease.status}" if lease and lease.holder == caller.id else "is not yours"
        raise Refusal(
            "lease_lost",
            f"Lease {command.id} {fate}.",
            "Stop the work that it protected. Acquire it again before you go on.",
        )
    if lease.kind == "edit":
        raise invalid("id", f"lease {lease.id} is an edit lease, which only editing renews")
    if lease.status == "queued":
        return OneLease(lease=_stay(world, lease))
    ttl = world.state.policy.terms(caller.requester, lease.resources).allowed(command.ttl or lease.ttl)
    return OneLease(lease=lifecycle.extend(world, lease.but(ttl=ttl)))


def release(world: World, caller: Caller, command: Release) -> OneLease:
    """Releasing what has ended is no error: the answer's status says how it ended."""
    lease = known(world, command.id)
    if lease.holder != caller.id:
        detail = f"Lease {lease.id} belongs to {lease.holder}."
        raise Refusal("forbidden", detail, "Ask the holder to release it, or a person to revoke it.")
    if not lease.is_live:
        return OneLease(lease=lease)
    kept = _without(lease, resolve(world, caller, command.resources)) if command.resources else []
    has_others = world.state.leases_of.count(lease.holder) > 1
    if has_others and (lease.kind, lease.status) == ("explicit", "granted"):
        edits.release_under(world, lease, [each for each in lease.resources if each not in kept])
        lease = world.state.leases[lease.id]
    if kept:
        return OneLease(lease=lifecycle.narrow(world, lease, kept, command.note))
    return OneLease(lease=lifecycle.end(world, lease, "released", command.note))


def check(world: World, caller: Caller, command: Check) -> Checked:
    (resource,) = resolve(world, caller, [command.resource])
    # Read as one name, so that `deploy:*` is not vouched for by a lease on `deploy:staging`.
    name = pattern_of(resource.removesuffix("/"), edited=True)
    leases = world.state.held.overlapping([name])
    # Judged here too, because with the store failing no expiry can be recorded.
    return Checked(valid=any(lease.fence == command.fence and lease.expires_at > world.now for lease in leases))


def get(world: World, caller: Caller, command: GetLease) -> Standing:
    lease = known(world, command.id)
    waiters = conflicts.waiters_for(world, lease) if lease.status == "granted" else iter(())
    first = nsmallest(conflicts.MOST_NAMED, waiters, key=lambda waiter: waiter.rank)
    return Standing(lease=lease.seen_at(world.now), waiters=list(first))


def list_leases(world: World, caller: Caller, command: ListLeases) -> Leases:
    leases = world.state.leases.all()
    if command.resources:
        patterns = [pattern_of(resource) for resource in resolve(world, caller, command.resources)]
        leases = [*world.state.held.overlapping(patterns), *world.state.queued.overlapping(patterns)]
    if command.holder is not None:
        leases = [lease for lease in leases if lease.holder == command.holder]
    shown, cursor = page(leases, command, key=attrgetter("id"))
    return Leases(leases=[lease.seen_at(world.now) for lease in shown], next=cursor, seq=world.seq)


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
        return _answer(world, _stay(world, again))
    return _answer(world, lifecycle.extend(world, again), already_held=lease.taken_up)


def _covering(world: World, step: LeaseEntry) -> LeaseEntry | None:
    """A lease of a job that it is within, which gives it all that it asks for."""
    wanted = step.patterns
    for held in world.state.held.overlapping(wanted[:1]):
        if held.holder == step.holder and held.owner in step.within and held.mode in ("exclusive", step.mode):
            patterns = held.patterns
            if held.taken_up and all(any(each.covers(pattern) for each in patterns) for pattern in wanted):
                return held
    return None


def _stay(world: World, waiter: LeaseEntry) -> LeaseEntry:
    return queue.stay(world, waiter.but(leaves_at=None))


def _answer(world: World, lease: LeaseEntry, already_held: bool = False) -> Acquired:
    lease = lease.seen_at(world.now)
    if lease.status == "granted":
        return Acquired(status="granted", lease=lease, text=wording.previous(lease), already_held=already_held)
    if lease.status != "queued":
        why = wording.reason(lease.note)
        return Acquired(status="denied", lease=lease, text=f"Lease {lease.id} has been {lease.status}{why}.")
    ahead = list(islice(conflicts.ahead(world, lease), _MOST_COUNTED))
    obstacles = [*islice(conflicts.blockers(world, lease), conflicts.MOST_NAMED), *ahead][: conflicts.MOST_NAMED]
    place = f"number {len(ahead) + 1}{' or later' * (len(ahead) == _MOST_COUNTED)}" if ahead else "next"
    advice = f"You are {place} in line and will get mail when it is your turn. Work on something else meanwhile."
    return _not_granted(world, lease, obstacles, advice)


def _not_granted(world: World, asked: LeaseEntry, obstacles: list[LeaseEntry], advice: str) -> Acquired:
    obstacle = " ".join(wording.held(world, each, asked.holder) for each in obstacles[:3])
    return Acquired(
        status="queued" if asked.id else "denied",
        lease=asked if asked.id else None,
        conflicts=[each.seen_at(world.now) for each in obstacles],
        obstacle=obstacle,
        text=f"{obstacle} {advice}",
    )


def _without(lease: LeaseEntry, released: list[str]) -> list[str]:
    held = {fold(name): name for name in lease.resources}
    for name in released:
        if held.pop(fold(name), None) is None:
            raise invalid("resources", f"{label(name)} is not one of those that lease {lease.id} names")
    return list(held.values())


def known(world: World, id: int) -> LeaseEntry:
    if lease := world.find(LeaseEntry, id):
        return lease
    raise not_found(f"lease {id}", "List the leases to see their ids.")
