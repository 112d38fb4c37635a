"""Today's hub carries on from the data folder that a release's hub, hooks and commands wrote.

A story runs on the release up to its `yield`, and then on today's code, so that one upgrade serves them all. Each
has a workspace to itself.
"""

import json
import sqlite3
from base64 import urlsafe_b64encode
from contextlib import closing, suppress
from hashlib import sha256
from types import SimpleNamespace

import pytest

from iacp.rules import entries
from tests.compatibility.sessions import Session
from tests.handoff.shop import Caller
from tests.support.machine import IACP, Machine, Workspace, free_port

SHOP = {"repo": "github.com/acme/shop", "root": "/shop", "branch": "main"}
CONFIGURATION = '[[rule]]\ntoken = "agents"\nresource = "deploy:*"\npriority = 5\nmax_ttl = "1h"\nmax_hold = "20m"\n'
LISTINGS = ["agents.list", "messages.history", "channels.list", "inbox.list", "inbox.counts", "attention.get"]
LISTINGS += ["leases.list", "tasks.list", "notes.list", "tokens.list"]
# These move with the clock, or are kept only roughly.
VOLATILE = {"expires_in", "heard_at", "used_at", "receipt"}

STORIES = []


def story(function):
    STORIES.append(function)
    return function


class Member:
    """Plain HTTP, because today's SDK need not understand a release's hub."""

    def __init__(self, hub, token, headers=None):
        self.token = token
        self._http = hub.http
        self._headers = {"Authorization": f"Bearer {token}", **(headers or {})}

    def __call__(self, operation, /, **fields):
        response = self.post(operation, **fields)
        assert response.is_success, response.text
        return response.json(object_hook=lambda fields: SimpleNamespace(**fields))

    def refusal(self, operation, /, **fields):
        return self.post(operation, **fields).json().get("code")

    def post(self, operation, /, **fields):
        return self._http.post(f"/v1/{operation}", headers=self._headers, json=fields)

    def read_briefing(self):
        briefing = self("briefing.get")
        if briefing.receipt:
            self("receipts.confirm", receipt=briefing.receipt)
        return briefing.text

    def mail(self):
        return [item.message.text for item in self("inbox.list").items]

    def everything(self):
        """All that it can list, and every event so far."""
        found = {operation: self.post(operation).json() for operation in LISTINGS}
        with self._http.stream("GET", "/v1/events?after=0", headers=self._headers) as stream:
            events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
            return found | {"events": [next(events) for _ in range(found["notes.list"]["seq"])]}


class Team:
    def __init__(self, machine, hub, name):
        self.machine, self.hub, self.name = machine, hub, name
        self.owner = self.member(hub.token)
        self.dana = self.member(self.owner("tokens.create", name="dana", role="admin", workspace=name).secret)
        self.agent_token = self.dana("tokens.create", name="agents", role="agent", identity="*@mac").secret

    def member(self, token, headers=None):
        return Member(self.hub, token, headers)

    def agent(self, name, **joining):
        agent = self.member(self.agent_token, {"IACP-Agent": f"{name}@mac:1"})
        agent("agents.join", **joining)
        return agent


@story
def unread_mail_is_delivered_and_nothing_is_told_twice(team):
    coder = team.agent("coder", checkout=SHOP)
    team.agent("neighbour", checkout=SHOP)
    team.dana("notes.set", key="api", value="known-note")
    team.dana("messages.post", text="known-chat", intent="inform")
    team.dana("messages.post", text="known-mail", to=["coder"], intent="inform")
    coder("hooks.report", moment="start", checkout=SHOP, whole=True)
    assert "known-mail" in coder.read_briefing()
    team.dana("messages.post", text="unread-mail", to=["coder"], intent="inform")
    yield
    briefing = coder.read_briefing()
    assert "unread-mail" in briefing
    assert [each for each in ("known-", "neighbour") if each in briefing] == []
    assert coder.mail() == []


@story
def a_request_holds_the_gate_only_as_often_as_it_had_left(team):
    coder = team.agent("coder")
    team.dana("messages.post", text="How far?", to=["coder"])
    assert [coder("inbox.gate").hold for _ in range(2)] == [True, True]
    yield
    assert [coder("inbox.gate").hold for _ in range(2)] == [True, False]
    coder.read_briefing()
    assert coder.mail() == ["How far?"]


@story
def only_an_agent_that_was_shown_a_thread_may_reply_in_it(team):
    shown, handed, unshown = team.agent("shown"), team.agent("handed"), team.agent("unshown")
    request = team.dana("messages.post", text="Well?", to=["shown", "handed", "unshown"]).message
    shown.read_briefing()
    receipt = handed("inbox.list").receipt
    yield
    assert unshown.refusal("messages.post", text="Yes", reply_to=request.id) == "stale_context"
    handed("receipts.confirm", receipt=receipt)
    assert [item.status for item in handed("inbox.list").items] == ["shown"]
    assert shown("messages.post", text="Yes", reply_to=request.id).message.id == request.id + 1
    assert shown.mail() == []


@story
def a_claimed_request_stays_claimed_and_an_answered_question_answered(team):
    first, second = team.agent("first", answers=True), team.agent("second", answers=True)
    request = team.dana("messages.post", text="Anyone?").message
    first("messages.claim", id=request.id)
    answered, waiting = (second("messages.ask", text=text, options=["yes", "no"]).question for text in "AB")
    team.dana("messages.post", reply_to=answered.id, choice="yes")
    yield
    assert second.refusal("messages.claim", id=request.id) == "already_claimed"
    assert team.dana.refusal("messages.post", reply_to=answered.id, choice="no") == "already_answered"
    team.dana("messages.post", reply_to=waiting.id, choice="no")
    assert [second("messages.ask", id=each.id).answer.choice for each in (answered, waiting)] == ["yes", "no"]


@story
def search_finds_what_was_said_and_not_what_was_edited_or_deleted(team):
    kept, edited, deleted = (team.dana("messages.post", text=f"café a.py {word}").message for word in "xyz")
    team.dana("messages.edit", id=edited.id, text="किताब")
    team.dana("messages.delete", id=deleted.id)
    yield
    found = [[each.id for each in team.dana("messages.search", query=q).messages] for q in ("cafe a.py", "किताब")]
    assert found == [[kept.id], [edited.id]]


@story
def a_retry_and_a_bridges_repeat_change_nothing(team):
    retrying = team.member(team.agent_token, {"IACP-Agent": "coder@mac:1", "Idempotency-Key": "one"})
    bridge = team.member(team.dana("tokens.create", name="chat", role="bridge").secret, {"IACP-As": "chat.bo"})

    def post_both():
        answers = retrying("messages.post", text="Once"), bridge("messages.post", text="Hi", external_id="1")
        return [each.message.id for each in answers]

    posted = post_both()
    yield
    assert post_both() == posted


@story
def mail_for_a_role_or_a_replaced_session_goes_to_the_next(team):
    reviewer = team.agent("reviewer", role="review")
    team.dana("messages.post", text="Review this", to=["review"])
    reviewer("agents.leave")
    team.agent("cleared")
    successor = team.member(team.agent_token, {"IACP-Agent": "cleared@mac:2"})
    successor("hooks.report", moment="start", succeeds="cleared@mac:1")
    yield
    assert team.agent("next", role="review").mail() == ["Review this"]
    team.dana("messages.post", text="Still there?", to=["cleared@mac:1"])
    assert successor.mail() == ["Still there?"]


@story
def a_channel_keeps_its_follow_ups_off(team):
    coder = team.agent("coder")
    team.dana("channels.set", channel="general", follow_ups=False)
    said = coder("messages.post", text="Done.").message
    yield
    assert team.dana("messages.post", text="Nice.", reply_to=said.id).message.intent == "inform"


@story
def an_exchange_and_an_hours_wake_ups_go_on_counting(team):
    ping, pong = team.agent("ping"), team.agent("pong")
    for _ in range(12):
        ping("messages.post", text="Thanks", to=["pong"], intent="request")
    assert pong("agents.await_wake", per_hour=1).wake
    pong("agents.set_state", state="working")
    pong("agents.set_state", state="idle")
    yield
    ping("messages.post", text="Thanks again", to=["pong"])
    assert [item.muted for item in pong("inbox.list").items if item.message.text == "Thanks again"] == [True]
    assert [pong("agents.await_wake", per_hour=most).wake for most in (1, 2)] == [False, True]


@story
def a_lease_still_excludes_and_its_line_moves_up_in_order(team):
    holder, first, second = (team.agent(name) for name in ("holder", "first", "second"))
    held = holder("leases.acquire", resources=["deploy:production"], reason="release 4", ttl=7200).lease
    places = [each("leases.acquire", resources=["deploy:production"], queue=True).lease for each in (first, second)]
    assert len(holder.mail()) == 1
    yield
    assert team.dana("leases.check", resource="deploy:production", fence=held.fence).valid
    assert team.agent("late")("leases.acquire", resources=["deploy:production"], queue=True).status == "queued"
    assert len(holder.mail()) == 1
    assert holder("leases.renew", id=held.id).lease.expires_in <= 20 * 60
    holder("leases.release", id=held.id)
    assert holder.mail() == []
    granted, queued = (team.dana("leases.get", id=each.id).lease for each in places)
    assert (granted.fence, granted.previous.reason, queued.status) == (held.fence + 1, "release 4", "queued")
    assert any("deploy:production" in text for text in first.mail())


@story
def a_denied_edit_is_told_when_its_file_is_free(team):
    holder, denied = team.agent("holder", checkout=SHOP), team.agent("denied", checkout=SHOP)
    holder("hooks.report", moment="edit", paths=["/shop/cart.py", "/shop/tax.py"])
    assert not denied("hooks.report", moment="edit", paths=["/shop/cart.py"]).proceed
    yield
    assert not team.agent("late", checkout=SHOP)("hooks.report", moment="edit", paths=["/shop/tax.py"]).proceed
    elsewhere = team.agent("elsewhere", checkout=SHOP | {"root": "/other"})
    assert elsewhere("hooks.report", moment="edit", paths=["/other/cart.py"]).proceed
    assert [each.expires_in <= 120 for each in team.dana("leases.list", holder="holder@mac:1").leases] == [True, True]
    assert denied.mail() == []
    holder("hooks.report", moment="abort")
    (notice,) = denied.mail()
    assert "cart.py" in notice


@story
def uncommitted_changes_are_still_their_agents(team):
    author, other = team.agent("author", checkout=SHOP), team.agent("other", checkout=SHOP)
    author("hooks.report", moment="edit", paths=["/shop/cart.py"])
    author("hooks.report", moment="stop")
    yield
    ruling = other("hooks.report", moment="git", action="stash", paths=["/shop/cart.py"])
    assert (ruling.proceed, "author@mac:1" in ruling.text) == (False, True)


@story
def a_claimed_task_is_finished_and_what_waited_for_it_is_ready(team):
    builder, shipper = team.agent("builder"), team.agent("shipper")
    build = team.dana("tasks.create", title="Build", key="build").task
    ship = team.dana("tasks.create", title="Ship it", after=[build.id], assignee="shipper").task
    claim = builder("tasks.claim", id=build.id).lease
    yield
    assert team.dana("tasks.create", title="Again", key="build").task.id == build.id
    assert shipper.refusal("tasks.claim", id=build.id) == "already_claimed"
    builder("tasks.finish", id=build.id, lease=claim.id)
    assert any("Ship it" in text for text in shipper.mail())
    assert shipper("tasks.claim").task.id == ship.id
    assert team.dana("tasks.create", title="Next").task.id == ship.id + 1


@story
def the_time_that_leases_took_is_remembered(team):
    holder = team.agent("holder")
    held = holder("leases.acquire", resources=["db:main"]).lease
    team.agent("denied")("leases.acquire", resources=["db:main"])
    holder("leases.release", id=held.id)
    yield
    assert [(each.resource, each.denied) for each in team.dana("bottlenecks.get").resources] == [("db:main", 1)]


@story
def tokens_can_do_what_they_could_and_no_more(team):
    revoked, lee = (team.dana("tokens.create", name=name, role="person") for name in ("bo", "lee"))
    team.dana("tokens.revoke", id=revoked.token.id)
    invitation = team.dana("tokens.invite", name="kim").secret
    code = team.member(lee.secret)("tokens.sign_in").secret
    browser = team.member(team.hub.http.post("/sign-in", json={"code": code}).json()["secret"])
    team.agent("coder")
    yield
    assert team.member(revoked.secret).refusal("notes.list") == "unauthorized"
    assert team.member(team.agent_token, {"IACP-Agent": "a@other:1"}).refusal("notes.list") == "forbidden"
    assert team.member(invitation)("tokens.redeem", host="laptop").person == "kim"
    assert [each.refusal("tokens.list", workspace=team.name) for each in (team.owner, browser)] == [None, "forbidden"]
    assert team.dana("policy.explain", agent="coder@mac:1", resource="deploy:x").settings.priority.value == 5
    team.dana("tokens.revoke", id=lee.token.id)
    assert browser.refusal("notes.list") == "unauthorized"


@story
def an_app_stays_signed_in_and_refreshes_its_tokens(team):
    http, redirect, verifier = team.hub.http, "http://127.0.0.1:9/callback", "v" * 50
    app = http.post("/register", json={"redirect_uris": [redirect], "token_endpoint_auth_method": "none"}).json()
    client = {"client_id": app["client_id"], "redirect_uri": redirect}
    challenge = urlsafe_b64encode(sha256(verifier.encode()).digest()).decode().rstrip("=")
    asked = http.get("/authorize", params=client | {"response_type": "code", "code_challenge": challenge})
    agreed = http.post(asked.headers["Location"], data={"code": team.dana("tokens.sign_in").secret})
    grant = {"grant_type": "authorization_code", "code": agreed.next_request.url.params["code"]}
    tokens = http.post("/token", data=client | grant | {"code_verifier": verifier}).json()
    yield
    headers = {"Authorization": f"Bearer {tokens['access_token']}", "Accept": "application/json, text/event-stream"}
    assert http.post("/app/mcp", headers=headers, json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).is_success
    grant = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
    assert "access_token" in http.post("/token", data=client | grant).json()


@story
def the_apps_widgets_open_and_take_their_decisions(team):
    call, asker = Caller(f"{team.hub.url}/app/mcp", auth=team.dana.token), team.agent("asker")
    question = asker("messages.ask", text="Ship?", to=["dana"], options=["Yes"]).question
    held = team.agent("holder")("leases.acquire", resources=["db:orders"]).lease
    waiter = team.agent("waiter")("leases.acquire", resources=["db:orders"], queue=True).lease
    shown = [call(tool).shown for tool in ("what_needs_me", "answer_question", "settle_conflict")]
    draft = call("hand_out_task", title="Check").shown
    yield
    overview, asked, conflict = (call("open_view", widget=each["widget"], view=each["id"]).shown for each in shown)
    assert [(row["number"], row["outcome"]) for row in overview["view"]["rows"]] == [(1, None), (2, None)]
    assert conflict["view"]["shows"]["waiters"] == [waiter.id]
    call.press(asked, "send_answer", "1", question=question.id, choice="Yes")
    call.press(conflict, "revoke_lease", "1", waiters=[waiter.id])
    call.press(draft, "send_task", "1", values={"title": "Check", "assignee": "", "channel": "general"})
    assert asker("messages.ask", id=question.id).answer.choice == "Yes"
    assert team.dana("leases.get", id=held.id).lease.status == "revoked"
    assert [task.title for task in team.dana("tasks.list").tasks] == ["Check"]


@story
def a_session_keeps_its_identity_and_the_repository_that_its_shell_has_left(team):
    session = Session(team.machine, team.machine.root / "shop").join(team.hub)
    team.owner("messages.post", text="before the upgrade", to=[session.identity])
    session.fire("StopFailure")
    session.folder = team.machine.home
    yield
    assert "before the upgrade" in session.prompt()
    assert {each.id: each.state for each in team.owner("agents.list").agents}[session.identity] == "working"


@story
def a_cleared_session_succeeds_the_one_that_its_terminal_ran(team):
    session = Session(team.machine, team.machine.root / "shop", env={"CLAUDE_PID": "99999999"}).join(team.hub)
    team.owner("messages.post", text="for this terminal", to=[session.identity])
    yield
    session.id = "after-clear"
    assert "for this terminal" in str(session.fire("SessionStart", source="clear"))


@story
def a_repository_keeps_its_teams_hub_and_the_login_to_it(team):
    # Under another name, the hub is not taken for the local one.
    url = team.hub.url.replace("127.0.0.1", "localhost")
    web = team.machine.repository("web", "git@github.com:acme/web")
    team.machine.iacp("login", url, team.dana("tokens.invite", name="lee").secret, cwd=web)
    yield
    team.machine.iacp("note", "set", "by", "lee", cwd=web)
    assert [note.author for note in team.dana("notes.list").notes] == ["lee"]
    Session(team.machine, web).prompt()
    assert [agent.person for agent in team.dana("agents.list").agents] == ["lee"]


@pytest.fixture(scope="module")
def upgraded(release):
    with Machine(release.iacp) as machine:
        machine.data.mkdir()
        (machine.data / "iacp.toml").write_text(CONFIGURATION)
        (machine.data / "machine.json").write_text('{"host": "mac"}')
        machine.enabled_repository()
        published = serve(machine, port=free_port())
        hub = Workspace(published["url"], published["token"], published["agent_token"])
        teams = {each: Team(machine, hub, f"team-{number}") for number, each in enumerate(STORIES)}
        halfway = {each: each(team) for each, team in teams.items()}
        for each in halfway.values():
            next(each)
        admins = [Member(hub, hub.token), *(team.dana for team in teams.values())]
        before = [admin.everything() for admin in admins]

        machine.command = IACP
        machine.iacp("stop")
        serve(machine, port=hub.url.rpartition(":")[2])
        with closing(sqlite3.connect(machine.data / "iacp.db")) as database:
            rows = database.execute("SELECT kind, body FROM entries").fetchall()
        after = [admin.everything() for admin in admins]
        # In another repository, so that what the release recorded of the first is not written anew.
        machine.enabled_repository("docs", "git@github.com:acme/docs")
        yield SimpleNamespace(halfway=halfway, before=before, after=after, rows=rows)


def serve(machine, port):
    assert "listening" in machine.start(machine.command, "serve", "--port", port).stdout.readline()
    return json.loads((machine.data / "hub.json").read_text())


def test_every_record_and_event_reads_as_it_did(upgraded):
    before, after = dict(facts(upgraded.before)), dict(facts(upgraded.after))
    # Needs are worked out anew, and today's hub finds some that the release overlooked.
    for place in [each for each in before if each.endswith("attention.get.needs")]:
        assert after[place] >= before.pop(place)
    assert {place: after.get(place, "gone") for place in before} == before


def test_todays_records_have_a_place_for_every_stored_field(upgraded):
    """One that was renamed with no migration would silently take its default, and not every one has a story."""
    records = {each.table: each for each in vars(entries).values() if isinstance(getattr(each, "table", None), str)}
    lost = set()
    for kind, body in upgraded.rows:
        read = records[kind].model_validate_json(body).model_dump(mode="json")
        lost |= {place for place, _ in {*facts(json.loads(body), kind)} - {*facts(read, kind)}}
    assert lost == set()
    assert {kind for kind, _ in upgraded.rows} >= {"agent", "item", "lease", "request", "task", "token", "touch"}


@pytest.mark.parametrize("story", STORIES, ids=lambda story: story.__name__)
def test_it_carries_on(upgraded, story):
    with suppress(StopIteration):
        next(upgraded.halfway[story])


def facts(value, place=""):
    """Each value by its place, so that a field which today's hub adds is no difference."""
    if isinstance(value, dict):
        for name in value.keys() - VOLATILE:
            yield from facts(value[name], f"{place}.{name}")
    elif isinstance(value, list):
        yield place, len(value)
        for index, each in enumerate(value):
            yield from facts(each, f"{place}[{index}]")
    else:
        yield place, value
