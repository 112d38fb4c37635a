"""Leading agents from Slack: whose words count as their user's, and hearing of a need."""

from tests.support.machine import eventually
from tests.support.slack import BOT_USER, DANA, LEE


def test_only_a_linked_account_has_the_users_voice_and_keeps_it_through_its_own_edit(bridge, workspace, slack):
    agent = workspace.agent("a")
    agent.agents.join()
    slack.say(LEE, f"<@{BOT_USER}> a@mac:1 from Lee")
    slack.edit(slack.say(DANA, f"<@{BOT_USER}> a@mac:1 from Dana"), f"<@{BOT_USER}> a@mac:1 from Dana, edited")
    text = eventually(lambda: "edited" in (text := agent.briefing.get().text) and text)
    users, _, others = text.partition("Quoted text below")
    assert ("Your user" in users, "from Dana, edited" in users, "from Lee" in others) == (True, True, True)


def test_a_linked_person_gets_one_direct_message_for_each_need_and_a_pause_shows(bridge, workspace, slack):
    def direct():
        return [each["text"] for each in slack.sent["chat.postMessage"] if each["channel"] == DANA]

    workspace.agent("a").hooks.report(moment="waiting", detail="permission for <!channel>")
    eventually(lambda: list((bridge.machine.data / "alerts").glob("*.json")))
    bridge.kill()
    workspace.agent("b").hooks.report(moment="waiting", detail="permission")
    bridge.start()
    eventually(lambda: direct()[1:])
    assert [text.split()[2] for text in direct()] == ["a@mac:1", "b@mac:1"]
    assert (slack.pings(), "Go to the terminal of a-1." in direct()[0]) == (set(), True)

    workspace.admin.agents.pause(reason="bad merge")
    slack.say(LEE, f"<@{BOT_USER}> status")
    assert bridge.told(LEE, "bad merge").startswith("PAUSED")
