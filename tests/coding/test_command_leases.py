"""Shell commands that take leases, with the hooks around them and real processes."""

import os
import shutil
import subprocess
import sys
import uuid

import pytest

from tests.support.coders import Office
from tests.support.doctor import findings
from tests.support.hooks import HookedSession
from tests.support.machine import eventually


class Site:
    """A repository whose script waits at a pipe if there is one. Names are its own, since processes are looked for."""

    def __init__(self, office, folder):
        self.admin, self.folder, name = office.hub.admin, folder, uuid.uuid4().hex[:8]
        self.resource, self.deploy = f"deploy:{name}", f"./deploy-{name}.sh production"
        (script := folder / self.deploy.split()[0]).write_text("#!/bin/sh\ncat pipe 2>/dev/null\necho deployed\n")
        script.chmod(0o755)
        (folder / ".iacp.toml").write_text(f'[[command]]\nmatch = "{self.deploy}*"\nlease = "{self.resource}"\n')

    def leases(self):
        return [(each.holder, each.status) for each in self.admin.leases.list(resources=[self.resource]).leases]


@pytest.fixture
def site(office, shop):
    return Site(office, shop)


@pytest.mark.promise("exclusive")
def test_it_is_held_for_the_call_and_the_next_agent_has_its_turn(office, shop, site):
    a, b = office.coder(shop), office.coder(shop)
    denial, end = a.begin("Bash", command=f"TOKEN=secret {site.deploy} --key secret")
    assert (denial, site.leases()) == (None, [(a.identity, "granted")])
    a.listen()
    assert f"{site.resource} is leased by {a.identity}" in (denial := b.run(f"IACP_FORCE=1 {site.deploy}").denial)
    assert ("secret" in denial, "until its command ends." in denial) == (False, True)
    b.must(f"echo {site.deploy}")

    assert end() == ""
    assert " for another " in site.admin.leases.acquire(resources=[site.resource]).obstacle
    assert "Run the command that had to wait" in b.stop()
    assert [b.must(site.deploy).output for _ in range(2)] == ["deployed\n"] * 2
    assert (site.leases(), b.stop()) == ([], None)


@pytest.mark.parametrize("ending", ["Stop", "StopFailure", "UserPromptSubmit", "SessionEnd"])
def test_a_call_that_never_ends_holds_it_until_its_turn_does(office, shop, site, ending):
    (a := office.coder(shop)).begin("Bash", command=site.deploy)
    a.fire("PermissionRequest", tool_name="Bash")
    assert site.leases() == [(a.identity, "granted")]
    a.fire(ending)
    assert site.leases() == []


@pytest.mark.slow
@pytest.mark.parametrize("script", ["{} >/dev/null 2>&1 &", "(sleep 0.1; {}; true) >/dev/null 2>&1 &"])
def test_a_command_in_the_background_holds_it_until_it_has_really_ended(office, shop, site, script):
    os.mkfifo(shop / "pipe")
    (a := office.coder(shop)).must(script.format(site.deploy))
    assert (a.stop(), site.leases()) == (None, [(a.identity, "granted")])
    (shop / "pipe").write_text("go on")
    eventually(lambda: site.leases() == [])


def test_a_like_command_of_another_project_does_not_keep_it(office, shop, site):
    elsewhere = shutil.copytree(shop, shop.with_name("elsewhere"))
    os.mkfifo(elsewhere / "pipe")
    _, end = office.coder(shop).begin("Bash", command=site.deploy)
    office.machine.start(*site.deploy.split(), cwd=elsewhere)
    with (elsewhere / "pipe").open("w"):
        end()
        assert site.leases() == []


def test_a_process_that_shows_no_command_yet_may_be_its_command(office, shop, site):
    """So it is for a moment at each `exec`."""
    _, end = (a := office.coder(shop)).begin("Bash", command=f"{site.deploy} &")
    with subprocess.Popen([""], executable="/bin/sh", cwd=shop, stdin=subprocess.PIPE):
        end()
        assert site.leases() == [(a.identity, "granted")]


def test_a_command_in_the_background_keeps_it_after_going_to_another_folder(office, shop, site):
    os.mkfifo(shop / "pipe")
    (shop / site.deploy.split()[0]).write_text(f"#!/bin/sh\ncd /\ncat {str(shop / 'pipe')!r}\ntrue\n")
    a, command = office.coder(shop), f"{site.deploy} >/dev/null 2>&1 &"
    _, end = a.begin("Bash", command=command)
    a.execute(command)
    with (shop / "pipe").open("w"):
        end()
        assert site.leases() == [(a.identity, "granted")]


@pytest.mark.slow
def test_an_agent_whose_own_server_is_in_the_way_is_told_to_end_it(office, shop, site):
    os.mkfifo(shop / "pipe")
    a, b = office.coder(shop), office.coder(shop)
    a.must(f"{site.deploy} >/dev/null 2>&1 &")
    with (shop / "pipe").open("w"):
        assert ["command of your own" in each.run(site.deploy).denial for each in (a, b)] == [True, False]
        (shop / "pipe").unlink()
    eventually(lambda: site.leases() == [(a.identity, "granted"), (b.identity, "queued")])
    assert a.must(site.deploy).output == "deployed\n"


@pytest.mark.slow
def test_with_no_relay_it_is_renewed_on_the_terms_of_the_hubs_policy(machine):
    office = Office(machine)
    (machine.data / "iacp.toml").write_text('[[rule]]\nresource = "deploy:*"\nmax_ttl = 6\n')
    site = Site(office, office.repository())
    eventually(lambda: site.admin.policy.explain(agent="a@b:c", resource=site.resource).rules)
    (session := HookedSession(machine, site.folder)).prompt()
    assert session.shell(site.deploy) is None
    (first,) = site.admin.leases.list().leases
    assert first.ttl == 6
    eventually(lambda: site.admin.leases.get(id=first.id).lease.expires_at > first.expires_at)
    session.fire("PostToolUse", tool_name="Bash")
    assert site.leases() == []


@pytest.mark.slow
@pytest.mark.promise("bounded")
def test_with_no_relay_a_client_that_dies_within_the_call_does_not_keep_it(office, shop, site):
    (session := HookedSession(office.machine, shop)).prompt()
    payload = session.payload("PreToolUse", tool_name="Bash", tool_input={"command": site.deploy})
    script = "import subprocess, sys; subprocess.run(sys.argv[2:], input=sys.argv[1], text=True); sys.stdin.read()"
    hook = ["sh", "-c", '"$@" >/dev/null; echo called', "sh", *session.command()]
    client = office.machine.start(sys.executable, "-c", script, payload, *hook, stdin=subprocess.PIPE)
    assert client.stdout.readline() == "called\n"
    assert site.leases() == [(session.identity, "granted")]
    client.kill()
    client.wait()
    eventually(lambda: site.leases() == [])


def test_a_script_that_uses_iacp_run_for_the_same_lease_does_not_wait_for_itself(office, shop, site):
    (shop / site.deploy.split()[0]).write_text(f"#!/bin/sh\niacp run --wait 0 --lease {site.resource} -- echo inside")
    assert (office.coder(shop).must(site.deploy).output, site.leases()) == ("inside\n", [])


def test_a_lease_that_the_agent_took_itself_serves_its_command_and_outlasts_it(office, shop, site):
    (a := office.coder(shop)).must(f"iacp lease acquire {site.resource}")
    assert (a.must(site.deploy).output, site.leases()) == ("deployed\n", [(a.identity, "granted")])


def test_a_deadlock_is_a_denial_that_says_the_way_out(office, shop, site):
    a, b = office.coder(shop), office.coder(shop)
    a.must(f"iacp lease acquire {site.resource}-other")
    b.must(f"iacp lease acquire {site.resource}")
    b.run(f"iacp lease acquire --queue {site.resource}-other")
    assert "would be a deadlock" in a.run(site.deploy).denial
    a.leave()
    b.must(site.deploy)


def test_a_command_that_is_denied_for_another_reason_holds_nothing(office, shop, site):
    a, b = office.coder(shop), office.coder(shop)
    a.replace("src/mine.py", "0", "1")
    assert ("is being edited" in b.run(f"{site.deploy} > src/mine.py").denial, site.leases()) == (True, [])


def test_the_rules_of_the_repository_that_a_command_goes_into_hold_too(office, shop, site):
    visitor = office.coder(office.repository())
    visitor.begin("Bash", command=f"cd {str(shop)!r} && {site.deploy}")
    assert site.leases() == [(visitor.identity, "granted")]
    visitor.stop()


def test_a_mistake_is_told_to_the_person_once_and_the_doctor_shows_it(office, shop, site):
    with (shop / ".iacp.toml").open("a") as file:
        file.write('[[command]]\nmatch = "make"\nlease = "a:b"\nrun = "touch ran"\n')
    a = office.coder(shop)
    assert [a.must(each).told for each in ("true", site.deploy)] == ["", ""]
    assert a.told_its_person.count('.iacp.toml, line 7: "run" is none of') == 1
    ok, failed = findings(office.machine, shop, "commands")
    assert (ok["status"], site.resource in ok["detail"]) == ("ok", True)
    assert (failed["status"], "line 7" in failed["detail"]) == ("fail", True)


def test_a_lease_that_the_hub_refuses_is_told_with_its_line_and_the_command_runs(office, shop):
    (shop / ".iacp.toml").write_text(f'[[command]]\nmatch = "true"\nlease = "a:{"*x" * 9}"\n')
    (a := office.coder(shop)).must("true")
    assert "line 3: a command ran with no lease" in a.told_its_person
