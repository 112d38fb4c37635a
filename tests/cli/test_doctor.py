import json

from tests.support.hooks import HookedSession


def failures(machine, folder, **how):
    done = machine.iacp("doctor", "--json", cwd=folder, check=False, **how)
    found = {each["subject"]: each["fix"] for each in json.loads(done.stdout)["findings"] if each["status"] == "fail"}
    assert done.returncode == bool(found)
    assert all(found.values())
    return list(found)


def test_doctor_names_each_fault_with_its_fix(machine):
    shop = machine.repository()
    assert failures(machine, shop) == ["repository", "hub", "Claude Code"]
    hub = machine.serve()
    machine.iacp("setup", "--yes", cwd=shop)
    assert failures(machine, shop) == []
    assert hub.admin.agents.list().agents == []
    assert failures(machine, shop, env={"IACP_TOKEN": "wrong"}) == ["token"]
    HookedSession(machine, shop).prompt()
    assert "stop never" in machine.iacp("doctor", cwd=shop).stdout
    (machine.data / "iacp-entry.py").unlink()
    assert failures(machine, shop) == ["Claude Code"]


def test_the_status_line_shows_an_agents_mail_and_leases_and_brings_none_back(hub, machine):
    session = HookedSession(machine, machine.enabled_repository())

    def line():
        return machine.iacp("status", "--line", input=session.payload("Status")).stdout

    assert line() == "iacp: not joined\n"
    session.edit("a.py")
    hub.admin.messages.post(text="hello", to=[session.identity], intent="inform")
    assert line() == f"{session.identity} | mail 1 | leases 1\n"
    session.fire("SessionEnd")
    line()
    assert hub.admin.agents.list().agents == []
    machine.iacp("stop")
    assert line() == "iacp: hub unreachable\n"
