import asyncio
from base64 import urlsafe_b64encode
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import AuthorizationCodeResult, OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import OAuthClientMetadata

from iacp.sdk import Client as HubClient
from iacp.server.people.registrations import MOST_UNUSED
from tests.support.machine import plain_http

REDIRECT = "http://127.0.0.1:9/callback"
VERIFIER = "v" * 50


def query(response):
    return dict(parse_qsl(urlsplit(response.headers["Location"]).query))


class Flow:
    """An OAuth client, one request at a time."""

    def __init__(self, hub, name="Chat", redirect=REDIRECT):
        self.hub, self.http = hub, hub.http
        metadata = {"redirect_uris": [redirect], "token_endpoint_auth_method": "none", "client_name": name}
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


def let_pass(hub, seconds):
    assert hub.machine.sql(
        f"UPDATE keyed_values SET expires_at = expires_at - {seconds} WHERE collection LIKE 'oauth-_%'"
    )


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


def test_tokens_are_refreshed_open_only_the_app_and_can_be_revoked_three_ways(shared_hub, workspace):
    flow = Flow(workspace)
    first = flow.exchange(flow.code())
    assert not flow.opens(first, "/v1/agents.list")
    age(shared_hub, "oauth-access")
    second = flow.refresh(first)
    assert (flow.opens(first), flow.opens(second)) == (False, True)
    workspace.http.post("/revoke", data={"token": second["refresh_token"], "client_id": flow.id})
    assert (flow.opens(second), flow.refresh(first)["error"]) == (False, "invalid_grant")

    for is_the_sign_in in (True, False):
        own = workspace.admin.tokens.create(name="bo", role="person")
        tokens = flow.exchange(flow.code(HubClient(workspace.url, own.secret)))
        (sign_in,) = (token for token in workspace.admin.tokens.list().tokens if token.client == "Chat")
        workspace.admin.tokens.revoke(id=sign_in.id if is_the_sign_in else own.token.id)
        assert (flow.opens(tokens), flow.refresh(tokens)["error"]) == (False, "invalid_grant")


def test_a_burst_of_refreshes_of_one_token_all_work_and_later_reuse_ends_the_sign_in(shared_hub, workspace):
    flow = Flow(workspace)
    first = flow.exchange(flow.code())
    with ThreadPoolExecutor(6) as pool:
        burst = list(pool.map(flow.refresh, [first] * 6))
    let_pass(shared_hub, 150)
    burst.append(flow.refresh(first))
    assert all(flow.opens(each) for each in burst)
    assert len({each["refresh_token"] for each in burst} - {first["refresh_token"]}) == 1

    # A straggler must not be given a token that has been used meanwhile.
    newer = flow.refresh(burst[0])
    assert flow.refresh(first)["refresh_token"] == newer["refresh_token"]
    let_pass(shared_hub, 3_600)
    assert Flow(workspace).refresh(first)["error"] == "invalid_grant"
    newest = flow.refresh(newer)
    assert flow.opens(newest)

    assert flow.refresh(first)["error"] == "invalid_grant"
    assert (flow.opens(newest), flow.refresh(newest)["error"]) == (False, "invalid_grant")
    assert not any(token.client for token in workspace.admin.tokens.list().tokens)


def test_a_client_can_sign_in_years_after_it_registered_and_again_years_later(shared_hub, workspace):
    flow = Flow(workspace)
    for _ in range(2):
        let_pass(shared_hub, 3 * 365 * 86_400)
        assert flow.opens(flow.exchange(flow.code()))


def test_only_clients_that_nobody_signed_in_to_make_room_for_new_ones(shared_hub, workspace):
    used, unused = Flow(workspace), Flow(workspace)
    used.code()
    assert shared_hub.machine.sql(
        f"INSERT INTO keyed_values WITH RECURSIVE n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < {MOST_UNUSED})"
        " SELECT 'oauth-unused-clients', 'client ' || i, '{}',"
        " (SELECT max(expires_at) + 0.0001 FROM keyed_values WHERE collection = 'oauth-unused-clients') FROM n"
    )
    newest = Flow(workspace)
    assert [each.authorize().status_code for each in (used, unused, newest)] == [302, 400, 302]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]"])
def test_a_loopback_redirect_may_have_any_port(workspace, host):
    flow, redirect = Flow(workspace, redirect=f"http://{host}/callback"), f"http://{host}:50123/callback"
    page = flow.authorize(redirect_uri=redirect).headers["Location"]
    allowed = flow.http.post(page, data={"code": workspace.admin.tokens.sign_in().secret})
    assert allowed.headers["Location"].startswith(f"{redirect}?")
    assert "error" in flow.exchange(query(allowed)["code"], redirect_uri=f"http://{host}:50124/callback")
    assert flow.opens(flow.exchange(query(allowed)["code"], redirect_uri=redirect))


def test_nothing_else_in_a_redirect_may_differ(workspace):
    local, remote = Flow(workspace), Flow(workspace, redirect="https://chat.example/callback")
    others = ["127.0.0.1:8/other", "127.0.0.1:8/callback?a=1", "me@127.0.0.1:8/callback", "chat.example:9/callback"]
    assert [local.authorize(redirect_uri=f"http://{each}").status_code for each in others] == [400] * 4
    assert remote.authorize(redirect_uri="https://chat.example:8443/callback").status_code == 400


def test_a_consent_that_is_sent_twice_is_one_sign_in_and_only_its_sender_gets_the_code(workspace):
    flow, form = Flow(workspace), {"code": workspace.admin.tokens.sign_in().secret}
    page = flow.authorize().headers["Location"]
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: flow.http.post(page, data=form), range(2))
    assert query(first) == query(second)
    others = [flow.http.get(page), *(flow.http.post(page, data=each) for each in ({"code": "AAAA"}, {"deny": ""}))]
    assert flow.opens(flow.exchange(query(second)["code"]))
    assert all("You have already allowed" in each.text for each in [*others, flow.http.post(page, data=form)])
    assert [token.client for token in workspace.admin.tokens.list().tokens if token.client] == ["Chat"]


def test_a_denial_can_be_sent_twice_and_stands(workspace):
    page = Flow(workspace).authorize().headers["Location"]
    assert [query(workspace.http.post(page, data={"deny": ""}))["error"] for _ in range(2)] == ["access_denied"] * 2
    late = workspace.http.post(page, data={"code": workspace.admin.tokens.sign_in().secret})
    assert "You have already denied" in late.text
    assert not any(token.client for token in workspace.admin.tokens.list().tokens)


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
