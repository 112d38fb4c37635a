"""An app on today's kit carries on the conversations that it had on a release's."""

import asyncio
import json

from iacp.handoff import journal
from tests.compatibility.programs import kit_app
from tests.compatibility.programs.kit_app import call, press


def test_conversations_keep_their_state_their_widgets_and_what_was_done(release, machine, monkeypatch):
    shown = json.loads(machine.run(release.python, kit_app.__file__).stdout)
    monkeypatch.setenv("HOME", str(machine.home))
    app = kit_app.create_app()

    def output(*arguments, **fields):
        return call(app, *arguments, **fields).structured_content["output"]

    assert output("undecided", "add_bag", bag="skis", action_id="1") == {"bags": ["skis"], "train": None}
    reopened = call(app, "undecided", "open_view", widget="trains").meta["iacp/view"]
    assert (reopened["id"], reopened["view"]["items"][0]["title"]) == (shown["undecided"]["id"], "09:40")
    press(app, "undecided", shown["undecided"])
    assert output("undecided", "review_trip") == {"bags": ["skis"], "train": "T9"}

    decision = call(app, "decided", "open_view", widget="trains").meta["iacp/view"]["decision"]
    assert (decision["event"], decision["data"]) == ("selected", {"id": "T9"})
    result = call(app, "decided", "review_trip").structured_content
    assert (result["output"], "T9" in result["widget_events"][0]) == ({"bags": [], "train": "T9"}, True)

    *_, log = asyncio.run(journal.read_all(app.store, app.name)).values()
    assert [each.tool for each in log] == ["search_trains", "choose_train", "review_trip"]
    assert journal.followed(log) == [True, True, None]
