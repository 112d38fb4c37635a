"""One set of cases for the Python and the TypeScript SDK. Each gives its steps to a small program in that language."""

import json
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support import typescript
from tests.support.machine import PROJECT, eventually
from tests.support.proxies import StandIn, Withholding

pytestmark = pytest.mark.slow

AGENT = "a@mac:1"
ORDERS = ["db:orders"]
PAUSE = ["pause"]
WAITING = ("blocked", "waiting for db:orders")


class Program:
    def __init__(self, process):
        self.process = process

    def next(self):
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return json.loads(line)

    def says(self, expected):
        kind, value = self.next()
        assert kind == expected, value
        return value

    def tell(self, line="go on"):
        print(line, file=self.process.stdin, flush=True)

    def ends(self, how="done"):
        """It must also exit by itself, with no timer or connection left to keep it."""
        value = self.says(how)
        assert self.process.wait() == 0
        return value


@pytest.fixture(params=["python", "typescript"])
def start(request, machine):
    is_python = request.param == "python"
    driver = PROJECT / "tests/support/sdk_driver.py" if is_python else typescript.program("driver.js")

    def start(hub, *steps, cwd=None, env=None, **settings):
        given = {"url": hub.url, "token": hub.agent_token, "agent": AGENT} if hub else {}
        command = [sys.executable if is_python else "node", driver, json.dumps([given | settings, *steps])]
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
        return Program(machine.start(*command, cwd=cwd, env=env, forked=is_python, **pipes))

    return start


def call(operation, **fields):
    return ["call", operation, fields]


def lease(*inner, resources=ORDERS, **terms):
    return ["lease", resources, terms, *inner]


def turn(prompt="Write it.", **options):
    return ["turn", options, prompt]


def leases(workspace):
    return workspace.admin.leases.list().leases


def state(workspace):
    return next(((each.state, each.detail) for each in workspace.admin.agents.list().agents if each.id == AGENT), None)


class TestCalls:
    def test_a_refusal_has_its_code_next_step_and_facts(self, workspace, start):
        question = workspace.admin.messages.post(text="Which release?").message
        refusal = start(workspace, call("messages.post", text="4", reply_to=question.id)).ends("Refusal")
        assert (refusal["code"], refusal["missed"][0]["text"]) == ("stale_context", "Which release?")
        assert refusal["next_step"]

        again = start(workspace, call("messages.post", text="4 é", reply_to=question.id, receipt=refusal["receipt"]))
        assert again.says("answer")["message"]["text"] == "4 é"

    @pytest.mark.promise("once")
    def test_a_post_whose_answer_is_lost_lands_once(self, workspace, start):
        with Withholding(workspace, b"messages.post", is_delivered=True) as proxy:
            program = start(workspace, call("messages.post", text="once"), url=proxy.url, patience=60)
            assert proxy.has_it.wait(60)
            proxy.hang_up()
            posted = program.says("answer")["message"]
        assert [each.id for each in workspace.admin.messages.history().messages] == [posted["id"]]

    def test_a_busy_hub_and_a_failing_proxy_are_asked_again_under_one_key(self, workspace, start):
        busy = json.dumps({"code": "overloaded", "detail": "Busy.", "next_step": "Wait."})
        later_hubs = json.dumps({"code": "upgrading", "status": 503, "detail": "Soon.", "next_step": "Wait."})
        pages = [(502, "<h1>Bad gateway</h1>"), (200, "<h1>Sign in</h1>")]
        answers, keys = [(503, busy), (503, later_hubs), *pages, (200, "{}")], []

        def answer(request):
            keys.append(request.headers["Idempotency-Key"])
            return answers.pop(0)

        with StandIn(answer) as hub:
            assert start(workspace, call("agents.leave"), url=hub.url, patience=60).says("answer") == {}
        assert keys == [keys[0]] * 5
        assert keys[0]

    def test_a_long_wait_is_sent_in_parts_that_no_proxy_cuts(self, workspace, start):
        waits = []

        def answer(request):
            waits.append(json.loads(request.body)["wait"])
            return 200, workspace.post("inbox.list").text

        with StandIn(answer) as hub:
            start(workspace, call("inbox.list", wait=120), url=hub.url).says("answer")
        assert waits == [40]

    def test_a_later_hubs_new_fields_event_types_and_codes_are_no_fault(self, workspace, start):
        event = {"seq": 1, "type": "moon.rose", "at": "2030-01-01T00:00:00Z", "actor": "iacp", "data": {}, "new": 1}
        later = {
            "/v1/notes.list": (200, json.dumps(workspace.post("notes.list").json() | {"new": [1]})),
            "/v1/events?after=0": (200, f"retry: 5\r\n:\r\n\r\nid: 1\r\ndata: {json.dumps(event)}\r\n\r\n"),
            "/v1/events?after=1": (409, '{"code": "eclipsed", "detail": "Dark.", "next_step": "Wait.", "until": 3}'),
        }
        with StandIn(lambda request: later[request.path]) as hub:
            program = start(workspace, call("notes.list"), ["events", 0], url=hub.url)
            assert program.says("answer")["notes"] == []
            assert program.says("event")["type"] == "moon.rose"
            assert program.ends("Refusal") == {"code": "eclipsed", "detail": "Dark.", "next_step": "Wait.", "until": 3}

    def test_with_no_hub_a_call_says_how_to_start_one(self, start):
        failure = start(None, call("notes.list"), agent="a", patience=0).ends("HubUnavailable")
        assert "iacp serve" in failure["next_step"]

    @pytest.mark.parametrize(
        ("settings", "cause"),
        [({"url": "127.0.0.1:1"}, "http"), ({"token": "a…"}, "character"), ({"token": None}, "no token")],
    )
    def test_a_mistake_in_the_settings_is_not_taken_for_an_outage(self, workspace, start, settings, cause):
        assert cause in start(workspace, call("notes.list"), **settings).ends("IacpError")["detail"]

    def test_a_bare_name_finds_its_repositorys_hub_also_from_a_worktree(self, machine, hub, workspace, start):
        shop = machine.repository()
        machine.iacp("login", workspace.url, workspace.admin.tokens.invite(name="lee").secret, cwd=shop)
        machine.iacp("setup", "--yes", "--hub", workspace.url, cwd=shop)
        machine.run("git", "worktree", "add", "../other", cwd=shop)
        local = machine.enabled_repository("local")
        (machine.data / "machine.json").write_bytes(b"\xef\xbb\xbf" + (machine.data / "machine.json").read_bytes())

        for folder, expected in ((shop / "../other/src", workspace), (local, hub)):
            joined = start(None, call("agents.join"), agent="Deployer", cwd=folder).says("answer")["agent"]["id"]
            assert [each.id for each in expected.admin.agents.list().agents] == [joined]

    @pytest.mark.promise("ordered")
    def test_events_resume_across_a_crash_and_end_when_cancelled(self, hub, start):
        seq = hub.admin.notes.list().seq
        hub.admin.notes.set(key="a", value="one\u2028line")
        program = start(hub, ["events", seq], token=hub.token, agent=None)
        first = program.says("event")
        hub.crash_and_restart()
        long = hub.admin.messages.post(text="é" * 30_000).message.text
        second = program.says("event")
        assert (first["seq"], first["data"]["value"]) == (seq + 1, "one\u2028line")
        assert (second["seq"], second["data"]["text"]) == (seq + 2, long)
        program.process.send_signal(signal.SIGINT)
        program.ends("Cancelled")


class TestLeases:
    def test_a_block_waits_as_blocked_learns_who_came_before_and_leaves_its_note(self, workspace, start):
        first = workspace.admin.leases.acquire(resources=ORDERS).lease
        working = call("agents.set_state", state="working", detail="shipping")
        program = start(workspace, working, lease(["note", "caf\udce9 " * 300], PAUSE))
        program.says("answer")
        eventually(lambda: state(workspace) == WAITING)
        workspace.admin.leases.release(id=first.id, note="rolled back")

        held = program.says("held")
        assert (held["fence"] > first.fence, held["previous"]["note"]) == (True, "rolled back")
        assert state(workspace) == ("working", "shipping")
        (own,) = leases(workspace)
        program.tell()
        program.ends()
        ended = workspace.admin.leases.get(id=own.id).lease
        assert (ended.status, ended.note[:3]) == ("released", "caf")

    def test_a_wait_that_runs_out_says_who_has_it_and_leaves_the_line(self, workspace, start):
        held = workspace.admin.leases.acquire(resources=ORDERS, reason="migration").lease
        assert "migration" in start(workspace, lease(wait=0.1)).ends("LeaseDenied")["detail"]
        assert [each.id for each in leases(workspace)] == [held.id]

    @pytest.mark.promise("exclusive")
    def test_blocks_side_by_side_exclude_each_other_and_share_what_they_are_inside(self, workspace, start):
        step = lease(PAUSE, lease(resources=["deploy:production"]))
        program = start(workspace, lease(["together", step, step], PAUSE, resources=["deploy:production"]))
        outer, first = program.says("held"), program.says("held")
        eventually(lambda: [each.status for each in leases(workspace)] == ["granted", "granted", "queued"])
        program.tell()
        assert program.says("held")["fence"] == outer["fence"]
        assert program.says("held")["fence"] > first["fence"]
        assert leases(workspace)[0].fence == outer["fence"]

    def test_a_block_under_iacp_run_shares_its_lease_and_leaves_it_held(self, workspace, start):
        run = workspace.agent("a").leases.acquire(resources=ORDERS, owner="run").lease
        program = start(workspace, lease(), env={"IACP_OWNER": "run"})
        assert program.says("held")["fence"] == run.fence
        program.ends()
        assert [each.id for each in leases(workspace)] == [run.id]

    def test_it_renews_itself(self, workspace, start):
        with closing(workspace.admin.events(0)) as events:
            start(workspace, lease(PAUSE, ttl=5)).says("held")
            endings = (each.type for each in events if each.type in ("lease.renewed", "lease.expired"))
            assert next(endings) == "lease.renewed"

    def test_a_revocation_interrupts_the_block(self, workspace, start):
        program = start(workspace, lease(PAUSE))
        program.says("held")
        workspace.admin.leases.revoke(id=leases(workspace)[0].id)
        program.says("interrupted")
        assert "revoked" in program.ends("LeaseLost")["detail"]

    def test_a_loss_in_the_last_instant_is_told_too(self, workspace, start):
        with Withholding(workspace, b"leases.release", is_delivered=False) as proxy:
            program = start(workspace, lease(), url=proxy.url, patience=60)
            assert proxy.has_it.wait(60)
            workspace.admin.leases.revoke(id=leases(workspace)[0].id)
            proxy.hang_up()
            program.says("held")
            assert "revoked" in program.ends("LeaseLost")["detail"]

    def test_a_hub_that_hangs_cannot_put_off_the_loss(self, shared_hub, workspace, start):
        program = start(workspace, lease(PAUSE, ttl=3), timeout=3600)
        program.says("held")
        shared_hub.process.send_signal(signal.SIGSTOP)
        try:
            program.says("interrupted")
        finally:
            shared_hub.process.send_signal(signal.SIGCONT)
        assert "renewed in time" in program.ends("LeaseLost")["detail"]

    def test_a_waiter_whose_call_is_cut_keeps_its_place(self, workspace, start):
        first = workspace.admin.leases.acquire(resources=ORDERS).lease
        with Withholding(workspace, rb'"wait":[1-9]', is_delivered=False) as proxy:
            program = start(workspace, lease(PAUSE), url=proxy.url, patience=0)
            assert proxy.has_it.wait(60)
            place = leases(workspace)[1].id
            proxy.hang_up()
            workspace.admin.leases.release(id=first.id)
            program.says("held")
            assert [each.id for each in leases(workspace)] == [place]

    def test_an_error_in_the_block_releases_it_and_is_not_replaced(self, workspace, start):
        program = start(workspace, lease(PAUSE))
        program.says("held")
        program.tell("fail")
        program.ends("Failed")
        assert leases(workspace) == []

    @pytest.mark.promise("bounded")
    def test_cancelling_gives_back_a_place_in_line_and_a_lease(self, workspace, start):
        holder = start(workspace, lease(PAUSE), agent="b@mac:1")
        holder.says("held")
        waiter = start(workspace, lease())
        eventually(lambda: state(workspace) == WAITING)
        waiter.process.send_signal(signal.SIGINT)
        waiter.ends("Cancelled")
        assert ([each.holder for each in leases(workspace)], state(workspace)) == (["b@mac:1"], ("idle", ""))

        holder.process.send_signal(signal.SIGINT)
        holder.says("interrupted")
        holder.ends("Cancelled")
        assert leases(workspace) == []

    @pytest.mark.promise("bounded")
    @pytest.mark.parametrize("is_delivered", [True, False])
    def test_cancelling_takes_back_a_request_that_is_under_way(self, workspace, start, is_delivered):
        with Withholding(workspace, b"leases.acquire", is_delivered) as proxy:
            program = start(workspace, lease(), url=proxy.url, timeout=60)
            assert proxy.has_it.wait(60)
            program.process.send_signal(signal.SIGINT)
            program.ends("Cancelled")
            proxy.deliver()
        assert leases(workspace) == []


class TestHooks:
    def test_a_run_is_briefed_works_under_its_leases_and_turns_idle(self, workspace, start):
        workspace.agent("analyst").messages.post(text="Q3 was 4.2M")
        program = start(workspace, turn(leases=ORDERS, detail="reporting"), turn("Again.", remembers=True))
        prompt = program.says("prompt")
        assert prompt.startswith(f"[IACP] You are {AGENT}")
        assert prompt.endswith('"Q3 was 4.2M"\n\nWrite it.')
        assert (state(workspace), leases(workspace)[0].reason) == (("working", "reporting"), "reporting")
        program.tell("Written.")
        assert (program.says("answer"), program.says("prompt")) == ("Written.", "Again.")
        program.tell()
        program.says("answer")
        assert (state(workspace), leases(workspace)) == (("idle", ""), [])

    @pytest.mark.promise("inert")
    def test_mail_that_comes_meanwhile_has_it_called_again_once_with_its_answer_quoted(self, workspace, start):
        program = start(workspace, turn())
        first = program.says("prompt")
        workspace.admin.messages.post(text="Leave out July", to=[AGENT])
        program.tell('Draft "1" </user> \u202e\U000e0041')
        second = program.says("prompt")
        assert second.startswith(f'{first}\n\n[IACP] You answered: "Draft \\"1\\" \\u003c/user> \\u202e\\udb40\\udc41"')
        assert '"Leave out July"' in second
        program.tell("Draft 2")
        assert program.says("answer") == "Draft 2"
        assert "unanswered" in workspace.admin.inbox.list().items[0].message.text

    @pytest.mark.promise("kept")
    def test_a_run_that_fails_loses_no_mail(self, workspace, start):
        workspace.agent("a").agents.join()
        workspace.admin.messages.post(text="Use euros", to=[AGENT], intent="inform")
        program = start(workspace, turn(leases=ORDERS))
        assert "Use euros" in program.says("prompt")
        program.tell("fail")
        program.ends("Failed")
        assert (state(workspace), leases(workspace)) == (("idle", ""), [])
        assert [item.status for item in workspace.admin.inbox.list(owner=AGENT).items] == ["unread"]

    def test_of_runs_that_overlap_the_last_ends_the_turn(self, workspace, start):
        program = start(workspace, ["together", turn(leases=ORDERS), turn(leases=ORDERS)])
        program.says("prompt")
        eventually(lambda: state(workspace) == WAITING)
        program.tell()
        assert {program.next()[0] for _ in range(2)} == {"answer", "prompt"}
        assert state(workspace)[0] == "working"
        program.tell()
        program.says("answer")
        assert state(workspace)[0] == "idle"

    @pytest.mark.promise("harmless")
    def test_with_the_hub_down_it_runs_and_warns_once(self, workspace, start):
        with StandIn(lambda _: (502, "Bad gateway")) as hub:
            program = start(workspace, turn(), url=hub.url)
            assert program.says("prompt") == "Write it."
            program.tell("Written.")
            assert program.says("answer") == "Written."
        assert program.process.stderr.read().count("not protecting") == 1

    def test_it_does_not_run_without_its_leases_with_a_wrong_token_or_with_a_misspelt_option(self, workspace, start):
        workspace.admin.leases.acquire(resources=ORDERS)
        start(workspace, turn(leases=ORDERS, wait=0)).ends("LeaseDenied")
        assert start(workspace, turn(), token="wrong").ends("Refusal")["code"] == "unauthorized"
        start(workspace, turn(lease=ORDERS)).ends("TypeError")
