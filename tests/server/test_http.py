import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

from iacp.protocol.operations import OPERATIONS
from iacp.sdk import Client
from tests.support.team import refused


def problem(response):
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["next_step"]
    return response.status_code, response.json()["code"]


@pytest.mark.parametrize(
    ("operation", "body", "status", "code", "named"),
    [
        ("messages.post", b'{"text": ', 400, "malformed_body", "JSON"),
        ("messages.post", b"[]", 400, "malformed_body", "object"),
        ("messages.post", b'{"text": "\xff"}', 400, "malformed_body", "JSON"),
        ("messages.post", b'{"text": "\\ud800"}', 400, "malformed_body", "JSON"),
        ("messages.post", b"[" * 100_000, 400, "malformed_body", "JSON"),
        ("notes.list", {f"k{number}": 0 for number in range(3000)}, 400, "malformed_body", "3,000 faults"),
        ("messages.post", {"txet": "hi"}, 422, "unknown_field", "txet"),
        ("messages.post", {"text": "hi", "sender": "dana"}, 422, "unknown_field", "sender"),
        ("messages.post", {"text": 5}, 422, "invalid_field", "text"),
        ("messages.post", {"text": "é" * 32_769}, 422, "over_limit", "65536"),
        ("messages.post", {"text": "x" * 1_100_000}, 413, "body_too_large", "1048576"),
        ("messages.post", {"text": "hi", "to": ["dana"] * 101}, 422, "over_limit", "100"),
        ("messages.post", {"text": "hi", "reply_to": 2**70}, 422, "invalid_field", "reply_to"),
        ("messages.post", {"text": "hi", "reply_to": 99}, 404, "not_found", "99"),
        ("messages.history", {"cursor": "²"}, 422, "invalid_field", "cursor"),
        ("agents.join", {"checkout": {"repo": "a/b", "root": "/a", "brnch": "x"}}, 422, "unknown_field", "brnch"),
        ("agents.join", {"checkout": {"repo": "a/b", "root": "here"}}, 422, "invalid_field", "root"),
        ("agents.join", {"role": "iacp"}, 422, "invalid_field", "hub's own name"),
        ("agents.set_state", {"state": "offline"}, 422, "invalid_field", "state"),
        ("leases.acquire", {"resources": ["src/a.py"]}, 422, "bad_resource", "checkout"),
        ("leases.acquire", {"resources": ["x:1"] * 257}, 422, "over_limit", "256"),
        ("leases.acquire", {"resources": ["x:1"], "ttl": 86_401}, 422, "over_limit", "86400"),
        ("leases.acquire", b'{"resources": ["x:1"], "ttl": NaN}', 422, "invalid_field", "ttl"),
        ("inbox.list", {"wait": 301}, 422, "over_limit", "300"),
        ("leases.aquire", {}, 404, "not_found", "aquire"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_named_and_changes_nothing(workspace, operation, body, status, code, named):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = workspace.post(operation, agent="a", content=content)
    assert problem(response) == (status, code)
    assert named in response.json()["detail"]
    assert workspace.admin.agents.list().seq == 0


@pytest.mark.promise("attributed")
def test_a_caller_is_only_who_its_token_allows(workspace):
    def attempt(token, agent=None):
        headers = {"Authorization": f"Bearer {token}", **({"IACP-Agent": agent} if agent else {})}
        return workspace.http.post("/v1/messages.post", headers=headers, json={"text": "hi"})

    assert problem(attempt("wrong")) == (401, "unauthorized")
    assert problem(attempt(workspace.agent_token)) == (400, "bad_identity")
    assert problem(attempt(workspace.agent_token, "dana")) == (400, "bad_identity")
    assert problem(attempt(workspace.agent_token, "iacp")) == (400, "bad_identity")
    assert problem(attempt(workspace.agent_token, "a@macbook:1")) == (403, "forbidden")
    assert problem(attempt(workspace.token, "a@mac:1")) == (403, "forbidden")
    assert problem(attempt(workspace.secret("wall", "viewer"))) == (403, "forbidden")
    assert attempt(workspace.agent_token, "A@Mac:1").json()["message"]["sender"] == "a@mac:1"
    assert [event.actor for event in islice(workspace.admin.events(0), 2)] == ["a@mac:1"] * 2


def test_workspaces_do_not_see_each_other(workspace, shared_hub):
    other = shared_hub.new_workspace()
    workspace.admin.messages.post(text="our secret")
    workspace.admin.leases.acquire(resources=["deploy:production"])
    assert other.admin.messages.search(query="secret").messages == other.admin.messages.history().messages == []
    assert other.agent("a").leases.acquire(resources=["deploy:production"]).status == "granted"
    with refused("forbidden"):
        other.admin.tokens.create(name="spy", role="admin", workspace="default")


def test_a_token_shows_its_use_and_ends_when_revoked_or_expired(workspace):
    made = workspace.admin.tokens.create(name="eli", role="person")
    brief = Client(workspace.url, workspace.secret("fay", "person", ttl=1))
    eli = Client(workspace.url, made.secret)
    stream = eli.events(0)
    eli.messages.post(text="hi")
    next(stream)
    assert next(each for each in workspace.admin.tokens.list().tokens if each.name == "eli").used_at
    workspace.admin.tokens.revoke(id=made.token.id)
    time.sleep(1)
    for attempt in (lambda: next(stream), eli.agents.list, brief.agents.list):
        with refused("unauthorized"):
            attempt()


@pytest.mark.parametrize("path", ["/healthz", "/mcp", "/v1/events"])
@pytest.mark.parametrize("header", [{"Host": "evil.example"}, {"Origin": "https://evil.example"}, {"Origin": "null"}])
def test_a_web_page_cannot_reach_the_hub(workspace, path, header):
    assert problem(workspace.http.get(path, headers=workspace.headers() | header)) == (403, "wrong_host")


def test_the_openapi_document_has_every_operation_and_no_dangling_reference(workspace):
    response = workspace.http.get("/openapi.json")
    document = response.json()
    assert set(document["paths"]) == {f"/v1/{name}" for name in (*OPERATIONS, "events")}
    references = {part.partition('"')[0] for part in response.text.split("#/components/schemas/")[1:]}
    assert references == set(document["components"]["schemas"])


@pytest.mark.promise("exclusive")
def test_of_sixteen_agents_that_ask_together_one_is_granted_and_the_others_hold_nothing(workspace):
    agents = [workspace.agent(f"a{number}") for number in range(16)]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda agent: agent.leases.acquire(resources=["deploy:production"]), agents))
    ((winner, lease),) = [(agent, answer.lease) for agent, answer in zip(agents, answers, strict=True) if answer.lease]
    winner.leases.release(id=lease.id)
    assert workspace.admin.leases.list().leases == []


@pytest.mark.promise("once")
def test_a_post_whose_answer_was_lost_is_one_message(workspace):
    headers = {**workspace.headers(), "Host": "localhost", "Idempotency-Key": "k", "Content-Length": 13}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    with socket.create_connection(("127.0.0.1", int(workspace.url.rpartition(":")[2]))) as connection:
        connection.sendall(f'POST /v1/messages.post HTTP/1.1\r\n{head}\r\n{{"text":"hi"}}'.encode())
        next(workspace.admin.events(0))
    assert workspace.post("messages.post", {"text": "hi"}, headers={"Idempotency-Key": "k"}).status_code == 200
    assert len(workspace.admin.messages.history().messages) == 1


def test_a_long_poll_returns_with_the_next_item(workspace):
    agent = workspace.agent("a")
    agent.agents.join()
    workspace.admin.messages.post(text="old", to=["a"])
    (old,) = agent.inbox.list().items
    assert agent.inbox.list(after=old.id, wait=0.05).items == []
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(agent.inbox.list, after=old.id, wait=200)
        workspace.admin.messages.post(text="new", to=["a"])
        assert [item.message.text for item in waiting.result(30).items] == ["new"]
