"""Each mistake in setting up is named at the start, with its fix."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest

from iacp.local.home import LocalError
from iacp.slack.config import Config, Tokens
from iacp.slack.ledger import FORMAT, Ledger
from tests.support.slack import DANA, OTHER, TEAM


@pytest.mark.parametrize(("variable", "token"), [("SLACK_BOT_TOKEN", "xoxb-wrong"), ("SLACK_APP_TOKEN", "xapp-wrong")])
def test_a_wrong_slack_token_is_named(unstarted, variable, token):
    said = unstarted.failure(**{variable: token})
    assert f"Slack refuses {variable} (invalid_auth). Set it to" in said
    assert token not in said


@pytest.mark.parametrize("scope", ["chat:write.customize", "channels:history"])
def test_a_missing_scope_is_named(unstarted, slack, scope):
    slack.scopes.remove(scope)
    assert f"lacks the scope {scope}. Add it under OAuth & Permissions" in unstarted.failure()


def test_every_channel_and_member_that_is_wrong_is_named_at_once(unstarted, slack):
    slack.channels[TEAM]["is_member"] = False
    slack.channels[OTHER]["is_archived"] = True
    unstarted.configure({"general": TEAM, "other": OTHER, "third": "C0TYPO"}, {"dana": "U0TYPO"})
    first, second, third, fourth = unstarted.failure().splitlines()
    assert f"{TEAM} cannot be mirrored: the bot is not in it. Type `/invite @iacp` there" in first
    assert f"{OTHER} cannot be mirrored: it is archived" in second
    assert "C0TYPO cannot be mirrored: the bot cannot see it" in third
    assert "no member U0TYPO" in fourth


def test_a_hub_token_that_will_not_do_is_named(unstarted, workspace):
    assert "The hub refuses IACP_TOKEN" in unstarted.failure(IACP_TOKEN="wrong")
    assert "--role bridge --identity 'slack.*,dana'" in unstarted.failure(IACP_TOKEN=workspace.token)
    narrow = workspace.secret("narrow", "bridge", identity="slack.*")
    assert "cannot speak for dana" in unstarted.failure(IACP_TOKEN=narrow)


def test_a_state_file_serves_one_bridge_and_one_workspace(bridge, shared_hub):
    assert "Another `iacp slack` is using" in bridge.failure()
    bridge.settle()
    bridge.kill()
    elsewhere = shared_hub.new_workspace()
    for _ in range(3):
        elsewhere.admin.messages.post(text="the same ids, for other messages")
    assert "belongs to another hub or workspace" in bridge.failure(IACP_TOKEN=elsewhere.secret("slack", "bridge"))


def test_a_state_file_that_is_newer_or_damaged_is_refused_and_left_alone(tmp_path):
    newer, damaged = tmp_path / "newer.db", tmp_path / "damaged.db"
    with closing(sqlite3.connect(newer)) as db:
        db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    damaged.write_text("not a database, though long enough to have a header " * 10)
    for path, words in ((newer, "Upgrade IACP"), (damaged, "cannot be used")):
        before = path.read_bytes()
        with pytest.raises(LocalError, match=words):
            Ledger(path)
        assert path.read_bytes() == before


def test_the_manifest_needs_no_extra_and_the_bridge_says_that_it_does(machine):
    without = "import sys; sys.modules['slack_sdk'] = None; from iacp.cli.main import main; main()"
    manifest = json.loads(machine.run(sys.executable, "-c", without, "slack", "manifest").stdout)
    assert manifest["settings"]["socket_mode_enabled"]
    assert "needs IACP's extra `slack`" in machine.run(sys.executable, "-c", without, "slack", check=False).stderr


def test_the_configuration_reads_the_same_with_a_bom_and_crlf(tmp_path):
    text = f'[channels]\n"github.com/Acme/shop" = "{TEAM}"\n[people]\nDana = "{DANA}"\n'
    (path := tmp_path / "slack.toml").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert Config.read(path) == Config(channels={"github.com/acme/shop": TEAM}, people={"dana": DANA})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[chanels]\ngeneral = "C1"', "`chanels` is not a key here; did you mean `channels`"),
        ("", "`channels`: Field required"),
        ("[channels]", "it is empty"),
        ("[channels", "line 1|end of document"),
        ('[channels]\ngeneral = "#team"', "`channels.general`: give the channel's ID"),
        ('[channels]\nacme.shop = "C1"', "put a name that has a dot in quotes"),
        ('[channels]\na = "C1"\nb = "C1"', "C1 is given twice"),
        ('[channels]\niacp = "C1"', "never mirrored"),
        ('[channels]\na = "C1"\n[people]\ndana = "@dana"', "`people.dana`: give the member ID"),
        (None, "there is no such file"),
    ],
)
def test_a_wrong_configuration_is_explained(tmp_path, text, words):
    path = tmp_path / "slack.toml"
    if text is not None:
        path.write_text(text)
    with pytest.raises(LocalError, match=words):
        Config.read(path)


def test_a_token_that_is_missing_or_in_the_wrong_variable_is_named(monkeypatch):
    with pytest.raises(LocalError, match="SLACK_BOT_TOKEN is not set"):
        Tokens.from_environment()
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xapp-1")
    with pytest.raises(LocalError, match="SLACK_BOT_TOKEN is not that kind of token"):
        Tokens.from_environment()
