"""Each framework's real loop, with a scripted model. A step of the script is a text, or a tool and its arguments."""

import agents
import pydantic_ai
import pytest
from agents.testing import ScriptedModel, assistant_message, function_call
from pydantic_ai.models.function import FunctionModel

from iacp.sdk import LeaseLost
from iacp.sdk.openai_agents import CoordinatedRunner
from iacp.sdk.pydantic_ai import Coordinated
from tests.support.machine import eventually
from tests.support.model import words


def on_pydantic_ai(script, work, options):
    sent, steps = [], iter(script)

    def model(messages, info):
        parts = [part for message in messages for part in message.parts]
        sent.append((words([getattr(part, "content", "") for part in parts]), [t.name for t in info.function_tools]))
        step = next(steps)
        part = pydantic_ai.TextPart(step) if isinstance(step, str) else pydantic_ai.ToolCallPart(*step)
        return pydantic_ai.ModelResponse([part])

    agent = pydantic_ai.Agent(FunctionModel(model), tools=[work], capabilities=[Coordinated("reporter@mac", **options)])
    return agent.run_sync("Write the report.").output, sent


def on_openai_agents(script, work, options, **arguments):
    model = ScriptedModel(
        [assistant_message(step) if isinstance(step, str) else function_call(*step, call_id=f"call-{number}")]
        for number, step in enumerate(script)
    )
    agent = agents.Agent(name="Reporter", model=model, tools=[agents.function_tool(work)])
    runner = CoordinatedRunner("reporter@mac", **options)
    result = runner.run_sync(agent, "Write the report.", run_config={"tracing_disabled": True}, **arguments)
    return result.final_output, [(words(call.input), [tool.name for tool in call.tools]) for call in model.calls]


def on_openai_agents_with_a_session(*given):
    return on_openai_agents(*given, session=agents.SQLiteSession("one"))


@pytest.fixture(params=[on_pydantic_ai, on_openai_agents, on_openai_agents_with_a_session])
def run(request):
    return lambda hub, script, work, **options: request.param(
        script, work, {"url": hub.url, "token": hub.agent_token, **options}
    )


def test_the_five_hooks_and_the_tools_reach_the_model(workspace, run):
    said = workspace.agent("analyst").messages.post(text="Q3 was 4.2M").message
    seen = []

    def work() -> str:
        seen.append([agent.state for agent in workspace.admin.agents.list().agents if "reporter" in agent.id])
        seen.append([lease.resources for lease in workspace.admin.leases.list().leases])
        workspace.admin.messages.post(text="Is July in it?", to=["reporter"])
        return "drafted"

    script = [("work", {}), "Done.", ("iacp_post", {"text": "It is.", "reply_to": said.id + 1}), "Done, with July."]
    output, sent = run(workspace, script, work, leases=["report:weekly"])

    (first, tools), (second, _), (held, _), (last, _) = sent
    assert first.index("You are reporter@mac:main") < first.index('"Q3 was 4.2M"') < first.index("Write the report.")
    assert {"work", "iacp_post", "iacp_lease", "iacp_task"} <= set(tools)
    assert seen == [["working"], [["report:weekly"]]]
    assert "July" not in second
    assert held.count("drafted") == held.count("You are reporter") == held.count('"Is July in it?"') == 1
    assert "Sent. Go on." in last
    assert output == "Done, with July."
    assert [item.message.text for item in workspace.admin.inbox.list().items] == ["It is."]
    assert {agent.state for agent in workspace.admin.agents.list().agents} == {"idle"}
    assert workspace.admin.leases.list().leases == []


@pytest.mark.promise("quiet")
def test_a_model_that_ignores_a_request_is_held_three_times(workspace, run):
    def work() -> str:
        return str(workspace.admin.messages.post(text="Well?", to=["reporter"]).message.id)

    assert run(workspace, [("work", {}), "1", "2", "3", "4"], work)[0] == "4"


@pytest.mark.promise("harmless")
def test_the_run_goes_on_when_the_hub_dies_and_when_it_is_down(hub, run):
    def work() -> str:
        hub.process.kill()
        return str(hub.process.wait())

    output, sent = run(hub, [("work", {}), ("iacp_status", {}), "Done."], work)
    assert output == "Done."
    assert "hub_unavailable" in sent[-1][0]
    output, [(prompt, tools)] = run(hub, ["Done."], work)
    assert (output, "IACP" in prompt, tools) == ("Done.", False, ["work"])


def test_a_lost_lease_ends_the_run(workspace, run, caplog):
    steps = []

    def work() -> str:
        steps.append("work")
        workspace.admin.leases.revoke(id=workspace.admin.leases.list().leases[0].id)
        return str(eventually(lambda: "is lost" in caplog.text))

    with pytest.raises(LeaseLost):
        run(workspace, [("work", {}), ("work", {}), "Done."], work, leases=["report:weekly"])
    assert steps == ["work"]
