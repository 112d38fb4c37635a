"""`live`: a session that ended its turn in line is woken once it is in line no more."""

from itertools import pairwise

from tests.faults.workloads import SESSIONS

# A call that was given up may still arrive, and start a turn, for so many seconds.
STRAGGLING = 30


def validate(history):
    for session in SESSIONS:
        given_up = float("-inf")
        for before, call in pairwise(each for each in history.calls if each.client == session):
            given_up = before.ended if before.answer is None else given_up
            is_judged = call.operation == "agents.await_wake" and call.answer and call.began - given_up > STRAGGLING
            # With `retry_in` it is on its way: the first was lost with its answer, or the hour's are used up.
            if is_judged and not (call.answer.wake or call.answer.retry_in):
                yield f"{session} slept on, though lease {before.answer.lease.id} was {before.answer.lease.status}."
