"""What is particular to each client's payloads. The real clients are in tests/clients."""

from pathlib import Path

import pytest

from iacp.coding import clients, hook
from iacp.coding.relay.monitor import Monitor
from iacp.local.sessions import instance

PATCH = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Delete File: b.py\n*** End Patch\n"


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


@pytest.mark.parametrize(
    ("client", "event", "call"),
    [
        ("copilot", "PreToolUse", {"tool_name": "Edit", "tool_input": PATCH}),
        ("opencode", "tool.execute.before", {"tool": "apply_patch", "args": {"patchText": PATCH}}),
    ],
)
def test_the_patches_of_openais_models_are_guarded_in_other_clients_too(workspace, fire, client, event, call):
    assert fire(client, "one", event, **call) == {}
    assert [lease.resources[0][-4:] for lease in workspace.admin.leases.list().leases] == ["a.py", "b.py"]
    assert "is being edited" in str(fire(client, "two", event, **call))


def test_a_copilot_call_is_known_by_its_command():
    def call(event, command="./deploy.sh"):
        payload = {"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": command}}
        return clients.client("copilot").read(payload).call

    assert call("PreToolUse") == call("PostToolUse") == call("PostToolUseFailure") != call("PostToolUse", "true")


def test_a_copilot_subagents_own_subagent_is_still_the_session(workspace, fire):
    fire("copilot", "one", "UserPromptSubmit", prompt="go")
    edit = {"tool_name": "Write", "tool_input": {"path": "a.py", "file_text": ""}}
    assert fire("copilot", "inner", "PreToolUse", agent_id="inner", parent_agent_id="outer", **edit) == {}
    assert fire("copilot", "inner", "Stop", agent_id="inner", parent_agent_id="outer") == {}
    assert [lease.holder[-6:] for lease in workspace.admin.leases.list().leases] == [instance("one")]


def test_copilots_tools_are_approved_only_with_consent_which_a_later_set_up_keeps(shop):
    def approves(approve_tools):
        for file in clients.settings("copilot").configured(install=True, approve_tools=approve_tools):
            file.save()
        return "allow" in (Path.home() / ".copilot/hooks/iacp.json").read_text()

    assert [approves(False), approves(True), approves(False)] == [False, True, True]


def test_doctor_says_when_copilots_settings_keep_it_unguarded_or_asleep():
    settings = clients.settings("copilot")
    settings.folder().mkdir()
    assert [("not woken" in detail, fix) for detail, fix in settings.diagnose()] == [(True, "")]
    (settings.folder() / "settings.json").write_text('// Mine\n{"experimental": true, "disableAllHooks": true}')
    assert ["disableAllHooks" in fix for _, fix in settings.diagnose()] == [True]
