"""The Vercel AI SDK's real loop, with the test as its model."""

import json
import subprocess

import pytest

from iacp.sdk import Client
from tests.support import typescript
from tests.support.model import Model, completion, words
from tests.support.proxies import StandIn

pytestmark = pytest.mark.slow

REPORTER = "reporter@mac:main"


class Run:
    def __init__(self, machine, workspace, how, **options):
        self.model, self.how = Model(lambda *_: None), how
        options = {"how": how, "url": workspace.url, "token": workspace.agent_token, **options}
        env = typescript.lend_frameworks() | {"OPENAI_BASE_URL": self.model.url}
        command = ["node", typescript.program("ai.js"), json.dumps(options)]
        self.process = machine.start(*command, env=env, stderr=subprocess.PIPE)

    def hears(self):
        request = self.model.requests.get(timeout=60)
        self.tools = [tool["function"]["name"] for tool in request["tools"]]
        return words(request["messages"])

    def says(self, text=None, tool=None, arguments="{}"):
        answer = json.loads(completion(text, tool))
        (choice,) = answer["choices"]
        if tool:
            choice["finish_reason"] = "tool_calls"
            choice["message"]["tool_calls"][0] |= {
                "index": 0,
                "function": {"name": tool, "arguments": arguments},
            }
        choice["delta"] = choice["message"]
        self.model.answer(f"data: {json.dumps(answer)}\n\n" if self.how != "generate" else json.dumps(answer))

    def result(self):
        printed, self.warnings = self.process.communicate(timeout=60)
        assert self.process.returncode == 0, self.warnings
        return json.loads(printed)


def state(workspace):
    (agent,) = (each for each in workspace.admin.agents.list().agents if each.id == REPORTER)
    return agent.state, [lease.resources[0] for lease in workspace.admin.leases.list().leases]


@pytest.mark.parametrize("how", ["generate", "stream"])
def test_the_five_hooks_and_the_tools_reach_the_model(machine, workspace, how):
    workspace.agent("analyst").messages.post(text="Q3 was 4.2M")
    run = Run(machine, workspace, how, leases=["report:weekly"])
    first = run.hears()
    assert first.index(f"You are {REPORTER}") < first.index('"Q3 was 4.2M"') < first.index("Write the report.")
    assert {"work", "unused", "iacp_post", "iacp_lease"} - set(run.tools) == {"unused"}
    assert state(workspace) == ("working", ["report:weekly"])

    question = workspace.admin.messages.post(text="Is July in it?", to=["reporter"]).message
    run.says(tool="work")
    assert "July" not in run.hears()
    run.says("Done.")
    held = run.hears()
    assert held.count("drafted") == held.count("You are reporter") == held.count('"Is July in it?"') == 1
    run.says(tool="iacp_post", arguments=json.dumps({"text": "It is.", "reply_to": question.id}))
    assert "Sent. Go on." in run.hears()
    run.says("Done, with July.")

    result = run.result()
    assert (result["text"], result["steps"], run.warnings) == ("Done, with July.", 4, "")
    assert "You are reporter" not in words(result["history"])
    assert [item.message.text for item in workspace.admin.inbox.list().items] == ["It is."]
    assert state(workspace) == ("idle", [])


@pytest.mark.promise("kept")
@pytest.mark.parametrize("how", ["generate", "stream"])
def test_a_lost_lease_ends_the_run_and_its_mail_is_kept(machine, workspace, how):
    Client(workspace.url, workspace.agent_token, REPORTER).agents.join()
    workspace.admin.messages.post(text="Use euros", to=[REPORTER], intent="inform")
    run = Run(machine, workspace, how, leases=["report:weekly"], tools=False)
    assert "Use euros" in run.hears()
    assert run.tools == ["work"]
    workspace.admin.leases.revoke(id=workspace.admin.leases.list().leases[0].id)

    assert run.result() == {"error": "LeaseLost"}
    assert ("report:weekly is lost" in run.warnings) == (how == "stream")
    assert state(workspace) == ("idle", [])
    assert workspace.admin.inbox.list(owner=REPORTER).items[0].status == "unread"


@pytest.mark.promise("kept")
def test_a_stream_that_nobody_reads_ends_and_mail_for_which_no_step_is_left_stays(machine, workspace):
    run = Run(machine, workspace, "unread", leases=["report:weekly"], mostSteps=1)
    run.hears()
    workspace.admin.messages.post(text="Use euros", to=[REPORTER], intent="inform")
    run.says("Done.")
    run.result()
    assert state(workspace) == ("idle", [])
    assert workspace.admin.inbox.list(owner=REPORTER).items[0].status == "unread"


@pytest.mark.promise("harmless")
def test_the_run_goes_on_when_the_hub_fails(machine, workspace):
    is_down = False

    def answer(request):
        headers = {name: value for name, value in request.headers.items() if name.lower() != "host"}
        passed = None if is_down else workspace.http.post(request.path, headers=headers, content=request.body)
        return (passed.status_code, passed.text) if passed else (502, "Bad gateway")

    with StandIn(answer) as proxy:
        run = Run(machine, workspace, "generate", url=proxy.url)
        run.hears()
        is_down = True
        run.says(tool="iacp_status")
        assert "The hub cannot be used now" in run.hears()
        run.says("Done.")
        assert run.result()["text"] == "Done."
    assert run.warnings.count("not protecting") == 1
