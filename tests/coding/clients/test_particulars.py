"""What is particular to each client's payloads. The real clients are in tests/clients."""

from pathlib import Path

import pytest

from iacp.coding import clients, hook
from iacp.coding.relay.monitor import Monitor
from iacp.local.sessions import instance


@pytest.fixture
def fire(shop):
    def fire(client, session, event, **fields):
        payload, printed = {"session_id": session, "cwd": str(shop), "hook_event_name": event, **fields}, [{}]
        hook.handle(clients.client(client), payload, printed.append)
        return printed[-1]

    return fire


def test_a_codex_patch_leases_every_file_that_it_names_or_none(workspace, fire):
    def patch(session, body):
        command = f"*** Begin Patch\n{body}\n*** End Patch\n"
        return fire("codex", session, "PreToolUse", tool_name="apply_patch", tool_input={"command": command})

    assert patch("one", "*** Update File: a.py\n*** Move to: b.py\n+*** Add File: no.py\n*** Delete File: c.py") == {}
    denial = patch("two", "*** Add File: d.py\n+x\n*** Update File: b.py")
    assert (list(denial), denial["hookSpecificOutput"]["permissionDecision"]) == (["hookSpecificOutput"], "deny")
    assert [lease.resources[0][-4:] for lease in workspace.admin.leases.list().leases] == ["a.py", "b.py", "c.py"]
    fire("codex", "one", "Interrupt")
    assert [lease.holder[-6:] for lease in workspace.admin.leases.list().leases] == [instance("two")]


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_events_from_a_subagent_that_never_started_are_its_parents(workspace, fire, client):
    assert fire(client, "one", "PostToolUse", agent_id="unknown") == {}
    assert fire(client, "one", "SubagentStop", agent_id="unknown") == fire(client, "one", "Novelty") == {}
    assert [agent.id.partition(":")[2] for agent in workspace.admin.agents.list().agents] == [instance("one")]


def test_geminis_unmarked_subagent_is_not_given_its_parents_mail(workspace, fire):
    assert list(fire("gemini", "one", "SessionStart", source="startup")) == ["systemMessage"]
    assert "You are gemini@" in str(fire("gemini", "one", "BeforeAgent", prompt="go"))
    fire("gemini", "one", "BeforeTool", tool_name="invoke_agent")
    workspace.admin.messages.post(text="for the parent", to=["gemini"])
    assert fire("gemini", "one", "AfterTool", tool_name="write_file") == {}
    assert "for the parent" in str(fire("gemini", "one", "AfterTool", tool_name="invoke_agent"))


def test_gemini_is_briefed_whole_after_compress_but_not_after_the_automatic_event(fire):
    fire("gemini", "one", "BeforeAgent", prompt="go")
    for trigger, is_whole in (("auto", False), ("manual", True)):
        fire("gemini", "one", "PreCompress", trigger=trigger)
        assert ("You are" in str(fire("gemini", "one", "BeforeAgent", prompt="go"))) == is_whole


def test_claude_desktop_is_not_taken_for_claude_code_whose_hooks_it_does_not_run():
    client = Monitor("claude-ai").process.client
    assert (client.agent, client.mcp_name) == ("claude", "")


@pytest.mark.promise("harmless")
def test_when_git_is_slow_the_command_runs_the_person_is_told_once_and_its_writes_are_still_guarded(fire, monkeypatch):
    def shell(session, command):
        return fire("claude-code", session, "PreToolUse", tool_name="Bash", tool_input={"command": command})

    assert shell("one", "echo 1 > a.py") == {}
    Path("git").write_text("#!/bin/sh\nexec sleep 30\n")
    Path("git").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()), prepend=":")
    assert "took too long" in shell("two", "git stash")["systemMessage"]
    assert shell("two", "git stash") == {}
    assert "is being edited" in str(shell("two", "git stash; rm a.py"))
