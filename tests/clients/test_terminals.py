"""Interactive sessions of the real clients: waking, death, `/clear` and Esc."""

import os
import shutil

import pytest

from iacp.coding.contract import WAKE_LINE
from tests.support.clients import PROGRAMS, ClaudeCode, Codex, sessions_of
from tests.support.machine import eventually
from tests.support.terminal import open_terminal

pytestmark = pytest.mark.slow


def agent(hub, identity):
    return next((each for each in hub.admin.agents.list().agents if each.id == identity), None)


def end_turn(hub, client):
    client.model.answer(client.says("done"))
    eventually(lambda: (found := agent(hub, client.identity)) and (found.state, found.wake) == ("idle", "owner"))


@pytest.mark.parametrize(
    ("client", "flags"),
    [(ClaudeCode, ["--permission-mode", "default"]), (Codex, ["--no-daemon"])],
    ids=["claude", "codex"],
)
def test_an_idle_session_is_woken_by_a_request_and_a_killed_ones_lease_passes_on(hub, machine, client, flags):
    _, (session,) = sessions_of(machine, client)
    terminal = open_terminal(session, *flags)
    session.use("lease", resources=["deploy:production"], ttl=86_400)
    end_turn(hub, session)

    request = hub.admin.messages.post(text="Is it out yet?", to=[session.identity]).message
    woken = session.listen()
    assert WAKE_LINE in woken
    assert f"as you would on their prompt:\n- #{request.id} request from dana (a person) to you" in woken
    end_of_turn = session.try_to_stop()
    assert "Before you finish" in end_of_turn

    waiter = hub.agent("waiter")
    assert waiter.leases.acquire(resources=["deploy:production"], queue=True).status == "queued"
    terminal.kill()
    assert waiter.leases.acquire(resources=["deploy:production"], wait=60).status == "granted"
    assert agent(hub, session.identity) is None
    assert "left without replying" in hub.admin.inbox.list().items[0].message.text


def test_two_codex_terminals_on_one_daemon_are_two_agents_and_each_can_be_woken(hub, machine):
    _, (codex,) = sessions_of(machine, Codex)
    identities = []
    for _ in range(2):
        open_terminal(codex, env={"IACP_AGENT": "codex@mac:1", "IACP_TOKEN": hub.agent_token})
        end_turn(hub, codex)
        identities.append(codex.identity)
    assert len(set(identities)) == 2
    hub.admin.messages.post(text="Only for the first", to=identities[:1])
    codex.listen()
    assert (codex.identity, "Only for the first" in codex.heard) == (identities[0], True)


def test_clear_strands_neither_role_nor_mail_and_esc_leaves_nobody_blocked(hub, machine):
    _, (claude,) = sessions_of(machine, ClaudeCode)
    terminal = open_terminal(claude, "--permission-mode", "default")
    before = claude.identity
    claude.use("status", role="reviewer")
    claude.model.answer(claude.calls("Bash", command="touch risky"))
    eventually(lambda: agent(hub, before).state == "blocked")
    terminal.wait_for("Do you want")
    terminal.press("Escape")
    eventually(lambda: agent(hub, before).state == "idle")

    hub.admin.messages.post(text="Kept for you", to=[before], intent="inform")
    terminal.type("/clear")
    eventually(lambda: agent(hub, before) is None)
    hub.admin.messages.post(text="Still there?", to=[before])
    claude.listen()
    assert claude.identity != before
    assert all(each in claude.heard for each in ("role reviewer", "Kept for you", "Still there?"))


def test_doctor_fails_while_codex_distrusts_the_hooks(hub, machine):
    shop, (codex,) = sessions_of(machine, Codex)
    (machine.root / "bin").mkdir()
    (machine.root / "bin/codex").symlink_to(PROGRAMS / "codex")
    env = {"PATH": f"{machine.root / 'bin'}{os.pathsep}{machine.env['PATH']}"}

    def doctor():
        done = machine.iacp("doctor", cwd=shop, env=env, check=False)
        return done.returncode, "review them with /hooks" in done.stdout

    assert doctor() == (1, True)
    open_terminal(codex, "--no-daemon")
    machine.iacp("setup", "--yes", cwd=shop)
    assert doctor() == (0, False)

    # Reinstalled elsewhere, so that the hooks' command is another.
    (machine.root / "venv").symlink_to(machine.command.parents[1])
    python = machine.root / "venv/bin/python"
    machine.run(python, "-m", "iacp", "setup", cwd=shop)
    reinstalled = machine.run(python, "-m", "iacp", "doctor", cwd=shop, env=env, check=False)
    assert (reinstalled.returncode, "does not trust the hooks for" in reinstalled.stdout) == (1, True)


@pytest.mark.promise("harmless")
@pytest.mark.parametrize(
    ("client", "flags"),
    [(ClaudeCode, ["--permission-mode", "acceptEdits"]), (Codex, ["--no-daemon", "-s", "danger-full-access"])],
    ids=["claude", "codex"],
)
def test_with_the_data_folder_deleted_the_person_sees_no_failure(machine, client, flags):
    shop, (session,) = sessions_of(machine, client)
    shutil.rmtree(machine.data)
    terminal = open_terminal(session, *flags)
    session.write("src/cart.py", "price = 2\n")
    session.model.answer(session.says("That is all."))
    terminal.wait_for("That is all.")
    assert (shop / "src/cart.py").read_text() == "price = 2\n"
    assert [word for word in ("error", "fail", "MCP") if word in terminal.screen()] == []
