"""The webhooks' endpoints and tokens. What becomes of their news is tested with the rules."""

import json
from urllib.parse import urlencode

import pytest

from iacp.protocol.operations import OPERATIONS
from tests.support.machine import Machine
from tests.support.webhooks import Sender, alert, notification, workflow_run

DOWN = notification(alert("Down"))
RED = workflow_run("failure", name="Unit + e2e, 100% für")


def keys(workspace):
    return [note.key for note in workspace.admin.notes.list().notes]


def code(answer):
    return answer.status_code, answer.json()["code"]


@pytest.mark.promise("attributed")
def test_a_webhooks_token_posts_webhooks_and_gets_through_nowhere_else(workspace):
    sender = Sender.of(workspace)
    assert sender.alertmanager(DOWN).text == "Firing: 1."
    assert sender.github(*RED).text == "The default branch is red."
    assert [note.author for note in workspace.admin.notes.list().notes] == ["webhook/ci"] * 2

    http, own = workspace.http, {"Authorization": f"Bearer {sender.secret}"}
    paths = [*(f"/v1/{name}" for name in OPERATIONS), "/mcp", "/sign-out"]
    answers = [http.post(path, headers=own) for path in paths]
    answers += [http.get(path, headers=own) for path in ("/v1/events", "/metrics")]
    answers += [http.post("/v1/notes.list", headers=own | {name: "a@mac:1"}) for name in ("IACP-Agent", "IACP-As")]
    assert {each.json()["detail"] for each in answers} == {"This token can only post webhooks."}
    assert http.post("/app/mcp", headers=own).status_code == 401
    assert http.post("/sign-in", json={"code": sender.secret}).status_code == 401


def test_no_other_token_posts_a_webhook_nor_does_a_revoked_one(workspace):
    revoked = workspace.admin.tokens.create(name="old", role="webhook")
    workspace.admin.tokens.revoke(id=revoked.token.id)
    for secret in (workspace.token, workspace.agent_token, workspace.secret("v", "viewer"), revoked.secret):
        sender = Sender(workspace.url, secret)
        assert sender.alertmanager(DOWN).status_code == (401 if secret == revoked.secret else 403)
        assert sender.github(*RED).status_code == 401
    assert keys(workspace) == []


def test_a_signature_is_of_that_body_and_for_that_workspace(workspace, shared_hub):
    sender, other = Sender.of(workspace), shared_hub.new_workspace()
    assert code(sender.github(*RED, signed=b"{}")) == (401, "unauthorized")
    for headers in ({}, {"X-Hub-Signature-256": b"sha256=\xff"}, {"Authorization": f"Bearer {sender.secret}"}):
        answer = sender.http.post("github", json=RED[1], headers=headers, params={"workspace": sender.workspace})
        assert code(answer) == (401, "unauthorized")
    for sender.workspace in (Sender.of(other).workspace, "missing"):
        assert f"in the workspace {sender.workspace}" in sender.github(*RED).json()["detail"]
    assert keys(workspace) == keys(other) == []


def test_githubs_form_reads_like_its_json_and_its_other_events_are_accepted(workspace):
    sender = Sender.of(workspace)
    assert sender.github("ping", {"zen": "Hello"}).text.startswith("The secret is right")
    assert sender.github("push", {}).text.startswith("Ignored")
    sender.github(RED[0], urlencode({"payload": json.dumps(RED[1], ensure_ascii=False)}).encode())
    assert "Unit + e2e, 100% für" in workspace.admin.notes.list().notes[0].value
    assert sender.github(*RED).text == "Ignored: this, or something newer, has come before."


def test_bad_input_is_refused_with_its_cause(workspace):
    sender = Sender.of(workspace)
    refusals = {
        "groupKey: Field required.": sender.alertmanager({"status": "firing"}),
        "ttl: 'soon' is not a duration": sender.alertmanager(DOWN, ttl="soon"),
        "ttl: it is from 1s to 7d.": sender.alertmanager(DOWN, ttl="0"),
        "Invalid JSON": sender.github("status", b"{"),
        "check_run: Field required.": sender.github("check_run", RED[1]),
        "workspace: a name is": sender.http.post("github?workspace=a/b"),
        "There is no such webhook.": sender.http.post("gitlab"),
        "GET is not served here.": sender.http.get("github"),
    }
    for cause, answer in refusals.items():
        assert answer.is_client_error
        assert answer.json()["detail"].startswith(cause)


def test_a_storm_of_megabytes_is_taken_and_expires_by_itself(workspace):
    storm = notification(*(alert("Down", "x" * 1000, node=str(number)) for number in range(2000)))
    assert Sender.of(workspace).alertmanager(storm, ttl="1s").text == "Firing: 2000."
    events = workspace.admin.events(0)
    assert [next(events).type for _ in range(2)] == ["note.set", "note.cleared"]
    events.close()


@pytest.mark.only_on("sqlite")
def test_the_command_line_makes_a_token_whose_secret_the_hub_does_not_keep(machine, hub):
    secret = machine.iacp("token", "create", "github", "--role", "webhook").stdout.strip()
    assert Sender(hub.url, secret).github(*RED).is_success
    assert machine.iacp("token", "list").stdout.splitlines()[-1].split()[1:3] == ["github", "webhook"]
    assert not any(secret[-64:].encode() in file.read_bytes() for file in machine.data.iterdir() if file.is_file())


@pytest.mark.slow
@pytest.mark.only_on("postgres")
def test_any_node_takes_a_signature_and_knows_a_repeat(hub, database):
    with Machine(database=database) as machine:
        second = machine.serve()
        sender = Sender.of(hub.new_workspace())
        assert Sender(second.url, sender.secret).github(*RED).text == "The default branch is red."
        assert sender.github(*RED).text.startswith("Ignored")
