"""Judges a history: a validator for each promise, and two checks on the run itself."""

from collections import Counter

from tests.faults.nemesis import KINDS
from tests.faults.validators import bounded, durable, exclusive, kept, live, once, ordered

VALIDATORS = {
    "durable": durable.validate,
    "ordered": ordered.validate,
    "once": once.validate,
    "exclusive": exclusive.validate,
    "bounded": bounded.validate,
    "kept": kept.validate,
    "live": live.validate,
}
# What the workloads bring on themselves, by outliving their leases.
EXPECTED_REFUSALS = {None, "lease_lost", "claim_lost"}


def judge(history, plan) -> dict[str, list[str]]:
    """What is wrong, under the name of each check that fails."""
    findings = {name: list(validate(history)) for name, validate in VALIDATORS.items()}
    findings["mishaps"] = list(_mishaps(history))
    findings["too little"] = list(_shortfalls(history, plan))
    return {name: found for name, found in findings.items() if found}


def figures(history) -> dict[str, int]:
    """How much happened."""
    types = Counter(event.type for event in history.log)
    return {
        "faults": len(history.faults),
        "answered operations": sum(call.answer is not None for call in history.calls),
        "refused operations": sum(call.refusal is not None for call in history.calls),
        "unknown outcomes": sum(call.answer is None and call.refusal is None for call in history.calls),
        "answers cut off": history.answers_lost,
        "commits cut off": history.commits_lost,
        "events": len(history.log),
        "watched events": sum(map(len, history.sightings.values())),
        "grants": types["lease.granted"],
        "denials": sum(call.answer.status == "denied" for call in history.answered("leases.acquire")),
        "waits": types["lease.queued"],
        "renewals": types["lease.renewed"],
        "expiries": types["lease.expired"],
        "graces": types["lease.reprieved"],
        "fenced writes": sum(history.increments),
        "stale writes refused": history.increments.count(False),
        "messages": len(history.answered("messages.post")),
        "inbox items listed": sum(len(call.answer.items) for call in history.answered("inbox.list")),
        "tasks done": types["task.done"],
        "wake-ups": types["agent.woken"],
    }


def _mishaps(history):
    yield from history.mishaps
    refusals = Counter((call.operation, call.refusal) for call in history.calls)
    for (operation, code), times in refusals.items():
        if code not in EXPECTED_REFUSALS:
            yield f"{operation} was refused with {code} {times} time(s)."
    for call in history.closing:
        if call.answer is None:
            yield f"With the faults over, {call.operation} got {call.refusal or 'no answer'}."


def _shortfalls(history, plan):
    """A validator that has nothing to look at finds nothing wrong."""
    kinds, counted = plan.kinds or KINDS[plan.database], figures(history)
    least = dict.fromkeys(counted.keys() - {"refused operations", "unknown outcomes", "graces"}, 1) | {
        "faults": plan.faults,
        "answered operations": plan.operations,
        "answers cut off": int("lose_answers" in kinds),
        "commits cut off": int("cut_after_commit" in kinds),
    }
    for name, count in counted.items():
        if count < least.get(name, 0):
            yield f"{name}: {count}, of at least {least[name]}."
    for kind in sorted(set(kinds) - {fault.kind for fault in history.faults}):
        yield f"{kind}: never."
