"""Nothing is lost or doubled across a crash, a reconnection, a retry or a rate limit."""

import random
import sqlite3
import threading
import time
from contextlib import closing

import pytest

from iacp.sdk import Refusal
from tests.support.bridge import Bridge
from tests.support.machine import eventually
from tests.support.slack import APP_TOKEN, BOT_TOKEN, DANA, LEE, OTHER, TEAM

pytestmark = pytest.mark.slow


def befall(slack, method, *mishaps):
    """The next calls of that method meet these."""
    waiting = list(mishaps)
    slack.mishap = lambda called, _: waiting.pop(0) if called == method and waiting else None


def test_an_event_whose_only_delivery_is_a_retry_is_handled(bridge, slack):
    # Catching up at the start would find it too, so that must be over.
    bridge.settle()
    slack.say(LEE, "only once", first_attempt=3)
    bridge.heard("only once")


def test_a_post_that_is_limited_fails_or_loses_its_answer_appears_once(bridge, workspace, slack):
    befall(slack, "chat.postMessage", 429, 503, "lost")
    agent = workspace.agent("analyst")
    first = agent.messages.post(text="first").message
    agent.messages.post(text="second", reply_to=first.id)
    bridge.settle()
    assert bridge.slack_texts() == ["first", "second"]
    assert slack.posts()[1]["thread_ts"] == slack.posts()[0]["ts"]
    assert [slack.counts[each] for each in (429, 503, "lost")] == [1, 1, 1]


def test_an_undeliverable_message_blocks_nothing_else_and_the_log_holds_no_text(bridge, workspace, slack):
    mishaps = {"poison": "msg_blocked", "cursed": "internal_error"}
    slack.mishap = lambda _, arguments: mishaps.get(arguments.get("text"))
    slack.channels[OTHER]["is_member"] = False
    agent = workspace.agent("analyst")
    agent.messages.post(text="patient", channel="other")
    poison, *_ = [agent.messages.post(text=text).message for text in ("poison", "cursed", "fine")]
    bridge.shown("fine")
    slack.channels[OTHER]["is_member"] = True
    bridge.shown("patient", OTHER)
    log = bridge.log.read_text()
    assert f"#{poison.id}: msg_blocked" in log
    assert "/invite @iacp" in log
    assert not [each for each in (*mishaps, "patient", BOT_TOKEN, APP_TOKEN, bridge.env["IACP_TOKEN"]) if each in log]

    # What Slack only stumbled on was put aside, not dropped.
    bridge.kill()
    mishaps.clear()
    bridge.start().settle()
    assert bridge.slack_texts() == ["fine", "cursed"]


def test_what_was_said_during_downtime_is_caught_up_in_order(bridge, workspace, slack):
    ancient = slack.say(DANA, "a month old", ago=30 * 86_400)
    slack.say(LEE, "and still going", thread=ancient)
    root = slack.say(DANA, "root")
    bridge.heard("root")
    bridge.kill()
    slack.is_silent = True
    slack.edit(root, "root, edited")
    missed = [f"missed {number}" for number in range(100)]
    for number, text in enumerate(missed):
        slack.say(LEE, text, thread=[None, root, None, ancient][number % 4])
    workspace.agent("analyst").messages.post(text="meanwhile")
    slack.is_silent = False
    bridge.start()
    slack.say(LEE, "live", thread=root)
    bridge.settle()
    assert bridge.hub_texts() == ["a month old", "and still going", "root, edited", "meanwhile", *missed, "live"]
    assert bridge.slack_texts() == ["meanwhile"]


@pytest.mark.parametrize("is_polite", [True, False])
def test_it_reconnects_and_finds_what_no_socket_carried(bridge, slack, is_polite):
    bridge.settle()
    slack.is_silent = True
    slack.say(LEE, "in the gap")
    befall(slack, "apps.connections.open", 503)
    slack.disconnect(is_polite)
    bridge.heard("in the gap")
    assert slack.counts["connections"] == 2


def test_with_the_hub_down_messages_wait_on_disk_and_a_deleted_one_is_wiped(machine, hub, slack):
    bridge = Bridge(machine, hub, slack).start()
    bridge.settle()
    hub.process.kill()
    slack.say(LEE, "kept")
    secret = slack.say(LEE, "the key is hunter2 " * 500)
    eventually(lambda: not slack.unacknowledged)
    assert b"hunter2" in bridge.files()
    slack.delete(secret)
    eventually(lambda: not slack.unacknowledged)
    assert b"hunter2" not in bridge.files()

    # Slack will not give it again, so only the bridge's own file can have kept it.
    bridge.kill()
    slack.mishap = lambda _, arguments: "access_denied" if "oldest" in arguments else None
    hub.crash_and_restart()
    bridge.start().settle()
    assert bridge.hub_texts() == ["kept"]


def test_when_the_hubs_events_have_expired_its_history_is_read_instead(machine, hub, slack):
    bridge = Bridge(machine, hub, slack).start()
    agent = hub.agent("analyst")
    secret, _ = [agent.messages.post(text=text).message for text in ("hunter2", "before")]
    bridge.settle()
    bridge.kill()
    agent.messages.delete(id=secret.id)
    agent.messages.post(text="during")
    hub.process.kill()
    hub.process.wait()
    (store,) = set(machine.data.glob("*.db")) - {bridge.state}
    with closing(sqlite3.connect(store)) as db, db:
        db.execute("DELETE FROM events WHERE seq < (SELECT max(seq) FROM events)")
    hub.crash_and_restart()
    bridge.start().settle()
    assert bridge.slack_texts() == ["before", "during"]
    assert "no longer has the events" in bridge.log.read_text()


def test_a_token_that_is_revoked_stops_the_bridge_and_loses_nothing(bridge, workspace, slack):
    befall(slack, "chat.postMessage", "token_revoked")
    workspace.agent("analyst").messages.post(text="kept")
    assert bridge.process.wait(30) == 1
    assert "Slack refuses SLACK_BOT_TOKEN (token_revoked)" in bridge.log.read_text()
    bridge.start().shown("kept")
    bridge.process.terminate()
    assert bridge.process.wait(30) == 0


def test_500_messages_each_way_arrive_once_and_in_order_while_the_bridge_is_killed(bridge, workspace, slack):
    print("seed", seed := random.randrange(2**32))
    dice, weather = random.Random(seed), random.Random(seed)
    agent = workspace.agent("analyst")
    count, threads = 500, 10
    # Half of the threads start on each side, and both sides write in all of them.
    for number in range(threads // 2):
        agent.messages.post(text=f"out {number}")
        slack.say(LEE, f"in {number}")
    names = [f"{way} {number}" for way in ("out", "in") for number in range(threads // 2)]
    bridge.settle()
    in_hub = [bridge.heard(name).id for name in names]
    in_slack = [next(each["ts"] for each in slack.messages() if each["text"] == name) for name in names]
    # Where each of the others goes: a thread, or one of its own.
    places = {way: [dice.choice([*range(threads), None]) for _ in range(count)] for way in ("out", "in")}

    def write():
        for number in range(threads // 2, count):
            place = places["in"][number]
            slack.say(LEE, f"in {number}", thread=None if place is None else in_slack[place])
            place, receipt = places["out"][number], None
            while True:
                try:
                    parent = None if place is None else in_hub[place]
                    agent.messages.post(text=f"out {number}", reply_to=parent, receipt=receipt)
                    break
                except Refusal as refusal:
                    receipt = refusal.facts["receipt"]
            time.sleep(0.03)

    def mishap(method, _):
        luck = weather.random()
        if method == "chat.postMessage" and luck < 0.012:
            return 429 if luck < 0.008 else "lost"
        return 429 if method == "conversations.replies" and luck < 0.01 else None

    slack.mishap = mishap
    (writer := threading.Thread(target=write)).start()
    kills = 0
    while writer.is_alive() or kills < 8:
        time.sleep(dice.uniform(0, 0.8))
        if kills % 2:
            slack.disconnect(is_polite=dice.random() < 0.5)
        time.sleep(dice.uniform(0, 1.5))
        bridge.kill()
        kills += 1
        bridge.start()
    writer.join()
    befall(slack, "chat.postMessage", 429, "lost")
    eventually(lambda: len(slack.posts()) > count, patience=120)
    bridge.settle()

    def everything():
        page = workspace.admin.messages.history(channel="general", limit=1000)
        return workspace.admin.messages.history(channel="general", cursor=page.next).messages + page.messages

    arrived = {
        "in": [(each.text, each.thread, each.id) for each in everything()],
        "out": [(each["text"], each.get("thread_ts"), each["ts"]) for each in slack.messages(TEAM)],
    }
    for way, roots in (("in", in_hub), ("out", in_slack)):
        texts = [text for text, *_ in arrived[way] if "settled" not in text]
        assert sorted(texts) == sorted(f"{each} {number}" for each in ("in", "out") for number in range(count))
        for place, root in enumerate(roots):
            replies = [text for text, thread, id in arrived[way] if thread == root != id and text.startswith(way)]
            assert replies == [f"{way} {n}" for n in range(threads // 2, count) if places[way][n] == place]
    print(f"{kills} kills;", {key: value for key, value in slack.counts.items() if key})
    assert all(slack.counts[each] for each in ("retries", "disconnects", 429, "lost"))
