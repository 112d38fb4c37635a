"""Four ways in which agents collide. Each agent's work is the same in both plays, and harm is counted as it happens."""

import asyncio
import os
import random
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress

from iacp.demo.stage import Stage
from iacp.protocol.records import Message
from iacp.sdk import AsyncClient, LeaseLost, Unanswered, serve_async

RESULT = "Q3 revenue was 4.2M, after refunds."
QUESTION = "Is that before or after refunds?"
WORK_TAKES = 0.4


async def a_reply_in_the_chat(stage: Stage) -> None:
    """One agent posts a result, and a person replies."""

    def mind(memory: str) -> Callable[[str], str]:
        return lambda prompt: "After refunds." if RESULT in memory + prompt else "Before refunds, usually."

    minds = {"analyst": mind(RESULT), "helper": mind("")}
    async with stage.agent("analyst") as analyst, stage.person() as person:
        result = (await analyst.messages.post(text=RESULT)).message
        async with _residents(stage, minds) if stage.is_coordinated else nullcontext():
            question = (await person.messages.post(text=QUESTION, reply_to=result.id)).message
            if stage.is_coordinated:
                await person.inbox.list(wait=20)
            else:
                await asyncio.gather(*(_react(stage, name, think, question) for name, think in minds.items()))
        for message in (await person.messages.history()).messages:
            is_wrong = message.id > question.id and "After" not in message.text
            stage.tally.wrong_answers += is_wrong
            stage.narrate(f"{message.sender.partition('@')[0]}: {message.text}{' (wrong)' * is_wrong}")


async def two_writers(stage: Stage) -> None:
    """Two agents are asked for the same report."""
    reports: list[str] = []

    async def write(name: str) -> str:
        await asyncio.sleep(WORK_TAKES)
        stage.tally.duplicate_jobs += bool(reports)
        stage.narrate(f"{name} has written the weekly report{' (again)' * bool(reports)}")
        reports.append(name)
        return "weekly-report.md"

    async def write_once(name: str) -> None:
        async with stage.agent(name) as agent:
            made = await agent.tasks.create(title="Write the weekly report", key="weekly-report")
            if made.created:
                await agent.tasks.claim(id=made.task.id)
                await agent.tasks.finish(id=made.task.id, result=await write(name))
            else:
                stage.narrate(f"{name} finds that it is task {made.task.id} already, and leaves it")

    await asyncio.gather(*map(write_once if stage.is_coordinated else write, ("writer", "scribe")))


async def a_deploy_and_a_rollback(stage: Stage) -> None:
    """A deploy starts during a rollback."""
    in_production: list[str] = []
    has_begun = asyncio.Event()

    async def change(name: str, what: str) -> None:
        async with stage.agent(name) as agent, _alone(stage, agent, "deploy:production", what):
            stage.tally.collisions += bool(in_production)
            stage.narrate(f"{name} starts to {what}{' (in the middle of the rollback)' * bool(in_production)}")
            in_production.append(name)
            has_begun.set()
            await asyncio.sleep(WORK_TAKES)
            in_production.remove(name)
            stage.narrate(f"{name} is done")

    rollback = asyncio.create_task(change("oncall", "roll back to v41"))
    await has_begun.wait()
    await asyncio.gather(change("deployer", "deploy v43"), rollback)


async def a_crash(stage: Stage) -> None:
    """An agent is killed halfway through a migration."""
    half_done = stage.folder / "half-migrated"
    hub = {"IACP_URL": stage.url, "IACP_TOKEN": stage.agent_token, "IACP_AGENT": stage.identity("migrator")}
    arguments = ["-m", "iacp.demo.migrator", str(half_done), *(["db:orders"] if stage.is_coordinated else [])]
    migrator = await asyncio.create_subprocess_exec(
        sys.executable, *arguments, env={**os.environ, **hub}, stdout=asyncio.subprocess.PIPE
    )
    try:
        if migrator.stdout:
            await migrator.stdout.readline()
    finally:
        migrator.kill()
        await migrator.wait()
    stage.narrate("migrator is killed halfway through a migration")
    async with stage.agent("indexer") as agent, _alone(stage, agent, "db:orders", "add an index") as unfinished:
        if unfinished:
            stage.narrate(f"indexer gets the lease when it expires, learns of '{unfinished}', and undoes that first")
            half_done.unlink()
        stage.tally.collisions += half_done.exists()
        stage.narrate(f"indexer changes the table{' (which is half migrated)' * half_done.exists()}")


SCENES = (a_reply_in_the_chat, two_writers, a_deploy_and_a_rollback, a_crash)


@asynccontextmanager
async def _alone(stage: Stage, agent: AsyncClient, resource: str, reason: str) -> AsyncIterator[str]:
    """Gives what the last holder was doing, if it left no word of having finished."""
    if not stage.is_coordinated:
        yield ""
        return
    async with agent.lease(resource, reason=reason) as held:
        yield held.previous.reason if held.previous and not held.previous.note else ""
        held.note = "finished"


@asynccontextmanager
async def _residents(stage: Stage, minds: dict[str, Callable[[str], str]]) -> AsyncIterator[None]:
    serving = [
        asyncio.create_task(serve_async(think, stage.identity(name), url=stage.url, token=stage.agent_token))
        for name, think in minds.items()
    ]
    try:
        async with stage.person() as person:
            while sum(agent.answers for agent in (await person.agents.list()).agents) < len(minds):  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        yield
    finally:
        for task in serving:
            task.cancel()
        await asyncio.wait(serving)


async def _react(stage: Stage, name: str, think: Callable[[str], str], message: Message) -> None:
    """As a plain chat bot does: to whatever a person says, knowing only that."""
    async with stage.agent(name) as agent:
        await agent.messages.post(text=think(message.text))


async def an_afternoon(stage: Stage) -> None:
    """Agents that go on working for ever, so that the console has something to show and to settle."""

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
