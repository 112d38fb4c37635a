"""A lease's life: its grant, its renewal, every way in which it ends, and who is told of that."""

from datetime import timedelta

from iacp.protocol import limits
from iacp.protocol.errors import Refusal
from iacp.protocol.owners import is_a_shell_command
from iacp.protocol.records import Lease, LeaseStatus
from iacp.rules import spans, wording
from iacp.rules.entries import LeaseEntry, Notice, Want
from iacp.rules.leases import conflicts
from iacp.rules.mail import delivery
from iacp.rules.state import signature
from iacp.rules.world import World

OVERDUE = timedelta(seconds=5)
GRACE = timedelta(seconds=30)
FIRST_RIGHT = 60
HUNG_UP = "its caller hung up"


def draft(world: World, holder: str, resources: list[str], ttl: float, **terms: object) -> LeaseEntry:
    """What is being asked for. It has no id until it is granted or queued."""
    fields = {"holder": holder, "resources": resources, "ttl": ttl, **terms}
    times = {"requested_at": world.now, "expires_at": world.now}
    return LeaseEntry.model_validate({"id": 0, "status": "granted", **times, **fields})


def same_as(world: World, asked: LeaseEntry) -> LeaseEntry | None:
    return world.state.leases_like.first(signature(asked))


def grant(world: World, asked: LeaseEntry, lasts: float | None = None) -> LeaseEntry:
    """The caller has made sure that nothing is in the way."""
    if asked.status == "queued":
        world.spans.append(spans.of_lease(asked, world.now, "granted"))
    lease = asked.but(id=id_for(world, asked), status="granted", fence=world.next("fence"), granted_at=world.now)
    if lease.hold_left is not None:
        # Or a holder could outlast its waiters by taking one overlapping lease after another.
        own = (each for each in world.state.held.overlapping(lease.patterns) if lease.is_part_of(each))
        left = [seconds for each in own if (seconds := each.hold_left_at(world.now)) is not None]
        lease = lease.but(hold_left=min([lease.hold_left, *left]))
    return world.announce("lease.granted", lease.lasting(world.now + timedelta(seconds=lasts or lease.ttl), world.now))


def id_for(world: World, asked: LeaseEntry) -> int:
    if asked.id:
        return asked.id
    if limit := limit_reached(world, asked):
        raise Refusal("over_limit", f"{limit}.", "Release some, or lease a folder in place of its files.")
    return world.next("lease")


def extend(world: World, lease: LeaseEntry, lasts: timedelta | None = None) -> LeaseEntry:
    """This also takes up a grant that was made from the queue."""
    renewed = lease.but(had_grace=False, taken_up=True, leaves_at=None)
    until = world.now + (lasts or timedelta(seconds=lease.ttl))
    return world.announce("lease.renewed", renewed.lasting(until, world.now))


def claim(world: World, holder: str, work: str, ttl: float, owner: str | None = None) -> LeaseEntry:
    """The lease behind a claim. The claimed record says who has it, so it conflicts with nothing."""
    asked = draft(world, holder, [work], ttl, kind="claim", owner=owner)
    held = same_as(world, asked)
    return extend(world, held.but(ttl=ttl)) if held else grant(world, asked)


def keep_alive(world: World, agent: str) -> None:
    """A coding agent has no timer, so its activity renews. Not at every call: each renewal is a commit."""
    for lease in world.state.leases_of[agent]:
        left = ((lease.lasts_until or lease.expires_at) - world.now).total_seconds()
        is_its_own = lease.owner is None and lease.status == "granted" and lease.taken_up
        if is_its_own and not lease.is_contested and left < 0.9 * lease.ttl:
            extend(world, lease)


def keep_claims(world: World, agent: str) -> None:
    for lease in world.state.claims_of[agent]:
        if lease.owner is None and (lease.expires_at - world.now).total_seconds() < 0.9 * lease.ttl:
            extend(world, lease)


def present(world: World, lease: Lease) -> Lease:
    """What has become of a lease from an earlier answer."""
    entry = world.find(LeaseEntry, lease.id)
    return entry.seen_at(world.now) if entry else lease


def limit_reached(world: World, asked: LeaseEntry) -> str | None:
    weights, weight = world.state.weights, asked.weight
    if world.state.leases_of.count(asked.holder) >= limits.OPEN_LEASES:
        return f"{asked.holder} is at the limit of {limits.OPEN_LEASES:,} open leases"
    if weights[asked.holder] + weight > limits.HOLDERS_WEIGHT:
        return f"The open leases of {asked.holder} would have more than {limits.HOLDERS_WEIGHT:,} segments"
    if weights.total + weight > limits.WORKSPACES_WEIGHT:
        return f"The open leases of this workspace would have more than {limits.WORKSPACES_WEIGHT:,} segments"
    return None


def end(world: World, lease: LeaseEntry, status: LeaseStatus, note: str = "") -> LeaseEntry:
    if lease.kind != "claim":
        is_preempted = status == "revoked" or (status == "expired" and lease.hold_left_at(world.now) == 0)
        world.spans.append(spans.of_lease(lease, world.now, "preempted" if is_preempted else status))
    ended = lease.but(status=status, note=note, expires_at=min(lease.expires_at, world.now), expires_in=0.0)
    world.announce(f"lease.{status}", ended)
    _tell_the_denied(world, ended)
    return ended


def narrow(world: World, lease: LeaseEntry, kept: list[str], note: str) -> LeaseEntry:
    world.announce("lease.narrowed", lease.but(resources=kept, note=note, wants=[]).seen_at(world.now))
    _tell_the_denied(world, lease)
    return world.state.leases[lease.id]


def fall_due(world: World, lease: LeaseEntry) -> None:
    is_out_of_hold = lease.hold_left_at(world.now) == 0 and lease.pressed_at is not None
    if lease.leaves_at:
        end(world, lease, "released", HUNG_UP)
    elif lease.status == "queued":
        drop(world, lease, "it was not served within a day")
    # So late a finding means that the hub was down or asleep, and the holder had no way to renew.
    elif world.now - lease.expires_at > OVERDUE and not (lease.had_grace or is_out_of_hold):
        grace = min(GRACE, timedelta(seconds=lease.ttl))
        world.announce("lease.reprieved", lease.but(had_grace=True).lasting(world.now + grace, world.now))
    elif is_out_of_hold:
        why = "others had waited for it as long as the policy allows"
        tell_of_loss(world, end(world, lease, "expired", why), f"ended, because {why}")
    elif lease.kind == "edit":
        expire_edit(world, lease)
    else:
        fate = "expired" if lease.taken_up else "was not taken up in time, and has passed on"
        tell_of_loss(world, end(world, lease, "expired"), fate)


def drop(world: World, waiter: LeaseEntry, why: str) -> None:
    end(world, waiter, "dropped", why)
    what = wording.resources(world, waiter.resources, waiter.holder)
    delivery.notify(
        world,
        waiter.holder,
        "lease_dropped",
        f"You are no longer in line for {what} (lease {waiter.id}): {why}. {_again(waiter, 'Ask again')}",
    )


def expire_edit(world: World, lease: LeaseEntry) -> None:
    end(world, lease, "expired")
    if lease.is_contested:
        file = wording.resources(world, lease.resources, lease.holder)
        text = f"Someone else wanted {file}, and you had not edited it for two minutes, so it is no longer yours."
        delivery.notify(world, lease.holder, "lease_lost", f"{text} Read it again before you edit it.")


def tell_of_loss(world: World, lease: LeaseEntry, fate: str) -> None:
    what = wording.resources(world, lease.resources, lease.holder)
    # One that never learnt of a grant still waits for it.
    if lease.fence is None or lease.notice in world.state.items_about:
        text = f"Your lease {lease.id} on {what} {fate}. {_again(lease, 'Ask for it again')}"
        delivery.notify(world, lease.holder, "lease_dropped", text)
    else:
        text = f"Your lease {lease.id} on {what} {fate}. Stop the work that it protected, or acquire it again."
        delivery.notify(world, lease.holder, "lease_lost", text)


def _again(lease: LeaseEntry, otherwise: str) -> str:
    return f"{'Run the command again' if is_a_shell_command(lease.owner) else otherwise} if you still need it."


def ask_to_release(world: World, lease: LeaseEntry, waiter: str, reason: str = "") -> None:
    """Once. Only a lease that the model took by itself, or whose command it can end, is worth waking it for."""
    if lease.taken_up and not lease.knows_of_waiters and waiter != lease.holder:
        what = wording.resources(world, lease.resources, lease.holder)
        text = f"{waiter} is waiting for {what}{wording.reason(reason)}, which you hold."
        kind: Notice = "lease_in_the_way" if lease.kind == "explicit" and lease.owner is None else "lease_wanted"
        if is_a_shell_command(lease.owner):
            kind = "lease_in_the_way"
            text += f" It is freed when your command ends{wording.reason(lease.reason)}."
            text += (
                " Let that finish if it will by itself. If it will not, as a server, end it once you are done with it."
            )
        else:
            text += f" Release lease {lease.id} as soon as you are done with it."
        reminder = delivery.notify(world, lease.holder, kind, text, on_behalf_of=delivery.person_behind(world, waiter))
        world.put(lease.but(knows_of_waiters=True, reminder=reminder))


def remember(world: World, blocker: LeaseEntry, want: Want) -> None:
    """Note on the lease that is in the way whom to tell when it ends."""
    blocker = world.state.leases[blocker.id]
    if not any((each.agent, each.resource) == (want.agent, want.resource) for each in blocker.wants):
        world.put(blocker.but(wants=[*blocker.wants[-limits.RESOURCES :], want]))


def _tell_the_denied(world: World, ended: LeaseEntry) -> None:
    """In the order of their denials. The first one's right to a file is then in the way of the others."""
    freed: dict[str, list[LeaseEntry]] = {}
    for want in ended.wants:
        agent = world.state.agents.get(want.agent)
        if agent is None or (want.agent == world.actor and ended.status == "expired"):
            continue
        edit = draft(world, want.agent, [want.resource], FIRST_RIGHT, kind="edit", place=want.place, taken_up=False)
        if blocker := next(conflicts.blockers(world, edit), None) or next(conflicts.ahead(world, edit), None):
            remember(world, blocker, want)
            continue
        will_hear = agent.state != "idle" or agent.wake != "off" or agent.lingers_at(world.now)
        can_be_kept = not (want.resource.endswith("/") or same_as(world, edit)) and not limit_reached(world, edit)
        freed.setdefault(agent.id, []).append(grant(world, edit) if will_hear and can_be_kept else edit)
    for waiter, edits in freed.items():
        files = wording.resources(world, [each.resources[0] for each in edits], waiter)
        kept = f" It is kept for you for {FIRST_RIGHT} s." if all(each.id for each in edits) else ""
        text = f"{files} is free again: {ended.holder} no longer holds it.{kept}"
        text += " You were about to edit it. Read it again, make your edit, and go on with your work."
        notice = delivery.notify(world, waiter, "file_free", text)
        if len(edits) == 1 and edits[0].id:
            world.put(world.state.leases[edits[0].id].but(notice=notice))
