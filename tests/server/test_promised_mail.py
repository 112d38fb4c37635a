"""Each sentence that promises mail or a wake-up, said to a session that then ends its turn, comes true."""

import re

import pytest

from iacp.protocol.owners import SHELL_COMMAND
from tests.server.test_mcp import use
from tests.support.machine import PROJECT
from tests.support.team import checkout

pytestmark = [pytest.mark.promise("live"), pytest.mark.only_on("sqlite")]

A_PROMISE = re.compile(r"[^.\"\n]*\b(gets? mail|come as mail|mail will|will be woken)\b", re.IGNORECASE)
SCENES = {}


def promises(*sentences):
    """A scene yields what is said, and then does what ends the wait, and yields what the mail must hold."""
    return lambda scene: SCENES.update(dict.fromkeys(sentences, scene))


class Stage:
    def __init__(self, workspace, machine):
        self.workspace, self.machine, self.person = workspace, machine, workspace.admin
        self.me, self.peer = workspace.agent("me"), workspace.agent("peer")
        for agent in (self.me, self.peer):
            agent.receipts.confirm(receipt=agent.hooks.report(moment="prompt", checkout=checkout()).receipt)

    def tool(self, name, **arguments):
        return str(use(self.workspace, "me", name, **arguments))

    def iacp(self, *arguments):
        return " ".join(
            self.machine.iacp(
                *arguments, env={"IACP_URL": self.workspace.url, "IACP_TOKEN": self.workspace.token}
            ).stdout.split()
        )


@promises("You will get mail when it is free")
def _(stage):
    stage.peer.hooks.report(moment="edit", paths=["a.py"])
    yield stage.me.hooks.report(moment="edit", paths=["a.py"]).text
    stage.peer.hooks.report(moment="stop")
    yield "a.py is free again"


@promises(
    "with `queue` to get mail when it is your turn",
    "in line and will get mail when it is your turn",
    "Mail will say when to ask for it again",
    "Stay in line, and get mail at your turn",
)
def _(stage):
    held = stage.peer.leases.acquire(resources=["x:1"]).lease
    said = [stage.tool("lease", resources=["x:1"], queue=queue) for queue in (False, True)]
    yield str([said, stage.iacp("lease", "acquire", "--help")])
    stage.peer.leases.release(id=held.id)
    yield "It is your turn"


@promises("You are in line, and will get mail at your turn")
def _(stage):
    held = stage.peer.leases.acquire(resources=["x:1"]).lease
    stage.me.leases.acquire(resources=["x:1"], owner=f"{SHELL_COMMAND}1", queue=True)
    yield (PROJECT / "src/iacp/coding/command_leases.py").read_text()  # The hook says it, and not the hub.
    stage.peer.leases.release(id=held.id)
    yield "Run the command that had to wait"


@promises("The answer will come as mail")
def _(stage):
    yield stage.tool("post", text="Which?", to=["peer"], intent="request")
    mail = stage.peer.inbox.list()
    stage.peer.messages.post(text="That one", reply_to=mail.items[0].message_id, receipt=mail.receipt)
    yield "That one"


@promises("or stop: it will come as mail")
def _(stage):
    question = stage.me.messages.ask(text="Which?").question
    yield (PROJECT / "src/iacp/server/tools/chat.py").read_text()  # The tool says it only after 50 seconds.
    stage.person.messages.post(text="That one", reply_to=question.id)
    yield "That one"


@promises("You will get mail when it has ended")
def _(stage):
    yield stage.tool("task", action="create", title="Build", assignee="peer")
    stage.peer.tasks.finish(id=stage.peer.tasks.claim().task.id, result="It is built")
    yield "It is built"


@promises("you will get mail when the pause is lifted")
def _(stage):
    stage.person.agents.pause()
    yield stage.me.hooks.report(moment="edit").text
    stage.person.agents.resume()
    yield "has lifted the pause"


@promises("The next idle agent will be woken for it")
def _(stage):
    yield stage.iacp("task", "create", "Build", "--dispatch")
    assert "once it is ready" in stage.iacp("task", "create", "Ship", "--after", "1", "--dispatch")
    yield "has handed you task 1"


@promises("Gets mail when it is ready")
def _(stage):
    stage.iacp("task", "create", "Test", "--assignee", "me", "--after-idle", "peer")
    yield stage.iacp("task", "create", "--help")
    stage.peer.hooks.report(moment="stop")
    yield "assigned you task 1"


@promises("Its holder gets mail")
def _(stage):
    place = [each.leases.acquire(resources=["x:1"], queue=True).lease for each in (stage.peer, stage.me)][1]
    yield stage.iacp("lease", "revoke", "--help")
    stage.iacp("lease", "revoke", place.id)
    yield "was revoked by dana"


@pytest.mark.parametrize("sentence", SCENES)
def test_it_comes_true(workspace, machine, sentence):
    stage = Stage(workspace, machine)
    scene = SCENES[sentence](stage)
    assert sentence in next(scene)
    assert stage.me.hooks.report(moment="stop").proceed
    mail = next(scene)
    assert stage.me.agents.await_wake(wait=20).wake
    assert mail in stage.me.hooks.report(moment="prompt").text


def test_the_source_makes_no_other_promise():
    lines = [line for file in (PROJECT / "src").rglob("*.py") for line in file.read_text().splitlines()]
    made = [line for line in lines if A_PROMISE.search(line) and not line.lstrip().startswith("#")]
    assert [line for line in made if not any(sentence in line for sentence in SCENES)] == []
    assert len(made) >= len(SCENES)


def test_a_request_that_reaches_nobody_promises_no_answer(workspace):
    assert "expect no answer" in use(workspace, "me", "post", text="Anyone?", intent="request")[0]
