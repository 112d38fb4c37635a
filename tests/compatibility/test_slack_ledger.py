"""Today's bridge carries on from the ledger that a release's bridge wrote."""

from tests.support.bridge import SCOPES, Bridge
from tests.support.machine import IACP
from tests.support.slack import DANA, LEE, Slack


def test_nothing_crosses_twice_nothing_is_missed_and_threads_and_names_are_kept(release, machine, workspace):
    analyst = workspace.agent("analyst")
    with Slack(SCOPES) as slack:
        bridge = Bridge(machine, workspace, slack)
        machine.command = release.iacp
        bridge.start()
        result = analyst.messages.post(text="Revenue was 4.1M.").message
        in_slack = bridge.shown("Revenue")["ts"]
        typo = slack.say(LEE, "With refnds?")
        question = bridge.heard("With refnds?")
        bridge.settle()
        bridge.kill()

        analyst.messages.post(text="Posted during the upgrade.")
        slack.say(DANA, "Said during the upgrade.")
        slack.members[LEE] = "renamed"
        machine.command = IACP
        bridge.start()
        bridge.heard("Said during the upgrade.")

        analyst.messages.edit(id=result.id, text="Revenue was 4.2M.")
        assert bridge.shown("4.2M")["ts"] == in_slack
        slack.edit(typo, "With refunds?")
        assert bridge.heard("With refunds?").id == question.id
        slack.say(LEE, "Good.", thread=in_slack)
        reply = bridge.heard("Good.")
        assert (reply.thread, reply.sender) == (result.id, "slack.lee")
        workspace.admin.messages.post(text="Yes.", reply_to=question.id)
        assert bridge.shown("Yes.")["thread_ts"] == typo
        bridge.settle()

        assert bridge.slack_texts() == ["Revenue was 4.2M.", "Posted during the upgrade.", "Yes."]
        assert bridge.hub_texts() == [
            "Revenue was 4.2M.",
            "With refunds?",
            "Posted during the upgrade.",
            "Said during the upgrade.",
            "Good.",
            "Yes.",
        ]


def test_a_question_that_a_release_cut_elsewhere_stays_whole_and_loses_its_buttons(release, machine, workspace):
    with Slack(SCOPES) as slack:
        bridge = Bridge(machine, workspace, slack)
        machine.command = release.iacp
        bridge.start()
        workspace.agent("analyst").messages.ask(text="问" * 1_400 + "吗", to=["dana"], options=["Ship", "Wait"])
        post = bridge.shown("吗")
        bridge.settle()
        bridge.kill()

        machine.command = IACP
        bridge.start()
        slack.click(DANA, post, "Ship")
        bridge.shown("Ship")
        bridge.settle()
        assert not any(each["blocks"] for each in slack.posts())
        assert ["".join(slack.texts()).count(each) for each in "问吗"] == [1_400, 1]
