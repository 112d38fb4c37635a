"""The outcome: a person hands out work and walks away, and three sessions finish it among themselves."""

import asyncio

from iacp.demo.stage import Stage
from iacp.protocol.answers import Summary
from iacp.protocol.identity import short_name
from iacp.protocol.records import Checkout, Task
from iacp.sdk import AsyncClient

SHOP = Checkout(repo="github.com/acme/shop", root="/demo/shop", branch="main")
FILE = "src/cart.py"
SESSIONS = ("ada", "bob", "cyd")
WORK = ("Keep prices in cents", "Add gift cards", "Round the tax per line", "Count refunds", "Document the totals")
EDIT_TAKES = 0.2


async def an_hour_away(stage: Stage) -> Summary:
    sessions = [asyncio.create_task(_Session(stage, name).live()) for name in SESSIONS]
    async with stage.person() as person:
        events = person.events((await person.agents.list()).seq)
        stage.narrate(f"you dispatch {len(WORK)} tasks that all change {FILE}, and walk away")
        made: list[int] = []
        for title in WORK:
            after = made if title == WORK[-1] else []
            made = [*made, (await person.tasks.create(title=title, dispatch=True, after=after)).task.id]
        async for event in events:
            if event.type == "task.done" and event.data["id"] == made[-1]:
                break
        await events.aclose()
        for session in sessions:
            session.cancel()
        await asyncio.wait(sessions)
        return await person.summary.get()


class _Session:
    """It reports what a coding client's hook and relay would, and a script does what the model would."""

    def __init__(self, stage: Stage, name: str) -> None:
        self._hub: AsyncClient = stage.agent(name)
        self._stage, self._name = stage, short_name(stage.identity(name))
        self._task: Task | None = None

    async def live(self) -> None:
        async with self._hub as hub:
            await hub.hooks.report(moment="start", checkout=SHOP)
            while True:
                if (await hub.agents.await_wake(wait=60)).wake:
                    guidance = await hub.hooks.report(moment="prompt")
                    while True:
                        if guidance.receipt:
                            await hub.receipts.confirm(receipt=guidance.receipt)
                        await self._work()
                        if (guidance := await hub.hooks.report(moment="stop")).proceed:
                            break

    async def _work(self) -> None:
        if self._task is None and (task := (await self._hub.tasks.claim()).task):
            self._narrate(f"is woken, and claims task {task.id}")
            self._task = task
        if self._task is None:
            return
        if not (await self._hub.hooks.report(moment="edit", paths=[FILE])).proceed:
            self._narrate(f"is denied {FILE}, and ends its turn")
            return
        await asyncio.sleep(EDIT_TAKES)
        await self._hub.tasks.finish(id=self._task.id, result=f"Changed {FILE}.")
        self._narrate(f"has {FILE} to itself, and finishes task {self._task.id}")
        self._task = None

    def _narrate(self, what: str) -> None:
        self._stage.narrate(f"{self._name} {what}")
