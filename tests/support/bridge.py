"""`iacp slack` as a process that can be killed, between a hub's workspace and the stand-in for Slack."""

from iacp.slack.manifest import MANIFEST
from tests.support.machine import eventually
from tests.support.slack import APP_TOKEN, BOT_TOKEN, DANA, LEE, OTHER, TEAM

SCOPES = MANIFEST["oauth_config"]["scopes"]["bot"]


class Bridge:
    """Dana is linked to the hub's `dana`, and Lee is known only in Slack."""

    def __init__(self, machine, workspace, slack):
        self.machine, self.workspace, self.slack = machine, workspace, slack
        self.env = {
            "IACP_URL": workspace.url,
            "IACP_TOKEN": workspace.secret("slack", "bridge", identity="slack.*,dana"),
            "SLACK_BOT_TOKEN": BOT_TOKEN,
            "SLACK_APP_TOKEN": APP_TOKEN,
        }
        self.log = machine.root / "bridge.log"
        self.state = machine.data / "slack.db"
        self.configure({"general": TEAM, "other": OTHER}, {"dana": DANA})

    def configure(self, channels, people):
        lines = [f'api_url = "{self.slack.url}/api/"']
        for name, table in {"channels": channels, "people": people}.items():
            lines += [f"[{name}]", *(f'"{key}" = "{id}"' for key, id in table.items())]
        self.machine.data.mkdir(exist_ok=True)
        (self.machine.data / "slack.toml").write_text("\n".join(lines))

    def start(self):
        connections = self.slack.counts["connections"]
        with self.log.open("a") as log:
            self.process = self.machine.start(self.machine.command, "slack", env=self.env, stderr=log)
        eventually(lambda: self.slack.counts["connections"] > connections or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def kill(self):
        assert self.process.poll() is None, self.log.read_text()
        self.process.kill()
        self.process.wait()

    def failure(self, **env):
        """What it says when it will not start."""
        done = self.machine.iacp("slack", env={**self.env, **env}, check=False)
        assert done.returncode == 1
        assert "Traceback" not in done.stderr
        return done.stderr

    def history(self, channel="general"):
        return self.workspace.admin.messages.history(channel=channel, limit=1000).messages

    def heard(self, text, channel="general"):
        return eventually(lambda: next((each for each in self.history(channel) if each.text == text), None))

    def shown(self, text, channel=TEAM):
        return eventually(lambda: next((each for each in self.slack.posts(channel) if text in each["text"]), None))

    def told(self, user, text):
        notes = self.slack.sent["chat.postEphemeral"]
        return eventually(lambda: next((n["text"] for n in notes if n["user"] == user and text in n["text"]), None))

    def settle(self):
        """Both ways are in order, so once a last word has crossed each, all before it has been dealt with."""
        word = f"settled {len(self.slack.messages())}"
        self.workspace.agent("marker").messages.post(text=f"out {word}")
        self.shown(f"out {word}")
        self.slack.say(LEE, f"in {word}", bot_id="B0MARKER")
        self.heard(f"in {word}")

    def hub_texts(self):
        return [each.text for each in self.history() if "settled" not in each.text]

    def slack_texts(self):
        return [text for text in self.slack.texts() if "settled" not in text]

    def files(self):
        return b"".join(path.read_bytes() for path in [self.log, *self.machine.data.glob("slack.db*")])
