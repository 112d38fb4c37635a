"""A program on the SDK of 0.1.0. It stands for its users' own: add to it, and never adapt it to a change.

It needs an empty workspace: IACP_URL, and the token of its admin, dana, in IACP_TOKEN.
"""

import asyncio
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing, contextmanager, suppress

from iacp.sdk import (
    AsyncClient,
    Client,
    LeaseDenied,
    LeaseLost,
    Refusal,
    Unanswered,
    coordinated,
    serve_async,
)

CHECKOUT = {"repo": "github.com/acme/shop", "root": "/shop", "branch": "main"}


class Team:
    def __init__(self, dana):
        self.dana = dana
        self.url = dana.url
        self.token = dana.tokens.create(name="agents", role="agent", identity="*@mac").secret

    def agent(self, name):
        return Client(self.url, self.token, f"{name}@mac:1")

    def next_event(self, after, type):
        with closing(self.dana.events(after)) as events:
            return next(event for event in events if event.type == type)

    @property
    def seq(self):
        return self.dana.agents.list().seq


@contextmanager
def raises(kind, code):
    try:
        yield
    except kind as error:
        assert error.code == code, error  # noqa: PT017
    else:
        raise AssertionError(f"It did not fail with {code}.")


def presence(team):
    coder = team.agent("coder")
    joined = coder.agents.join(checkout=CHECKOUT, role="pricing", channels=["ops"], answers=False).agent
    assert (joined.id, joined.person, joined.checkout.branch) == ("coder@mac:1", "dana", "main")
    assert coder.agents.set_state(state="blocked", detail="on review").agent.detail == "on review"
    assert [each.role for each in team.dana.agents.list(limit=10).agents] == ["pricing"]
    assert [need.kind for need in team.dana.attention.get().needs] == ["agent"]
    assert coder.hooks.report(moment="edit", checkout=CHECKOUT, paths=["/shop/a.py"]).proceed
    assert not team.agent("rival").hooks.report(moment="edit", checkout=CHECKOUT, paths=["/shop/a.py"]).proceed
    (conflict,) = team.dana.leases.conflicts(checkout=CHECKOUT, paths=["a.py"]).conflicts
    assert (conflict.kind, conflict.holder) == ("edit", "coder@mac:1")
    assert not coder.inbox.gate(budget=1000, tools=False).hold
    assert not coder.agents.await_wake(by="anyone", per_hour=5).wake
    team.dana.messages.post(text="Wake up", to=["pricing"])
    assert coder.agents.await_wake(by="anyone", per_hour=5, wait=30).wake
    for name in ("rival", "coder"):
        team.agent(name).agents.leave()
    assert team.dana.agents.list().agents == []


def chat(team):
    dana, helper = team.dana, team.agent("helper")
    helper.agents.join(answers=True)
    with raises(Refusal, "unknown_address"):
        dana.messages.post(text="Hello", to=["nobody"])
    request = dana.messages.post(text="What was the revenue?", channel="general", intent="request").message
    (item,) = helper.inbox.list(unread=True).items
    assert (item.message, item.offer) == (request, True)
    assert [each.owner for each in dana.inbox.deliveries(messages=[request.id]).deliveries] == ["helper@mac:1"]
    assert dana.inbox.counts().counts["helper@mac:1"].unread == 1
    assert helper.messages.claim(id=request.id, ttl=60).lease.kind == "claim"
    assert helper.inbox.gate().hold
    briefing = helper.briefing.get(budget=4000, whole=True, tools=False)
    assert "What was the revenue?" in briefing.text
    helper.receipts.confirm(receipt=briefing.receipt)

    assert dana.messages.edit(id=request.id, text="What was the Q3 revenue?").message.revision > 0
    facts = {}
    try:
        helper.messages.post(text="3.9M", reply_to=request.id)
    except Refusal as refusal:
        facts = refusal.facts
    assert [each["text"] for each in facts["missed"]] == ["What was the Q3 revenue?"]
    helper.messages.post(text="Looking", reply_to=request.id, interim=True, receipt=facts["receipt"])
    reply = helper.messages.post(text="4.2M in all", reply_to=request.id).message
    assert dana.messages.search(query="4.2M", channel="general").messages == [reply]
    newest = dana.messages.history(thread=request.id, limit=2)
    (oldest,) = dana.messages.history(thread=request.id, cursor=newest.next).messages
    assert (oldest.id, newest.messages[-1]) == (request.id, reply)

    dana.inbox.ack(messages=[reply.id])
    assert reply not in [each.message for each in dana.inbox.list().items]
    assert dana.messages.delete(id=reply.id).message.deleted
    assert not dana.channels.set(channel="ops", follow_ups=False).channel.follow_ups
    assert "general" in dana.channels.list().channels
    helper.agents.leave()


def leases(team):
    dana, first, second = team.dana, team.agent("first"), team.agent("second")
    held = first.leases.acquire(resources=["db:a", "db:b"], ttl=60, reason="migrate", owner="job-1").lease
    denied = second.leases.acquire(resources=["db:a"], mode="shared")
    assert (denied.status, [each.reason for each in denied.conflicts]) == ("denied", ["migrate"])
    waiting = second.leases.acquire(resources=["db:a"], queue=True).lease
    assert [each.id for each in dana.leases.get(id=held.id).waiters] == [waiting.id]
    assert [each.status for each in dana.leases.list(resources=["db:a"]).leases] == ["granted", "queued"]
    assert "conflict" in [need.kind for need in dana.attention.get().needs]
    assert {each.resource: each.waiting for each in dana.bottlenecks.get(seconds=600).resources}["db:a"] == 1
    assert dana.leases.uphold(id=held.id).lease.upheld_by == "dana"
    assert first.leases.renew(id=held.id, ttl=120).lease.ttl == 120
    assert dana.leases.check(resource="db:a", fence=held.fence).valid
    assert first.leases.release(id=held.id, resources=["db:b"]).lease.resources == ["db:a"]
    first.leases.release(id=held.id, note="migrated")
    (granted,) = dana.leases.list(holder="second@mac:1").leases
    assert (granted.previous.note, granted.fence > held.fence) == ("migrated", True)
    assert dana.leases.revoke(id=granted.id, reason="enough").lease.status == "revoked"
    with raises(Refusal, "lease_lost"):
        second.leases.renew(id=granted.id)
    assert any(lane.holds for lane in dana.timeline.get(seconds=600).lanes)
    assert dana.policy.explain(agent="first@mac:1", resource="db:a").settings["edits"].value == "deny"


def tasks_and_notes(team):
    dana, worker = team.dana, team.agent("worker")
    build = dana.tasks.create(title="Build", key="build", channel="general").task
    assert not dana.tasks.create(title="Build", key="build").created
    ship = dana.tasks.create(title="Ship", after=[build.id]).task
    announce = dana.tasks.create(title="Announce", after=[build.id, ship.id]).task
    assert (ship.status, ship.waits_for) == ("waiting", [build.id])
    claimed = worker.tasks.claim(ttl=60)
    assert worker.tasks.finish(id=claimed.task.id, result="built", lease=claimed.lease.id).task.result == "built"
    assert [each.id for each in dana.tasks.list(statuses=["ready"]).tasks] == [ship.id]
    worker.tasks.claim(id=ship.id)
    assert worker.tasks.finish(id=ship.id, status="failed").task.status == "failed"
    assert "task" in [need.kind for need in dana.attention.get().needs]
    assert dana.tasks.finish(id=announce.id, status="cancelled").task.status == "cancelled"

    for ttl in (600, 1200):
        assert worker.notes.set(key="api", value="down", ttl=ttl).note.expires_at
    assert [(each.key, each.author) for each in dana.notes.list().notes] == [("api", "worker@mac:1")]
    worker.notes.set(key="api", value="")
    assert dana.notes.list().notes == []


def tokens(team):
    dana = team.dana
    made = dana.tokens.create(name="chat", role="bridge", identity="chat.*", ttl=600)
    bridge = Client(team.url, made.secret)
    posted = bridge.acting_as("chat.bo").messages.post(text="Hi", intent="inform", external_id="1").message
    assert (posted.sender, posted.via) == ("chat.bo", "chat")
    assert "chat" in [each.name for each in dana.tokens.list().tokens]
    assert dana.tokens.revoke(id=made.token.id).token.revoked
    with raises(Refusal, "unauthorized"):
        bridge.notes.list()
    redeemed = Client(team.url, dana.tokens.invite(name="lee").secret).tokens.redeem(host="laptop")
    assert Client(team.url, redeemed.agent_token, f"a@{redeemed.host}:1").agents.join().agent.person == "lee"
    assert Client(team.url, redeemed.token).tokens.sign_in().token.role == "code"


def lease_block(team):
    deployer, rival = team.agent("deployer"), team.agent("rival")
    with ThreadPoolExecutor() as pool:

        def wait_in_line():
            with rival.lease("deploy:production", wait=30) as lease:
                return lease.fence, lease.previous.note

        with deployer.lease("deploy:production", reason="release 4", ttl=60) as lease:
            with raises(LeaseDenied, "lease_denied"), rival.lease("deploy:production", wait=0):
                pass
            fence, lease.note, seq = lease.fence, "release 4 is live", team.seq
            waiting = pool.submit(wait_in_line)
            team.next_event(seq, "lease.queued")
        assert waiting.result() == (fence + 1, "release 4 is live")


def asking(team):
    asker, seq = team.agent("asker"), team.seq
    with ThreadPoolExecutor() as pool:
        asked = pool.submit(asker.ask, "Ship it?", options=["Ship", "Wait"], wait=30)
        question = team.next_event(seq, "message.posted").data
        team.dana.messages.post(reply_to=question["id"], choice="Ship")
        assert asked.result().choice == "Ship"
    with raises(Unanswered, "no_answer"):
        asker.ask("And the next?", to=["dana"], wait=0)


def five_hooks(team):
    prompts = []

    @coordinated("reporter@mac:1", leases=["report:weekly"], detail="writing", url=team.url, token=team.token)
    def write(prompt):
        prompts.append(prompt)
        if len(prompts) == 1:
            assert team.dana.leases.list(resources=["report:weekly"]).leases[0].holder == "reporter@mac:1"
            team.dana.messages.post(text="Include refunds.", to=["reporter"], intent="inform")
        return f"draft {len(prompts)}"

    assert write("Write the report.") == "draft 2"
    assert "reporter@mac:1" in prompts[0]
    assert "Include refunds." in prompts[1]
    assert {each.id: each.state for each in team.dana.agents.list().agents}["reporter@mac:1"] == "idle"


async def next_of(events, type, actor):
    while ((event := await anext(events)).type, event.actor) != (type, actor):
        pass
    return event


async def async_client(team):
    async with AsyncClient() as dana, AsyncClient(team.url, team.token, "nightly@mac:1") as agent:
        seq = (await dana.notes.list()).seq
        await agent.notes.set(key="backup", value="running")
        async with aclosing(dana.events(after=seq)) as events:
            event = await next_of(events, "note.set", "nightly@mac:1")
        assert event.data["value"] == "running"

        with raises(LeaseLost, "lease_lost"):
            async with agent.lease("db:backup") as lease:
                await dana.leases.revoke(id=lease.lease.id)
                await asyncio.Event().wait()


async def resident(team):
    def answer(prompt):
        return f"re: {prompt.message.text}" if prompt.message else f"did: {prompt.task.title}"

    async with AsyncClient() as dana, aclosing(dana.events(after=team.seq)) as events:
        serving = asyncio.create_task(serve_async(answer, "echo@mac:1", url=team.url, token=team.token))
        await next_of(events, "agent.joined", "echo@mac:1")
        await dana.messages.post(text="Anyone?", to=["echo@mac:1"])
        assert (await next_of(events, "message.posted", "echo@mac:1")).data["text"] == "re: Anyone?"
        await dana.tasks.create(title="Tidy up", assignee="echo@mac:1")
        assert (await next_of(events, "task.done", "echo@mac:1")).data["result"] == "did: Tidy up"
        serving.cancel()
        with suppress(asyncio.CancelledError):
            await serving


OPERATIONS = [presence, chat, leases, tasks_and_notes, tokens]

if __name__ == "__main__":
    # What waits for an event that has gone would wait for ever. This way it says where.
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(90)
    team = Team(Client())
    for part in [*OPERATIONS, lease_block, asking, five_hooks]:
        part(team)
    for part in [async_client, resident]:
        asyncio.run(part(team))
    print("done")
