"""A lease that is asked for `within` another job."""

from itertools import product

import pytest

from iacp.protocol.resources import pattern_of
from tests.support.team import refused

pytestmark = pytest.mark.promise("exclusive")


def step(agent, owner, *resources, within=("job",), **terms):
    return agent.leases.acquire(resources=list(resources), owner=owner, within=list(within), **terms)


@pytest.mark.parametrize(
    ("held", "wanted"),
    [
        (["db:a"], "db:a"),
        (["db:a"], "db:a/orders"),
        (["db:a", "db:b"], "db:b"),
        (["db:*"], "db:a"),
        (["file:shop/**/*.py"], "file:shop/src/a.py"),
    ],
)
def test_steps_share_a_lease_that_covers_them(team, held, wanted):
    agent = team.agent("a")
    outer = agent.leases.acquire(resources=held, owner="job").lease
    answers = [step(agent, "1", wanted), step(agent, "2", wanted, mode="shared")]
    assert [(each.lease.id, each.already_held) for each in answers] == [(outer.id, True)] * 2


@pytest.mark.parametrize(
    ("mode", "wanted"),
    [
        ("exclusive", ["db:other"]),
        ("exclusive", ["db:a"]),
        ("exclusive", ["db:a/1", "db:other"]),
        ("shared", ["db:a/1"]),
    ],
)
def test_steps_that_want_more_pass_their_job_and_exclude_each_other(team, mode, wanted):
    agent = team.agent("a")
    agent.leases.acquire(resources=["db:a/1"], owner="job", mode=mode)
    team.agent("outsider").leases.acquire(resources=[*wanted, "db:a/1"], queue=True)
    first, second = (step(agent, owner, *wanted, queue=True) for owner in "12")
    assert (first.status, first.already_held, second.status) == ("granted", False, "queued")
    team.restart()
    agent.leases.release(id=first.lease.id)
    assert agent.leases.get(id=second.lease.id).lease.status == "granted"


def test_naming_the_owner_of_another_identitys_lease_gives_nothing(team):
    team.agent("a").leases.acquire(resources=["db:a"], owner="job")
    assert step(team.agent("b"), "1", "db:a").status == "denied"


@pytest.mark.promise("fair")
def test_a_job_waits_with_its_steps_so_their_deadlock_is_refused(team):
    agent = team.agent("a")
    agent.leases.acquire(resources=["db:a"], owner="job")
    agent.leases.acquire(resources=["db:b"], owner="rival")
    assert step(agent, "1", "db:b", within=["job", "middle"], queue=True).status == "queued"
    with refused("deadlock"):
        step(agent, "2", "db:a", within=["rival"], queue=True)


def test_a_pattern_covers_another_only_if_it_has_every_name_of_that():
    def paths(segments):
        return ["file:" + "/".join(each) for depth in (1, 2, 3) for each in product(segments, repeat=depth)]

    names = [pattern_of(each, edited=True) for each in paths(["a", "b", "a.py", "b.py"])]
    patterns = map(pattern_of, paths(["a", "a.py", "*", "*.py", "**"]))
    covered = {pattern: {name for name in names if pattern.overlaps(name)} for pattern in patterns}
    pairs = [(outer, inner) for outer, inner in product(covered, repeat=2) if outer.covers(inner)]
    assert len(pairs) > len(covered)
    assert [(outer, inner) for outer, inner in pairs if not covered[inner] <= covered[outer]] == []
