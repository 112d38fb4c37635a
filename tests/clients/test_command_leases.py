"""A real session's deploy meets a rollback."""

import os

import pytest

from tests.support.clients import ClaudeCode, Codex, sessions_of
from tests.support.machine import eventually
from tests.support.terminal import open_terminal

pytestmark = [pytest.mark.slow, pytest.mark.promise("live")]

FLAGS = {
    ClaudeCode: ["--allowedTools", "Bash", "--permission-mode", "acceptEdits"],
    Codex: ["-s", "danger-full-access", "-a", "never"],
}
# How each is asked to come back before its command has ended.
IN_THE_BACKGROUND = {
    ClaudeCode: lambda session, command: session.act(session.calls("Bash", command=command, run_in_background=True)),
    Codex: lambda session, command: session.shell(f"setsid {command} >/dev/null 2>&1 & sleep 0.2"),
}


@pytest.mark.parametrize("client", FLAGS)
def test_a_deploy_is_denied_during_a_rollback_and_runs_by_itself_afterwards(hub, machine, client):
    shop, (session,) = sessions_of(machine, client)
    # Each client has a stage of its own, since the machine's processes are looked through.
    stage = f"production-{client.__name__}"
    (shop / ".iacp.toml").write_text(f'[[command]]\nmatch = "./deploy.sh {stage}*"\nlease = "deploy:production"\n')
    (shop / "deploy.sh").write_text("#!/bin/sh\ncat ~/pipe\necho deployed >> ~/log\n")
    (shop / "deploy.sh").chmod(0o755)
    log, rollback = machine.home / "log", hub.agent("rollback")
    open_terminal(session, *FLAGS[client])

    with rollback.lease("deploy:production", reason="roll back 41"):
        assert "roll back 41" in session.shell(f"./deploy.sh {stage}")
        session.model.answer(session.says("I will deploy at my turn."))
        eventually(lambda: {each.id: each.state for each in hub.admin.agents.list().agents}[session.identity] == "idle")
        assert not log.exists()
    assert "Run the command that had to wait" in session.listen()
    session.shell(f"./deploy.sh {stage}")
    assert (log.read_text(), hub.admin.leases.list().leases) == ("deployed\n", [])

    os.mkfifo(machine.home / "pipe")
    IN_THE_BACKGROUND[client](session, f"./deploy.sh {stage}")
    assert rollback.leases.acquire(resources=["deploy:production"]).status == "denied"
    (machine.home / "pipe").write_text("go on")
    with rollback.lease("deploy:production", wait=60):
        assert log.read_text() == "deployed\n" * 2
