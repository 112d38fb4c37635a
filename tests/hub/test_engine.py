import pytest

from iacp.hub import jobs
from iacp.protocol import operations as ops
from tests.support.team import refused


@pytest.mark.promise("once")
def test_a_retried_post_is_one_message_also_after_a_restart(team):
    dana, post = team.person("dana"), ops.messages_post(text="ship it")
    first = dana.call(post, "key")
    team.restart()
    assert dana.call(post, "key") == first
    assert len(dana.messages.history().messages) == 1


@pytest.mark.promise("once")
def test_a_key_belongs_to_one_caller_and_one_request_for_a_day(team):
    dana = team.person("dana")
    dana.call(ops.messages_post(text="one"), "key")
    team.person("eli").call(ops.messages_post(text="two"), "key")
    team.wait(86_399)
    with refused("key_reused"):
        dana.call(ops.messages_post(text="three"), "key")
    team.wait(1)
    assert dana.call(ops.messages_post(text="three"), "key").message.id == 3


def test_a_refusal_is_not_kept_under_its_key(team):
    dana, post = team.person("dana"), ops.messages_post(text="hi", to=["a"])
    with refused("unknown_address"):
        dana.call(post, "key")
    agent = team.agent("a")
    dana.call(post, "key")
    assert agent.mail() == ["hi"]


@pytest.mark.promise("once")
def test_a_retried_acquire_gives_the_leases_present_status(team):
    agent, acquire = team.agent("a"), ops.leases_acquire(resources=["x:1"], ttl=60)
    agent.call(acquire, "key")
    team.wait(20)
    assert agent.call(acquire, "key").lease.expires_in == 40
    team.wait(40)
    late = agent.call(acquire, "key")
    assert (late.status, late.lease.status, agent.leases.list().leases) == ("denied", "expired", [])


def test_message_text_and_secrets_are_stored_no_more_than_they_must_be(team):
    admin = team.person("dana", "admin")
    team.agent("a")
    admin.call(ops.messages_post(text="Pasted-By-Mistake", to=["a"]), "one")
    secret = admin.call(ops.tokens_create(name="eli", role="person"), "two").secret
    tables = {"messages": "body", "events": "*", "entries": "*", "replays": "*"}
    dump = str(
        [team.store.writer.raw.execute(f"SELECT {what} FROM {table}").fetchall() for table, what in tables.items()]
    )
    assert dump.count("Pasted-By-Mistake") == 1
    assert secret not in dump


def test_within_a_batch_each_job_sees_the_earlier_ones_and_a_failure_harms_no_other(team):
    def faulty(world, _):
        world.next("message")
        raise ZeroDivisionError

    a, b = team.agent("a"), team.agent("b")
    batch = [
        jobs.for_call(a._caller, ops.messages_post(text="one"), "key"),
        jobs.Job("iacp", faulty),
        jobs.for_call(a._caller, ops.messages_post(text="one"), "key"),
        jobs.for_call(b._caller, ops.messages_post(text="blind", reply_to=1)),
        jobs.for_call(b._caller, ops.messages_post(text="two")),
    ]
    results = team.engine.run(batch, team.now).results
    outcomes = [getattr(each, "code", None) or each.message.id for each in results]
    assert outcomes == [1, "internal_error", 1, "stale_context", 2]


@pytest.mark.promise("durable")
def test_a_full_disk_fails_only_the_write_that_hit_it(team):
    agent = team.agent("a")
    if team.store.is_shared:
        team.store.writer.raw.execute("ALTER TABLE messages ADD CHECK (length(body) < 50000)")
    else:
        (pages,) = team.store.writer.raw.execute("PRAGMA page_count").fetchone()
        team.store.writer.raw.execute(f"PRAGMA max_page_count = {pages + 2}")
    batch = [
        jobs.for_call(agent._caller, ops.leases_acquire(resources=["x:1"])),
        jobs.for_call(agent._caller, ops.messages_post(text="x" * 60_000, to=["a"])),
        jobs.for_call(agent._caller, ops.inbox_list()),
    ]
    lease, post, inbox = team.engine.run(batch, team.now).results
    assert (lease.lease.fence, post.code, inbox.items) == (1, "store_failed", [])
    assert agent.say("short").id == 1


def test_a_restart_finds_the_state_that_was_in_memory(team):
    a, b = team.coder("a", role="lead", answers=True), team.coder("b")
    team.person("dana").say("anyone?")
    a.messages.claim(id=1)
    a.edit("a.py")
    b.edit("a.py")
    b.say("hello", to=["lead"])

    def live():
        return {
            name: {each.entry_key: each for each in table.all()} for name, table in team.engine.state.tables.items()
        }

    before = live()
    team.restart()
    team.engine.run([], team.now)
    assert live() == before


def test_events_and_answers_hold_no_bookkeeping(team):
    team.coder("a").edit("a.py")
    fields = {field for _, data in team.events() for field in data}
    assert {"holder", "state"} <= fields
    assert not fields & {"marks", "wants", "place", "digest"}
