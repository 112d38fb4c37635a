import asyncio
from base64 import urlsafe_b64encode
from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import AuthorizationCodeResult, OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import OAuthClientMetadata

from iacp.sdk import Client as HubClient
from tests.support.machine import plain_http

REDIRECT = "http://127.0.0.1:9/callback"
VERIFIER = "v" * 50


def query(response):
    return dict(parse_qsl(urlsplit(response.headers["Location"]).query))


class Flow:
    """An OAuth client, one request at a time."""

    def __init__(self, hub, name="Chat"):
        self.hub, self.http = hub, hub.http
        metadata = {"redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none", "client_name": name}
        self.id = self.http.post("/register", json=metadata).json()["client_id"]

    def authorize(self, **changes):
        challenge = urlsafe_b64encode(sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
        asked = {"response_type": "code", "client_id": self.id, "redirect_uri": REDIRECT, "state": "s"}
        return self.http.get("/authorize", params={**asked, "code_challenge": challenge, **changes})

    def consent(self, code):
        return self.http.post(self.authorize().headers["Location"], data={"code": code})

    def code(self, person=None):
        return query(self.consent((person or self.hub.admin).tokens.sign_in().secret))["code"]

    def exchange(self, code, **changes):
        form = {"grant_type": "authorization_code", "code": code, "redirect_uri": REDIRECT, "code_verifier": VERIFIER}
        return self.http.post("/token", data={"client_id": self.id, **form, **changes}).json()

    def refresh(self, tokens):
        form = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"], "client_id": self.id}
        return self.http.post("/token", data=form).json()

    def opens(self, tokens, path="/app/mcp"):
        headers = {"Authorization": f"Bearer {tokens['access_token']}"}
        return self.http.post(path, json={}, headers=headers).status_code != 401


def age(hub, collection):
    """As time would."""
    assert hub.machine.sql(f"UPDATE keyed_values SET expires_at = 0 WHERE collection = '{collection}'")


@pytest.mark.slow
def test_the_official_client_signs_in_and_stays_so_across_a_crash(machine, hub):
    class Storage:
        tokens = client = None

        async def get_tokens(self):
            return self.tokens

        async def set_tokens(self, tokens):
            self.tokens = tokens

        async def get_client_info(self):
            return self.client

        async def set_client_info(self, client):
            self.client = client

    consents, storage, url = [], Storage(), f"{hub.url}/app/mcp"

    async def in_the_browser(address):
        page = hub.http.get(address).headers["Location"]
        assert "iacp code" in hub.http.get(page).text
        consents.append(query(hub.http.post(page, data={"code": machine.iacp("code").stdout.lower()})))

    async def back():
        return AuthorizationCodeResult(**consents[-1])

    async def call(tool, **arguments):
        metadata = OAuthClientMetadata(redirect_uris=[REDIRECT], client_name="Official")
        auth = OAuthClientProvider(url, metadata, storage, in_the_browser, back)
        async with (
            httpx2.AsyncClient(auth=auth, timeout=30) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            return (await client.call_tool(tool, arguments)).structured_content

    hub.agent("a").messages.ask(text="Ship it?")
    handle = asyncio.run(call("what_needs_me"))["conversation"]
    hub.crash_and_restart()
    assert asyncio.run(call("answer_question", number=1, conversation=handle))["output"]["about"] == "Ship it?"
    assert len(consents) == 1
    stored = b"".join(file.read_bytes() for file in machine.data.glob("iacp.db*"))
    assert not any(secret.encode() in stored for secret in (storage.tokens.access_token, storage.tokens.refresh_token))


def test_a_wrong_reused_or_expired_code_verifier_or_redirect_is_refused(shared_hub, workspace):
    flow, own = Flow(workspace), workspace.admin.tokens.sign_in().secret
    assert "code" in query(flow.consent(own))
    assert [flow.consent(code).status_code for code in (own, "AAAA-AAAA-AAAA", workspace.token)] == [401] * 3
    assert flow.authorize(redirect_uri="https://elsewhere.example/").status_code == 400
    assert query(flow.authorize(resource="https://elsewhere.example/mcp"))["error"] == "invalid_target"
    assert "error" in query(flow.authorize(code_challenge_method="plain"))
    assert query(workspace.http.post(flow.authorize().headers["Location"], data={"deny": ""})) == {
        "error": "access_denied",
        "state": "s",
    }
    for uri in ("http://elsewhere.example/", "javascript:alert(1)"):
        assert workspace.http.post("/register", json={"redirect_uris": [uri]}).status_code == 400

    code = flow.code()
    wrongs = [
        flow.exchange(code, code_verifier="w" * 50),
        flow.exchange(code, redirect_uri=f"{REDIRECT}2"),
        Flow(workspace).exchange(code),
    ]
    assert all("error" in each for each in wrongs)
    assert flow.opens(flow.exchange(code))
    assert flow.exchange(code)["error"] == "invalid_grant"
    late = flow.code()
    age(shared_hub, "oauth-codes")
    assert flow.exchange(late)["error"] == "invalid_grant"


def test_a_one_time_code_expires_and_opens_nothing_by_itself(team):
    dana = team.person("dana", role="admin")
    made = dana.tokens.sign_in().token
    assert (made.role, made.id in [token.id for token in dana.tokens.list().tokens]) == ("code", True)
    team.wait(601)
    assert made.id not in [token.id for token in dana.tokens.list().tokens]


def test_a_viewers_code_is_refused_and_leaves_no_sign_in(workspace):
    code = HubClient(workspace.url, workspace.secret("tv", "viewer")).tokens.sign_in().secret
    assert Flow(workspace).consent(code).status_code == 403
    assert not any(token.client for token in workspace.admin.tokens.list().tokens)


@pytest.mark.slow
@pytest.mark.only_on("sqlite")
def test_after_ten_wrong_codes_a_right_one_is_still_let_in_at_either_page_and_in_any_workspace(hub):
    flow, other = Flow(hub), hub.new_workspace()
    assert 429 in (flow.consent(f"guess {number}").status_code for number in range(100))
    signed_in = hub.http.post("/sign-in", json={"code": other.admin.tokens.sign_in().secret})
    assert (signed_in.status_code, flow.consent(hub.admin.tokens.sign_in().secret).status_code) == (200, 303)


@pytest.mark.only_on("sqlite")
def test_a_flood_of_registrations_from_one_address_keeps_no_other_out(hub):
    metadata = {"redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"}
    with plain_http(base_url=hub.url, transport=httpx2.HTTPTransport(local_address="127.0.0.2")) as stranger:
        assert 429 in (stranger.post("/register", json=metadata).status_code for _ in range(500))
    assert [hub.http.post("/register", json=metadata).status_code for _ in range(10)] == [201] * 10


def test_tokens_are_refreshed_once_open_only_the_app_and_can_be_revoked_three_ways(shared_hub, workspace):
    flow = Flow(workspace)
    first = flow.exchange(flow.code())
    assert not flow.opens(first, "/v1/agents.list")
    age(shared_hub, "oauth-access")
    second = flow.refresh(first)
    assert (flow.opens(first), flow.opens(second), flow.refresh(first)["error"]) == (False, True, "invalid_grant")
    workspace.http.post("/revoke", data={"token": second["refresh_token"], "client_id": flow.id})
    assert not flow.opens(second)

    for is_the_sign_in in (True, False):
        own = workspace.admin.tokens.create(name="bo", role="person")
        tokens = flow.exchange(flow.code(HubClient(workspace.url, own.secret)))
        (sign_in,) = (token for token in workspace.admin.tokens.list().tokens if token.client == "Chat")
        workspace.admin.tokens.revoke(id=sign_in.id if is_the_sign_in else own.token.id)
        assert (flow.opens(tokens), flow.refresh(tokens)["error"]) == (False, "invalid_grant")


@pytest.mark.promise("inert")
def test_a_clients_name_is_text_on_the_consent_page(workspace):
    page = workspace.http.get(Flow(workspace, "<script>$problem").authorize().headers["Location"])
    assert "&lt;script&gt;$problem" in page.text
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


@pytest.mark.slow
@pytest.mark.only_on("sqlite")
def test_a_public_url_is_the_issuer_and_the_audience(machine, hub):
    flow = Flow(hub)
    tokens = flow.exchange(flow.code())
    machine.iacp("stop")
    assert "https://HOST" in machine.iacp("serve", "--public-url", "http://hub.example", check=False).stderr
    flow.http = machine.serve("--public-url", "https://hub.example/").http
    described = flow.http.get("/.well-known/oauth-protected-resource/app/mcp", headers={"Host": "hub.example"}).json()
    assert described["resource"] == "https://hub.example/app/mcp"
    assert not flow.opens(tokens)
    page = flow.authorize().headers["Location"]
    assert page.startswith("https://hub.example/consent")
    answers = [
        flow.http.post(page.removeprefix("https://hub.example"), data={"deny": ""}, headers={"Origin": origin})
        for origin in ("https://elsewhere.example", "https://hub.example")
    ]
    assert [each.status_code for each in answers] == [403, 303]
