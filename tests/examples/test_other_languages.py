"""The agents in shell and TypeScript, each run against a real hub with the test as its model."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support import typescript
from tests.support.machine import OUTER_ENVIRONMENT, PROJECT, eventually

pytestmark = pytest.mark.slow

EXAMPLES = PROJECT / "examples"
AGENT = "helper@mac:1"
STAGING = ["deploy:staging"]
HOSTILE = 'it\'s "$(touch pwned)" `touch pwned`; %s \\n \\(env) * é\n"}, {"x": \'\n@/dev/null'


def found(*tools):
    """A PATH with these tools on it, wherever the developer keeps them."""
    paths = {tool: shutil.which(tool, path=OUTER_ENVIRONMENT["PATH"]) for tool in tools}
    assert all(paths.values()), f"a tool is missing; scripts/test installs it: {paths}"
    return os.pathsep.join([*(str(Path(path).parent) for path in paths.values()), os.defpath])


class Example:
    """A running agent. Its model passes each prompt to the test through one pipe, and waits at another."""

    def __init__(self, machine, workspace, command, model=("sh", "-c", "cat >prompt; cat reply"), **env):
        self.workspace = workspace
        self.folder = machine.home
        os.mkfifo(self.folder / "prompt")
        os.mkfifo(self.folder / "reply")
        env = {"IACP_URL": workspace.url, "IACP_TOKEN": workspace.agent_token, "IACP_AGENT": AGENT, **env}
        self.process = machine.start(*command, *model, env=env, stderr=subprocess.PIPE)

    def prompt(self):
        return (self.folder / "prompt").read_text()

    def say(self, text):
        (self.folder / "reply").write_text(text + "\n")

    def processes(self):
        """Its own, and all that it has started."""
        own, seen = psutil.Process(self.process.pid), []
        for each in (own, *own.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                seen.append(each.as_dict(["name", "cmdline", "environ"], ad_value=""))
        return seen

    def state(self):
        return next((each.state for each in self.workspace.admin.agents.list().agents if each.id == AGENT), None)

    def rest(self):
        eventually(lambda: self.state() == "idle" and not self.workspace.admin.inbox.list(owner=AGENT).items)

    def leases(self):
        return {
            each.resources[0]: each.status for each in self.workspace.admin.leases.list().leases if each.holder == AGENT
        }


@pytest.fixture
def start(machine, workspace):
    return lambda **how: Example(machine, workspace, [EXAMPLES / "agent.sh"], PATH=found("bash", "curl", "jq"), **how)


@pytest.fixture
def agent(start):
    agent = start()
    eventually(agent.state)
    return agent


def ask(workspace, text, **fields):
    return workspace.admin.messages.post(text=text, **fields).message


def replies(workspace, request):
    thread = workspace.admin.messages.history(thread=request.id).messages
    return [message.text for message in thread if message.sender == AGENT]


def last_value(prompt):
    return json.loads(prompt.rstrip("\n").rpartition("\n")[2].partition(": ")[2])


def test_it_claims_a_request_works_under_a_lease_replies_and_rests(workspace, agent):
    ask(workspace, "The freeze ends at noon.", intent="inform")
    request = ask(workspace, "Is staging ready?")

    prompt = agent.prompt()
    assert f"You are {AGENT}" in prompt
    assert "The freeze ends at noon." in prompt
    assert agent.state() == "working"
    assert agent.leases() == {f"message:{request.id}": "granted", "deploy:staging": "granted"}

    agent.say("It is.")
    agent.rest()
    assert replies(workspace, request) == ["It is."]
    assert agent.leases() == {}
    assert workspace.agent("helper").briefing.get().text == "", "the briefing was not confirmed"


@pytest.mark.promise("informed")
def test_it_thinks_again_when_the_thread_has_moved_on(workspace, agent):
    request = ask(workspace, "Deploy release 4.")
    first = agent.prompt()
    ask(workspace, "No, release 5.", reply_to=request.id)
    agent.say("Deployed 4.")

    second = agent.prompt()
    assert second.startswith(first)
    assert [message["text"] for message in last_value(second)] == ["No, release 5."]
    agent.say("Deployed 5.")
    agent.rest()
    assert replies(workspace, request) == ["Deployed 5."]


@pytest.mark.promise("inert")
def test_text_stays_text_on_its_way_to_the_model_and_back(workspace, agent):
    request = ask(workspace, HOSTILE)
    assert last_value(agent.prompt())["text"] == HOSTILE
    # Together they are longer than one argument of a process may be.
    late = [ask(workspace, HOSTILE * 700, reply_to=request.id).text for _ in range(3)]
    agent.say("Too early.")

    assert [message["text"] for message in last_value(agent.prompt())] == late
    agent.say(HOSTILE)
    agent.rest()
    assert replies(workspace, request) == [HOSTILE]
    assert not (agent.folder / "pwned").exists()


def test_it_waits_for_the_lease_and_keeps_its_token_out_of_arguments_and_from_the_model(workspace, agent):
    rival = workspace.agent("rival")
    held = rival.leases.acquire(resources=STAGING).lease
    ask(workspace, "Deploy.")
    eventually(lambda: agent.leases().get("deploy:staging") == "queued")
    waiting = agent.processes()
    assert not [each for each in waiting if workspace.agent_token in " ".join(each["cmdline"])]
    assert "sh" not in [each["name"] for each in waiting], "the model ran without the lease"

    rival.leases.release(id=held.id)
    agent.prompt()
    assert agent.leases()["deploy:staging"] == "granted"
    model = next(each for each in agent.processes() if each["name"] == "sh")
    assert "PATH" in model["environ"]
    assert workspace.agent_token not in model["environ"].values()


def test_it_passes_over_mere_news_and_a_request_that_another_has_claimed(workspace, start):
    rival = workspace.agent("rival")
    for each in (rival, workspace.agent("helper")):
        each.agents.join()
    ask(workspace, "For your information.", to=[AGENT], intent="inform")
    taken = ask(workspace, "Either of you?", to=[AGENT, "rival"])
    rival.messages.claim(id=taken.id)
    own = ask(workspace, "And you?", to=[AGENT])

    agent = start()
    assert last_value(agent.prompt())["id"] == own.id
    agent.say("Here.")
    agent.rest()
    assert (replies(workspace, taken), replies(workspace, own)) == ([], ["Here."])


def test_when_interrupted_it_leaves_and_frees_what_it_held(workspace, agent):
    ask(workspace, "Deploy.")
    agent.prompt()
    # This opens once the model waits. A shell that is between two commands can miss the signal.
    with (agent.folder / "reply").open("w"):
        os.killpg(agent.process.pid, signal.SIGINT)
        agent.process.wait()
    assert (agent.state(), agent.leases()) == (None, {})


def test_when_its_model_fails_it_leaves_and_the_request_is_kept(workspace, start):
    agent = start(model=["sh", "-c", "echo Half a thought; exit 3"])
    eventually(agent.state)
    request = ask(workspace, "Deploy.", to=[AGENT])
    assert agent.process.wait() != 0
    assert (agent.state(), agent.leases(), replies(workspace, request)) == (None, {}, [])
    assert request.id in [item.message.id for item in workspace.agent("helper").inbox.list().items]


def test_a_refusal_stops_it_with_the_reason(start):
    agent = start(IACP_TOKEN="wrong")
    assert "unauthorized" in agent.process.stderr.read()
    assert agent.process.wait() != 0


def test_the_typescript_agent_works_under_its_lease_thinks_again_and_posts_its_answer(machine, workspace):
    agent = Example(machine, workspace, ["node", typescript.program("agent.mjs"), HOSTILE])
    assert agent.prompt().endswith(f"\n\n{HOSTILE}")
    assert (agent.state(), agent.leases()) == ("working", {"deploy:staging": "granted"})
    model = next(each for each in agent.processes() if each["name"] == "sh")
    assert "PATH" in model["environ"]
    assert workspace.agent_token not in model["environ"].values()
    ask(workspace, "Make that release 5.", to=[AGENT], intent="inform")
    agent.say("Deployed 4.")

    assert '"Make that release 5."' in agent.prompt()
    agent.say(HOSTILE)
    assert agent.process.wait() == 0
    assert workspace.admin.messages.history().messages[-1].text == HOSTILE
    assert (agent.state(), agent.leases()) == ("idle", {})
