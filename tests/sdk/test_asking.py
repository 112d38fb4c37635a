import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from iacp.sdk import AsyncClient, Unanswered
from tests.server.test_mcp import use
from tests.support.machine import eventually


def question_in(workspace):
    return eventually(lambda: workspace.admin.inbox.list().items)[0].message


def test_a_question_outlives_a_crash_of_the_hub(hub):
    async def ask():
        async with AsyncClient(hub.url, hub.agent_token, "a@mac", patience=0) as agent:
            return await agent.ask("Which region?")

    with ThreadPoolExecutor() as pool:
        asking = pool.submit(asyncio.run, ask())
        question = question_in(hub)
        hub.crash_and_restart()
        hub.admin.messages.post(text="Frankfurt", reply_to=question.id)
        assert asking.result().text == "Frankfurt"


def test_no_answer_is_never_taken_for_one(workspace):
    agent = workspace.agent("a")
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(agent.ask, "Ship it?")
        workspace.admin.inbox.ack(messages=[question_in(workspace).id])
        assert asking.exception().code == "dismissed"
    with pytest.raises(Unanswered, match="no answer yet"):
        agent.ask("And now?", wait=0.1)
    assert agent.agents.join().agent.state == "working"


def test_an_agent_that_gives_up_waiting_is_no_longer_blocked(workspace):
    async def give_up():
        async with AsyncClient(workspace.url, workspace.agent_token, "a@mac") as agent:
            asking = asyncio.create_task(agent.ask("Ship it?"))
            await asyncio.to_thread(question_in, workspace)
            asking.cancel()
            await asyncio.wait([asking])
            return [each.state for each in (await agent.agents.list()).agents]

    assert asyncio.run(give_up()) == ["working"]


def test_one_tool_call_asks_and_gets_the_answer(workspace):
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(use, workspace, "a", "ask", text="Ship it?", options=["yes", "no"])
        workspace.admin.messages.post(reply_to=question_in(workspace).id, choice="yes")
        assert asking.result()[1]["answer"]["choice"] == "yes"
