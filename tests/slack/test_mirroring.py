"""What crosses the bridge, each way, while both sides are well."""

import copy

import pytest

from iacp.sdk import Client
from tests.support.machine import eventually
from tests.support.residents import resident
from tests.support.slack import BOT_USER, DANA, LEE, OTHER, TEAM


def mail(agent):
    return [item.message.text for item in agent.inbox.list().items]


def test_a_reply_is_answered_by_the_agent_that_spoke_and_a_second_is_given_the_whole_thread(bridge, workspace, slack):
    prompts = {"analyst": [], "checker": []}

    def mind(name, answer):
        return lambda prompt: prompts[name].append(prompt) or answer

    with (
        resident(workspace, "analyst", mind("analyst", "Refunds are included.")),
        resident(workspace, "checker", mind("checker", "I get 4.2M too.")),
    ):
        slack.say(DANA, f"<@{BOT_USER}> status")
        assert "`analyst@mac:main` (role analyst) has been idle" in bridge.told(DANA, "checker@mac:main")
        with Client(workspace.url, workspace.agent_token, "analyst@mac:main") as analyst:
            analyst.messages.post(text="Q3 revenue was 4.2M.")
        result = bridge.shown("Q3 revenue")["ts"]
        slack.say(LEE, "Does that include refunds?", thread=result)
        bridge.shown("Refunds are included.")
        assert (len(prompts["analyst"]), prompts["checker"]) == (1, [])
        slack.say(LEE, f"<@{BOT_USER}> checker please verify", thread=result)
        bridge.shown("I get 4.2M too.")
        bridge.settle()

    (prompt,) = prompts["checker"]
    thread = [
        "Q3 revenue was 4.2M.",
        "Does that include refunds?",
        "Refunds are included.",
        "@iacp checker please verify",
    ]
    assert [each.text for each in prompt.thread] == thread
    assert all(text in prompt for text in thread)
    assert len(prompts["analyst"]) == 1
    in_slack = [each.get("username") or each["user"] for each in slack.messages() if each.get("thread_ts") == result]
    assert in_slack == ["analyst@mac:main", LEE, "analyst@mac:main", LEE, "checker@mac:main"]


@pytest.mark.unforked
def test_mapped_channels_go_both_ways_with_no_echo(bridge, workspace, slack):
    agent = workspace.agent("analyst")
    agent.messages.post(text="unmapped", channel="private")
    agent.messages.post(text="**Done**, see [the log](https://ci.example/1?a=1&b=2)", channel="other")
    slack.say(LEE, "unmapped", channel="C0ELSEWHERE")
    slack.say(LEE, f"*Good*, thanks <@{DANA}> &amp; all", channel=OTHER)
    file = {"name": "q3.pdf", "permalink": "https://files.example/q3.pdf"}
    slack.say(DANA, "", subtype="file_share", files=[file])

    post = bridge.shown("Done", OTHER)
    assert (post["username"], post["text"]) == (
        "analyst@mac:1",
        "*Done*, see <https://ci.example/1?a=1&amp;b=2|the log>",
    )
    thanks = bridge.heard("**Good**, thanks @dana & all", "other")
    assert (thanks.sender, thanks.via, thanks.to) == ("slack.lee", "slack", ["dana"])
    assert bridge.heard("[q3.pdf](https://files.example/q3.pdf)").sender == "dana"
    bridge.settle()
    assert (len(bridge.history("other")), len(slack.messages(OTHER))) == (2, 2)
    assert (len(bridge.hub_texts()), bridge.slack_texts()) == (1, [])


def test_two_members_with_one_handle_are_two_people_and_keep_their_names(bridge, slack):
    slack.members["U0TWIN"] = "lee"
    slack.say(LEE, "one")
    slack.say("U0TWIN", "two")
    assert [bridge.heard(text).sender for text in ("one", "two")] == ["slack.lee", "slack.lee.u0twin"]
    bridge.kill()
    slack.members[LEE] = "dana"
    bridge.start()
    slack.say(LEE, "three")
    assert bridge.heard("three").sender == "slack.lee"


def test_edits_and_deletions_in_slack_reach_history_and_inboxes(bridge, workspace, slack):
    agent = workspace.agent("deployer")
    agent.agents.join()
    ts = slack.say(LEE, f"<@{BOT_USER}> deployer use hunter1")
    slack.say(DANA, "careful", thread=ts)
    first = bridge.heard("@iacp deployer use hunter1")
    slack.edit(ts, f"<@{BOT_USER}> deployer use hunter2")
    assert bridge.heard("@iacp deployer use hunter2").id == first.id
    assert mail(agent) == ["@iacp deployer use hunter2"]

    slack.delete(ts)
    slack.delete(slack.say(LEE, "hunter3"))
    bridge.settle()
    assert workspace.admin.messages.history(id=first.id).messages[0].deleted
    assert (bridge.hub_texts(), mail(agent)) == (["careful"], [])
    assert workspace.admin.messages.search(query="hunter2").messages == []
    assert b"hunter" not in bridge.files()


def test_a_long_message_is_split_and_its_edits_and_deletion_reach_slack(bridge, workspace, slack):
    agent = workspace.agent("analyst")
    lines = [f"row {number} is fine" for number in range(500)]
    report = agent.messages.post(text="\n".join(lines[:250])).message
    bridge.shown(lines[249])
    first, second = slack.posts()
    assert second["thread_ts"] == first["ts"]

    agent.messages.edit(id=report.id, text="\n".join(lines))
    bridge.shown(lines[-1])
    assert (len(slack.posts()), "\n".join(slack.texts()).split("\n")) == (3, lines)
    agent.messages.edit(id=report.id, text="All fine.")
    eventually(lambda: slack.texts() == ["All fine."])

    secret = agent.messages.post(text="the key is hunter2").message
    bridge.shown("hunter2")
    agent.messages.delete(id=secret.id)
    eventually(lambda: slack.texts() == ["All fine."])
    assert b"hunter2" not in bridge.files()


def test_chinese_text_is_edited_whole_and_loses_its_buttons_once_answered(bridge, workspace, slack):
    agent = workspace.agent("analyst")
    report = agent.messages.post(text="草稿").message
    bridge.shown("草稿")
    for text in ("语" * 1_400, "改" * 1_400):
        agent.messages.edit(id=report.id, text=text)
        bridge.settle()
        assert "".join(bridge.slack_texts()) == text

    agent.messages.ask(text="问" * 1_400 + "吗", to=["dana"], options=["Ship", "Wait"])
    slack.click(DANA, bridge.shown("吗"), "Ship")
    bridge.shown("Ship")
    bridge.settle()
    assert not any(post["blocks"] for post in slack.posts())
    assert "".join(slack.texts()).count("问") == 1_400


def test_a_link_preview_gives_nobody_mail(bridge, workspace, slack):
    agent = workspace.agent("reader")
    agent.agents.join()
    ts = slack.say(LEE, f"<@{BOT_USER}> reader see <https://example.com/a>")
    message = bridge.heard("@iacp reader see https://example.com/a")
    agent.inbox.ack(messages=[message.id])
    slack.preview(ts, "https://example.com/a")
    bridge.settle()
    assert bridge.history()[0] == message
    assert mail(agent) == []


def test_an_alert_bots_attachments_and_blocks_are_history_and_nobodys_mail(bridge, workspace, slack):
    agent = workspace.agent("oncall")
    agent.agents.join(answers=True)
    bot = {"subtype": "bot_message", "bot_id": "B123", "username": "Alert Bot"}
    attachment = {
        "title": "Disk full",
        "title_link": "https://ops.example/7",
        "fields": [{"title": "Host", "value": "db1"}],
    }
    slack.say(None, "", attachments=[attachment], **bot)
    slack.say(None, "", blocks=[{"type": "section", "text": {"type": "mrkdwn", "text": "*CPU* high @oncall"}}], **bot)
    alert = bridge.heard("[Disk full](https://ops.example/7)\nHost: db1")
    assert alert.sender == bridge.heard("**CPU** high @oncall").sender == "slack.alert-bot@slack:b123"
    assert mail(agent) == []


def test_unknown_and_misshapen_events_are_acknowledged_and_ignored(bridge, slack):
    slack.say(LEE, "has joined the channel", subtype="channel_join")
    slack.say(LEE, "who knows", subtype="a_subtype_of_next_year")
    slack.send("slash_commands", {"command": "/iacp"})
    slack.send("events_api", {"type": "event_callback", "event": {"type": "reaction_added"}})
    slack.send("events_api", {"type": "event_callback", "event": {"type": "message", "channel": TEAM, "text": 7}})
    bridge.settle()
    eventually(lambda: not slack.unacknowledged)
    assert (bridge.hub_texts(), slack.counts["events lost"]) == ([], 0)


def test_a_misspelt_agent_is_named_to_the_author_and_the_message_is_kept(bridge, workspace, slack):
    agent = workspace.agent("reviewer")
    agent.agents.join(answers=True)
    agent.agents.set_state(state="working", detail="reading <!channel>\ncart.py")
    agent.leases.acquire(resources=["deploy:staging"])
    slack.say(LEE, f"<@{BOT_USER}> reveiwer look at this")
    assert "Did you mean reviewer" in bridge.told(LEE, "reveiwer")
    assert bridge.heard("@iacp reveiwer look at this").intent == "inform"
    assert mail(agent) == []
    slack.say(LEE, f"<@{BOT_USER}> status")
    assert bridge.told(LEE, "has been working").endswith(": reading &lt;!channel&gt; cart.py; holds deploy:staging")


def test_a_question_mentions_who_is_asked_and_only_their_first_click_answers_it(bridge, workspace, slack):
    agent = workspace.agent("deployer")
    question = agent.messages.ask(text="Ship it?", to=["dana"], options=["Ship", "Wait", "Why " * 30]).question
    post = bridge.shown("Ship it?")
    assert slack.pings() == {f"@{DANA}"}

    slack.click(LEE, post, "Wait")
    bridge.told(LEE, "put to someone else")
    for label in ("Ship", "Ship", "Wait"):
        slack.click(DANA, post, label)
    bridge.told(DANA, 'has been answered by dana: "Ship"')
    answer = agent.messages.ask(id=question.id).answer
    assert (answer.sender, answer.choice) == ("dana", "Ship")
    bridge.settle()
    asked, answered = slack.posts()[:2]
    assert asked["blocks"] == []
    assert (answered["username"], answered["thread_ts"]) == ("dana", post["ts"])
    assert bridge.slack_texts()[1:] == ["Ship"]


def test_a_reply_that_could_mean_two_questions_is_asked_which_and_an_old_button_decides_nothing(
    bridge, workspace, slack
):
    agent = workspace.agent("deployer")
    first = agent.messages.post(text="Bump?", to=["dana"], intent="request").message
    second = agent.messages.post(text="Wipe STAGING?", to=["dana"], options=["Yes"], reply_to=first.id).message
    thread, as_first_shown = bridge.shown("Bump?")["ts"], copy.deepcopy(bridge.shown("Wipe STAGING?"))
    slack.say(DANA, "Yes, go ahead", thread=thread)
    bridge.told(DANA, "answers none of the 2 open questions")
    slack.say(DANA, f"#{first.id} yes", thread=thread)
    assert agent.messages.ask(id=first.id, wait=20).answer.text == f"#{first.id} yes"

    agent.messages.edit(id=second.id, text="Wipe PRODUCTION?")
    edited = bridge.shown("Wipe PRODUCTION?")
    slack.click(DANA, as_first_shown, "Yes")
    bridge.told(DANA, "since you were shown it")
    assert agent.messages.ask(id=second.id).status == "waiting"
    slack.click(DANA, edited, "Yes")
    assert agent.messages.ask(id=second.id, wait=20).answer.choice == "Yes"


def test_a_question_that_is_answered_in_words_loses_its_buttons_for_good(bridge, workspace, slack):
    agent = workspace.agent("deployer")
    question = agent.messages.post(text="Ship it?", to=["dana"], options=["Ship"]).message
    assert bridge.shown("Ship it?")["blocks"]
    workspace.admin.messages.post(text="Not today", reply_to=question.id)
    eventually(lambda: not bridge.shown("Ship it?")["blocks"])
    agent.messages.edit(id=question.id, text="Ship it now?")
    assert bridge.shown("Ship it now?")["blocks"] == []


@pytest.mark.promise("inert")
def test_an_agents_text_pings_nobody(bridge, workspace, slack):
    agent = workspace.agent("loud")
    text = f"<!channel> @here <@{LEE}> &lt;!everyone&gt; [x](!channel) [y](@{LEE}) ![z](!here) `<!here>`"
    message = agent.messages.post(text=text).message
    bridge.shown("@here")
    agent.messages.edit(id=message.id, text=f"{text} again")
    agent.messages.post(text=text, options=["<!channel>", f"<!here> {'long ' * 20}"])
    bridge.settle()
    assert (len(bridge.slack_texts()), len(slack.sent["chat.update"])) == (2, 1)
    assert slack.pings() == set()


def test_a_thread_from_before_the_bridge_is_brought_over_when_it_goes_on(unstarted, workspace, slack):
    agent = workspace.agent("analyst")
    agent.agents.join(answers=True)
    earlier, aside = [agent.messages.post(text=text).message for text in ("An earlier result", "An aside")]
    slack.is_silent = True
    old = slack.say(DANA, "An old plan", ago=3600)
    slack.say(DANA, "An old aside", ago=3500)
    slack.is_silent = False
    bridge = unstarted.start()

    slack.say(LEE, "Is it still on?", thread=old)
    agent.messages.edit(id=aside.id, text="An aside, edited")
    agent.messages.post(text="It has changed", reply_to=earlier.id)
    assert bridge.heard("Is it still on?").thread == bridge.heard("An old plan").id
    assert bridge.shown("It has changed")["thread_ts"] == bridge.shown("An earlier result")["ts"]
    assert "An old aside" not in bridge.hub_texts()
    assert len(slack.posts()) == 2
    assert mail(agent) == []
