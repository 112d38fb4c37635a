"""The leases that hooks take for shell commands. Each try has an owner of its own."""

from itertools import count

import pytest

from iacp.protocol.owners import SHELL_COMMAND

PRODUCTION = "deploy:production"
_tries = count()


def run(agent, *resources):
    owner = f"{SHELL_COMMAND}{next(_tries)}"
    return agent.take(*resources or [PRODUCTION], owner=owner, reason="deploy.sh", ttl=60, queue=True)


@pytest.mark.promise("live")
def test_a_second_try_keeps_its_place_and_a_third_takes_up_the_grant(team):
    rollback, a, b = team.agent("rollback"), team.sleeper("a"), team.sleeper("b")
    held = rollback.take(PRODUCTION, reason="roll back 41").lease
    first, _, second = run(a), run(b), run(a)
    assert (second.status, second.lease.id) == ("queued", first.lease.id)
    assert a.moment("stop").proceed
    assert b.moment("stop").proceed

    rollback.leases.release(id=held.id)
    assert b.woken() is None
    assert "Run the command that had to wait" in (told := a.woken())
    assert "roll back 41" in told
    third = run(a)
    assert (third.status, third.lease.id, third.already_held) == ("granted", first.lease.id, False)


def test_a_part_of_the_script_that_had_to_wait_takes_up_its_turn(team):
    rollback, a, b = team.agent("rollback"), team.coder("a"), team.coder("b")
    held = rollback.take(PRODUCTION).lease
    whole, _ = run(a, "db:test", PRODUCTION), run(b)
    rollback.leases.release(id=held.id)
    part = run(a)
    assert (part.status, part.lease.id, part.already_held) == ("granted", whole.lease.id, False)


def test_one_that_missed_its_turn_is_told_to_run_the_command_and_not_to_ask_for_a_lease(team):
    rollback, a = team.agent("rollback"), team.coder("a")
    held = rollback.take(PRODUCTION).lease
    run(a)
    rollback.leases.release(id=held.id)
    team.wait(56)
    assert "Run the command again if you still need it" in a.mail()[-1]


@pytest.mark.promise("exclusive")
def test_two_commands_of_one_session_exclude_each_other(team):
    a = team.coder("a")
    assert [run(a).status, run(a).status] == ["granted", "queued"]


@pytest.mark.parametrize("needed", [[PRODUCTION], [PRODUCTION, "db:main"]])
def test_an_agent_that_took_the_lease_itself_runs_its_command_ahead_of_those_who_wait(team, needed):
    a, b = team.coder("a"), team.coder("b")
    own, _ = a.take(PRODUCTION).lease, run(b)
    answer = run(a, *needed)
    assert (answer.status, answer.already_held) == ("granted", needed == own.resources)
    team.restart()
    assert {each.holder for each in a.leases.list().leases if each.status == "granted"} == {own.holder}


def test_a_script_that_asks_for_the_lease_that_it_runs_under_does_not_wait_for_itself(team):
    a, b = team.coder("a"), team.coder("b")
    outer, _ = run(a).lease, run(b)
    inner = a.take(PRODUCTION, owner="iacp-run", queue=True)
    assert (inner.already_held, inner.lease.id) == (True, outer.id)


@pytest.mark.promise("live")
def test_an_idle_agent_whose_command_is_in_the_way_is_woken_to_end_it(team):
    a, b = team.sleeper("a"), team.coder("b")
    run(a, "port:3000")
    assert a.moment("stop").proceed
    run(b, "port:3000")
    assert "It is freed when your command ends" in (told := a.woken())
    assert "Release lease" not in told
