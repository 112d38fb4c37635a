import json
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.machine import PROJECT, eventually


def start(machine, script, *options, env=None):
    command = [machine.command, "run", "--lease", "deploy:production", *options, "--", "sh", "-c", script]
    return machine.start(*command, env=env, stdin=subprocess.PIPE, stderr=subprocess.PIPE)


def statuses(hub):
    return [lease.status for lease in hub.admin.leases.list().leases]


def test_it_passes_the_fence_and_the_exit_code_and_releases(hub, machine):
    done = machine.iacp("run", "--lease", "x:1", "sh", "-c", "echo $IACP_FENCE; exit 7", check=False)
    assert (done.stdout, done.returncode, statuses(hub)) == ("1\n", 7, [])
    assert machine.iacp("run", "--lease", "x:1", "no-such-program", check=False).returncode == 127
    assert statuses(hub) == []


@pytest.mark.slow
@pytest.mark.promise("exclusive")
def test_sixteen_processes_under_one_identity_lose_no_update(hub, machine):
    (machine.home / "count").write_text("0")
    add = "n=$(cat count); sleep 0.02; echo $((n + 1)) > count"
    env = {"IACP_TOKEN": hub.agent_token, "IACP_AGENT": "counter@mac:1"}
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda _: machine.iacp("run", "--lease", "file:counter", "sh", "-c", add, env=env), range(80)))
    assert (machine.home / "count").read_text() == "80\n"


def test_a_second_job_of_one_identity_waits_and_the_firsts_end_does_not_free_it(hub, machine):
    first = start(machine, "echo on; read x")
    first.stdout.readline()
    second = start(machine, "echo on; read x")
    assert "Waiting" in second.stderr.readline()
    assert start(machine, "echo never", "--wait", "0.1").wait() == 75
    first.communicate("\n")
    assert second.stdout.readline() == "on\n"
    assert statuses(hub) == ["granted"]


def test_a_nested_run_shares_the_outer_lease_and_leaves_it_held(hub, machine):
    outer = start(machine, f"'{machine.command}' run --lease deploy:production -- true && echo on; read x")
    assert outer.stdout.readline() == "on\n"
    assert statuses(hub) == ["granted"]


def test_it_renews_for_as_long_as_the_command_runs(hub, machine):
    assert start(machine, "sleep 5", "--ttl", "2").wait() == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_signals_reach_the_command(hub, machine, number):
    job = start(machine, "trap 'exit 9' TERM INT; sleep 0.2; echo on; while :; do sleep 0.05; done")
    job.stdout.readline()
    job.send_signal(number)
    assert (job.wait(), statuses(hub)) == (9, [])


def test_a_script_that_is_told_to_stop_leaves_nothing_running_past_the_lease(hub, machine):
    job = start(machine, "sleep 100 & sleep 0.2; echo $!; wait")
    grandchild = psutil.Process(int(job.stdout.readline()))
    job.terminate()
    assert job.wait() == 143
    assert not grandchild.is_running() or grandchild.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("how", ["revoked", "hub gone"])
def test_a_lost_lease_stops_the_command_and_all_it_started(hub, machine, how):
    job = start(machine, "sleep 100 & echo $!; wait", "--ttl", "3")
    grandchild = psutil.Process(int(job.stdout.readline()))
    hub.admin.leases.revoke(id=1) if how == "revoked" else hub.process.kill()
    assert (job.wait(), "lease is lost" in job.stderr.read()) == (75, True)
    assert not grandchild.is_running() or grandchild.status() == psutil.STATUS_ZOMBIE


def test_or_only_warns(hub, machine):
    job = start(machine, "echo on; read x", "--on-lost", "warn")
    job.stdout.readline()
    hub.admin.leases.revoke(id=1)
    assert "lease is lost" in job.stderr.readline()
    job.communicate("\n")
    assert job.returncode == 0


def test_holder_and_waiter_outlive_a_crash_of_the_hub(hub, machine):
    first = start(machine, "echo on; read x")
    first.stdout.readline()
    second = start(machine, "echo on")
    second.stderr.readline()
    hub.crash_and_restart()
    first.communicate("\n")
    assert (first.returncode, second.wait(), second.stdout.read()) == (0, 0, "on\n")


@pytest.mark.promise("fair")
def test_the_worked_example_a_rollback_goes_before_a_deploy_which_is_told(hub, machine):
    page = (PROJECT / "docs/sharing-work.md").read_text()
    (machine.data / "iacp.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    migration = hub.admin.leases.acquire(resources=["deploy:production"]).lease

    def job(name, reason):
        token = machine.iacp("token", "create", name, "--role", "agent").stdout.strip()
        script = f'echo {name} starts >> log; sleep 0.3; echo {name} ends >> log; echo "$IACP_PREVIOUS"'
        process = start(machine, script, "--reason", reason, env={"IACP_TOKEN": token, "IACP_AGENT": f"{name}@ci:1"})
        eventually(lambda: any(lease.reason == reason for lease in hub.admin.leases.list().leases))
        return process

    deploy, rollback = job("deploy", "release 42"), job("rollback", "roll back 41")
    assert re.search(r"priority +10 +rule 1", machine.iacp("policy", "explain", "rollback", "deploy:production").stdout)
    hub.admin.leases.release(id=migration.id)
    (previous, told), _ = deploy.communicate(), rollback.wait()
    assert (machine.home / "log").read_text() == "rollback starts\nrollback ends\ndeploy starts\ndeploy ends\n"
    assert json.loads(previous)["holder"] == "rollback@ci:1"
    assert told.splitlines()[-1] in page
