"""What is particular to each client's payloads. The real clients are in tests/clients."""

import json

import pytest

from iacp.local.sessions import instance


@pytest.fixture
def fire(hub, machine):
    shop = machine.enabled_repository()

    def fire(client, session, event, **fields):
        payload = {"session_id": session, "cwd": str(shop), "hook_event_name": event, "a_new_field": 1, **fields}
        return json.loads(machine.iacp("hook", client, input=json.dumps(payload)).stdout or "{}")

    return fire


def test_a_codex_patch_leases_every_file_that_it_names_or_none(hub, fire):
    def patch(session, body):
        command = f"*** Begin Patch\n{body}\n*** End Patch\n"
        return fire("codex", session, "PreToolUse", tool_name="apply_patch", tool_input={"command": command})

    assert patch("one", "*** Update File: a.py\n*** Move to: b.py\n+*** Add File: no.py\n*** Delete File: c.py") == {}
    denial = patch("two", "*** Add File: d.py\n+x\n*** Update File: b.py")
    assert (list(denial), denial["hookSpecificOutput"]["permissionDecision"]) == (["hookSpecificOutput"], "deny")
    assert [lease.resources[0][-4:] for lease in hub.admin.leases.list().leases] == ["a.py", "b.py", "c.py"]
    fire("codex", "one", "Interrupt")
    assert hub.admin.leases.list().leases == []


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_events_from_a_subagent_that_never_started_are_its_parents(hub, fire, client):
    assert fire(client, "one", "PostToolUse", agent_id="unknown") == {}
    assert fire(client, "one", "SubagentStop", agent_id="unknown") == fire(client, "one", "Novelty") == {}
    assert [agent.id.partition(":")[2] for agent in hub.admin.agents.list().agents] == [instance("one")]


def test_geminis_unmarked_subagent_is_not_given_its_parents_mail(hub, fire):
    assert fire("gemini", "one", "SessionStart", source="startup") == {}
    assert "You are gemini@" in str(fire("gemini", "one", "BeforeAgent", prompt="go"))
    fire("gemini", "one", "BeforeTool", tool_name="invoke_agent")
    hub.admin.messages.post(text="for the parent", to=["gemini"])
    assert fire("gemini", "one", "AfterTool", tool_name="write_file") == {}
    assert "for the parent" in str(fire("gemini", "one", "AfterTool", tool_name="invoke_agent"))


def test_gemini_is_briefed_whole_after_compress_but_not_after_the_automatic_event(fire):
    fire("gemini", "one", "BeforeAgent", prompt="go")
    for trigger, is_whole in (("auto", False), ("manual", True)):
        fire("gemini", "one", "PreCompress", trigger=trigger)
        assert ("You are" in str(fire("gemini", "one", "BeforeAgent", prompt="go"))) == is_whole
