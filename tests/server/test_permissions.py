"""Every operation, with every role and from another workspace."""

import pytest

from iacp.protocol.operations import OPERATIONS

_READS = """
agents.list agents.statuses attention.get bottlenecks.get channels.list inbox.counts inbox.deliveries inbox.list
changes.list
conflicts.list
leases.check leases.conflicts leases.get leases.list messages.history messages.search notes.list policy.explain
summary.get tasks.get tasks.list timeline.get
"""
_WRITES = f"{_READS} inbox.ack messages.delete messages.edit messages.post receipts.confirm"
_MEMBERS = f"""{_WRITES}
conflicts.report
leases.acquire leases.release leases.renew messages.claim notes.set tasks.claim tasks.create tasks.finish
"""
_AGENTS = f"""{_MEMBERS}
agents.await_wake agents.join agents.leave agents.set_state briefing.get changes.report
hooks.report inbox.gate messages.ask
"""
_PEOPLE = f"{_MEMBERS} agents.pause agents.resume channels.set leases.revoke leases.uphold tokens.sign_in"
# Written out, so that a change to the table of operations is also a change here.
ALLOWED = {
    "viewer": f"{_READS} tokens.sign_in",
    "bridge": _WRITES,
    "agent": _AGENTS,
    "person": _PEOPLE,
    "admin": f"{_PEOPLE} tokens.create tokens.invite tokens.list tokens.revoke",
    "invite": "tokens.redeem",
}


@pytest.mark.promise("attributed")
@pytest.mark.parametrize("role", ALLOWED)
def test_a_role_gets_through_to_its_own_operations_and_no_others(workspace, role):
    secret = workspace.admin.tokens.invite(name="x").secret if role == "invite" else workspace.secret("x", role)
    own = {"agent": {"IACP-Agent": "x@mac:1"}, "bridge": {"IACP-As": "slack.x"}}.get(role, {})
    headers = {"Authorization": f"Bearer {secret}", **own}
    statuses = {name: workspace.post(name, headers=headers).status_code for name in OPERATIONS}
    assert set(statuses.values()) <= {200, 403, 422}
    through = {name for name, status in statuses.items() if status != 403}
    assert through == set(ALLOWED[role].split()) == {name for name, each in OPERATIONS.items() if role in each.roles}


@pytest.mark.parametrize("role", ["admin", "person", "agent", "bridge", "viewer"])
def test_another_workspaces_token_sees_and_changes_nothing(workspace, shared_hub, role):
    agent = workspace.agent("x")
    agent.agents.set_state(state="working", detail="private")
    agent.messages.ask(text="private", options=["private"])
    agent.leases.acquire(resources=["db:orders"], reason="private")
    agent.tasks.create(title="private")
    agent.notes.set(key="a", value="private")
    tokens, before = workspace.admin.tokens.list().tokens, agent.agents.list().seq

    stranger = shared_hub.new_workspace()
    own = {"agent": {"IACP-Agent": "x@mac:1"}, "bridge": {"IACP-As": "dana"}}.get(role, {})
    headers = {"Authorization": f"Bearer {stranger.secret('x' if role == 'agent' else 'dana', role)}", **own}
    aimed = {
        "id": 1,
        "messages": [1],
        "ids": [1],
        "reply_to": 1,
        "fence": 1,
        "query": "private",
        "text": "a",
        "key": "a",
        "value": "",
        "resource": "db:orders",
        "resources": ["db:orders"],
        "workspace": tokens[0].workspace,
        "name": "x",
        "state": "idle",
        "moment": "prompt",
        "title": "a",
        "channel": "general",
        "follow_ups": False,
        "agent": "x@mac:1",
        "receipt": agent.messages.history().receipt,
        "host": "mac",
        "paths": [],
    }
    for name, operation in OPERATIONS.items():
        body = {field: value for field, value in aimed.items() if field in operation.command.model_fields}
        answer = stranger.post(name, body | ({"role": "admin"} if name == "tokens.create" else {}), headers=headers)
        assert "private" not in answer.text, name
        assert "workspace" not in body or answer.status_code == 403
    assert agent.agents.list().seq == before
    assert [each.id for each in workspace.admin.tokens.list().tokens] == [each.id for each in tokens]
