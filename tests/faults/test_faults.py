import pytest

from tests.faults.checker import VALIDATORS, judge
from tests.faults.cluster import Cluster
from tests.faults.history import History
from tests.faults.nemesis import KINDS
from tests.faults.run import Plan, record
from tests.faults.workloads import TTL

# What brings each planted bug to light.
EXPOSING = {
    "durable": Plan("sqlite", faults=1, operations=600, kinds=("kill_node",)),
    "ordered": Plan("sqlite", faults=1, operations=400, kinds=("sever_clients",)),
    "once": Plan("sqlite", faults=1, operations=400, kinds=("lose_answers",)),
    "exclusive": Plan("sqlite", faults=0, operations=500),
    "bounded": Plan("sqlite", faults=0, operations=600, at_least=4 * TTL),
    "kept": Plan("sqlite", faults=0, operations=400),
    "live": Plan("sqlite", faults=0, operations=200),
}


def findings_of(plan, bug=""):
    with Cluster(plan.database, bug) as cluster:
        return judge(record(cluster, plan), plan)


@pytest.mark.slow
@pytest.mark.promise("durable")
@pytest.mark.promise("ordered")
@pytest.mark.promise("once")
@pytest.mark.promise("exclusive")
@pytest.mark.promise("bounded")
@pytest.mark.promise("kept")
@pytest.mark.promise("live")
@pytest.mark.parametrize("database", KINDS)
def test_the_promises_hold_through_a_fault_of_every_kind(database):
    assert findings_of(Plan(database, faults=len(KINDS[database]), operations=1200, longest=2, at_least=8 * TTL)) == {}


@pytest.mark.slow
@pytest.mark.promise("exclusive")
@pytest.mark.promise("bounded")
def test_the_promises_hold_when_the_clock_is_a_year_ahead_for_a_moment():
    plan = Plan("sqlite", faults=2, operations=1200, longest=1, at_least=8 * TTL, kinds=("flash_clock",))
    assert findings_of(plan) == {}


@pytest.mark.slow
@pytest.mark.parametrize("promise", [pytest.param(name, marks=pytest.mark.promise(name)) for name in VALIDATORS])
def test_each_validator_catches_a_bug_that_is_planted_in_the_hub(promise):
    assert promise in findings_of(EXPOSING[promise], bug=promise)


def test_a_run_in_which_nothing_happened_fails_though_no_promise_was_broken():
    findings = judge(History("postgres"), Plan("postgres", faults=100, operations=200_000))

    assert findings.keys() == {"too little"}
    assert {
        "answered operations: 0, of at least 200000.",
        "faults: 0, of at least 100.",
        "stale writes refused: 0, of at least 1.",
        "kill_database: never.",
    } <= set(findings["too little"])
