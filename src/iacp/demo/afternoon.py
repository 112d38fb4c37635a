"""Scripted agents that go on working, so that the console has something to show and to settle."""

import asyncio
import random
from contextlib import suppress

from iacp.demo.stage import Stage
from iacp.sdk import LeaseLost, Unanswered


async def an_afternoon(stage: Stage) -> None:
    """It never ends."""

    async def work(name: str, resource: str, doing: str, takes: float) -> None:
        async with stage.agent(name) as agent:
            while True:
                await agent.agents.set_state(state="working", detail=doing)
                with suppress(LeaseLost):
                    async with agent.lease(resource, reason=doing):
                        await asyncio.sleep(takes * random.uniform(0.5, 1.5))
                await agent.agents.set_state(state="idle")
                await asyncio.sleep(random.uniform(3, 12))

    async def ask() -> None:
        async with stage.agent("analyst") as agent:
            while True:
                with suppress(Unanswered):
                    reply = await agent.ask(
                        "Should the report count refunds?", options=["Count them", "Leave them out"]
                    )
                    await agent.messages.post(text="Thank you. The report is on its way.", to=[reply.sender])
                await asyncio.sleep(60)

    await asyncio.gather(
        ask(),
        work("deployer", "deploy:production", "deploying", 25),
        work("oncall", "deploy:production", "checking a rollback", 8),
        work("indexer", "db:orders", "rebuilding an index", 10),
        work("writer", "report:weekly", "writing the weekly report", 15),
    )
