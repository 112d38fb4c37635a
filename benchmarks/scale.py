"""A hub with a million messages, 10,000 leases and 1,000 agents, beside one with a hundredth of each.

Run it from the project's root: .venv/bin/python -m benchmarks.scale
"""

import asyncio
import itertools
import json
import random
import statistics
import sys
import time
from contextlib import closing
from datetime import UTC, datetime

import psutil
import uvloop

from benchmarks.load import Connection, compact, interleaved, quantile, timed
from iacp.protocol import limits
from iacp.protocol.records import Message
from iacp.store.addresses import open_store
from tests.support.machine import Machine

REPO = "github.com/acme/shop"
LONGEST_DELAY = 0.1
WORDS = [f"word{number}" for number in range(2000)]


def fill_history(machine, messages):
    """Straight into the store, since posting so many would take minutes."""
    machine.data.mkdir()
    chance, now = random.Random(1), datetime.now(UTC)
    with closing(open_store(str(machine.data / "iacp.db"))) as store, store.transaction("default") as writing:
        for id in range(1, messages + 1):
            text = f"the {' '.join(chance.choices(WORDS, k=10))}"
            channel = ("general", REPO)[id // 5 % 2]
            writing.put_message(
                Message(id=id, at=now, sender="old@mac:1", channel=channel, thread=id - (id - 1) % 5, text=text)
            )
            if id % 10_000 == 0:
                writing.flush()
        writing.put_counters(json.dumps({"message": messages}))


async def fill_the_present(hub, agents):
    """All in one repository, each with ten leases."""

    async def join(number):
        agent = await Connection.as_agent(hub, f"agent-{number}")
        await agent.call("agents.join", checkout={"repo": REPO, "root": f"/work/{number}"})
        for each in range(10):
            await agent.call("leases.acquire", resources=[f"src/m{number}/f{each}.py"], ttl=86_400)
        agent.transport.close()

    for start in range(0, agents, 50):
        await asyncio.gather(*map(join, range(start, min(agents, start + 50))))


async def everyday_calls(hubs):
    async def brief(agent):
        await agent.call("briefing.get")

    async def brief_whole(agent):
        await agent.call("briefing.get", whole=True)

    async def gate(agent):
        await agent.call("inbox.gate")

    async def post(agent):
        await agent.call("messages.post", text="The prices are in cents now.")

    async def acquire(agent):
        await agent.call(
            "leases.release", id=(await agent.call("leases.acquire", resources=["src/new.py"]))["lease"]["id"]
        )

    agents = {name: await Connection.as_agent(hub, "agent-0") for name, hub in hubs.items()}
    for agent in agents.values():
        await agent.call("receipts.confirm", receipt=(await agent.call("briefing.get"))["receipt"])
    for call in (brief, brief_whole, gate, post, acquire):
        results = await interleaved({name: [lambda a=agent, c=call: c(a)] for name, agent in agents.items()}, 6, 0.2)
        small, large = (quantile(results[name][1], 0.5) * 1000 for name in ("small", "large"))
        print(f"  {call.__name__:12} p50 {small:5.2f} ms, and {large:5.2f} ms when large: {large / small:.2f}x")


def hard_reports(round):
    """Each round names new files and losses, since to repeat a report costs less."""

    def report(field, values):
        sizes = itertools.accumulate(len(compact(each)) + 1 for each in values)
        fitting = [each for each, size in zip(values, sizes, strict=True) if size < limits.BODY_BYTES - 100]
        return "changes.report", {"checkout": {"repo": REPO, "root": "/work/1"}, field: fitting}

    def files(folder, authors):
        return [{"path": f"{folder}/{round}/{number}.py", "authors": authors} for number in range(limits.CHANGED_FILES)]

    agents = [f"agent-{number}@mac:1" for number in range(100, 100 + limits.AUTHORS)]
    known = [{"agent": agent, "lines": [[1, 1]] * limits.LINE_RANGES} for agent in agents]
    unknown = [{"may_be": ["a"] * limits.AUTHORS}] * limits.AUTHORS
    paths = [f"{'a/' * 300}{number}.py" for number in range(limits.CHANGED_FILES)]
    losses = [{"id": f"{round:03}{number:03}", "victims": agents, "paths": paths} for number in range(limits.LOSSES)]
    places = ["mac:/work/1", "mac:/work/3"]
    parts = [{"spots": [{"path": "a.py", "lines": [1, 2]}] * 2}] * limits.CONFLICT_PARTS
    facts = {
        "kind": "merge",
        "path": "a.py",
        "how": "content",
        "parts": parts,
        "sides": [{"place": each} for each in places],
    }
    conflicts = [{"id": f"{round:04}{number:04}", **facts} for number in range(limits.CONFLICTS)]
    work = {f"{number}.py": {"spans": [[1, 2, 3]] * limits.FOOTPRINT_SPANS} for number in range(limits.FOOTPRINTS)}
    here = {"checkout": {"repo": REPO, "root": "/work/1"}}
    return {
        "a report of the most conflicts": ("conflicts.report", {**here, "compared": places, "conflicts": conflicts}),
        "a report of the most work": ("conflicts.report", {**here, "work": work}),
        "a report of the most losses": report("losses", losses),
        "a report of the most suspects": report("files", files("unknown", unknown)),
        "a report of the most lines": report("files", files("known", known)),
    }


def hard_requests(round=0):
    wild = [f"**/*{number}*x*/*y*z*.py" for number in range(limits.WILDCARD_RESOURCES)]
    files = [f"src/deep/{'a/' * 50}{number}.py" for number in range(limits.RESOURCES)]
    return {
        "8 wildcards that match nothing": ("leases.acquire", {"resources": wild, "ttl": 1}),
        "a wait for the whole repository": ("leases.acquire", {"resources": ["**"], "queue": True}),
        "256 deep files": ("leases.acquire", {"resources": files, "ttl": 1}),
        "an edit of 256 files": ("hooks.report", {"moment": "edit", "paths": [f"/work/1/{each}" for each in files]}),
        "an edit of 256 very deep files": (
            "hooks.report",
            {"moment": "edit", "paths": [f"{n}/{'a/' * 1900}a" for n in range(256)]},
        ),
        "1,000 leases, by 8 wildcards": ("leases.list", {"resources": [*wild[1:], "**/*.py"], "limit": 1000}),
        "1,000 agents": ("agents.list", {"limit": 1000}),
        "1,000 messages": ("messages.history", {"limit": 1000}),
        "a search for the commonest word": ("messages.search", {"query": "the", "limit": 1000}),
        "a search that finds nothing": ("messages.search", {"query": "the", "channel": "empty"}),
        "64 KiB to 100 agents": (
            "messages.post",
            {"text": " ".join(WORDS * 4)[:65_000], "to": [f"agent-{n}" for n in range(100)]},
        ),
        "a misspelt address": ("messages.post", {"text": "a", "to": ["agnet-1" * 20]}),
        "the largest briefing": ("briefing.get", {"whole": True, "budget": limits.TEXT_BYTES}),
        "a megabyte of nonsense": ("notes.list", {f"k{number}": 0 for number in range(70_000)}),
        "a week's timeline": ("timeline.get", {"seconds": 604_800, "limit": 100}),
        "bottlenecks": ("bottlenecks.get", {}),
        "what needs attention": ("attention.get", {}),
        "1,000 statuses": ("agents.statuses", {"limit": 1000}),
        "a week's summary": ("summary.get", {"seconds": 604_800}),
        "a message to 1,000 agents": ("messages.post", {"text": "a", "everyone": True}),
        **hard_reports(round),
        "1,000 changed files": ("changes.list", {"limit": 1000}),
    }


async def worst_delays(hub):
    """The longest that another's small call takes while each is answered. The median of three."""
    heavy, light = await Connection.as_agent(hub, "agent-1"), await Connection.as_agent(hub, "agent-2")
    rounds, medians = [hard_requests(round) for round in range(3)], []
    for name in rounds[0]:
        delays = []
        for operation, body in (each[name] for each in rounds):
            answering, times = heavy.send(f"/v1/{operation}", body), []
            while not (answering.done() and times):
                times.append(await timed(light.call("notes.list")))
            delays.append(max(times))
            if lease := json.loads(answering.result()[1]).get("lease"):
                await heavy.call("leases.release", id=lease["id"])
            await heavy.call("hooks.report", moment="abort")
        medians.append(statistics.median(delays))
        print(f"  {name:34} {medians[-1] * 1000:6.1f} ms (HTTP {answering.result()[0].decode()})")
    return medians


async def queueing(hub, count):
    """The hub's processor time for each agent that holds a lease, queues for a common one, and gives that up."""
    first, *agents = [await Connection.as_agent(hub, f"queuer-{count}-{number}") for number in range(count + 1)]
    for number, agent in enumerate(agents):
        await agent.call("leases.acquire", resources=[f"own:{count}/{number}"])
    held = await first.call("leases.acquire", resources=[f"common:{count}"])
    began = sum(psutil.Process(hub.process.pid).cpu_times()[:2])
    queued = [await agent.call("leases.acquire", resources=[f"common:{count}"], queue=True) for agent in agents]
    for agent, answer in zip([first, *agents], [held, *queued], strict=True):
        await agent.call("leases.release", id=answer["lease"]["id"])
        agent.transport.close()
    return (sum(psutil.Process(hub.process.pid).cpu_times()[:2]) - began) / count


def resident(hub):
    return psutil.Process(hub.process.pid).memory_info().rss


async def memory_of_leases(hub):
    """Paths that share no folder cost the most. Agents take them until their workspace may have no more."""
    before = resident(hub)
    for number in itertools.count():
        files = [f"deep:{number}-{each}/{'ab/' * 62}c" for each in range(limits.RESOURCES // 4)]
        agent = await Connection.as_agent(hub, f"hoarder-{number}")
        status, _ = await agent.send("/v1/leases.acquire", {"resources": files})
        if status != b"200":
            break
    print(f"Leases at a workspace's limit: {(resident(hub) - before) / 2**20:.0f} MiB")


def start_times(machine):
    """Gives the hub that it started last."""
    times = []
    for _ in range(3):
        machine.iacp("stop")
        began = time.perf_counter()
        hub = machine.serve()
        api = time.perf_counter() - began
        hub.http.post("/mcp", headers=hub.headers("agent-0"))
        times.append((api, time.perf_counter() - began))
    api, mcp = map(statistics.median, zip(*times, strict=True))
    print(f"Start when large: /v1 answers after {api:.2f} s, and /mcp after {mcp:.2f} s: {api / mcp:.2f}x")
    return hub


async def memory(hub):
    empty, agents = resident(hub), [await Connection.as_agent(hub, f"waiter-{number}") for number in range(900)]
    for agent in agents:
        await agent.call("agents.join")
        agent.send("/v1/inbox.list", {"wait": 60})
    await (await Connection.as_agent(hub, "last")).call("agents.join")
    each = (resident(hub) - empty) / len(agents)
    print(f"Memory: {empty / 2**20:.0f} MiB empty, and {each / 1024:.0f} KiB for each waiting agent")


def main():
    with Machine() as machine:
        (hub := machine.serve()).load_every_endpoint()
        uvloop.run(memory(hub))
        uvloop.run(memory_of_leases(hub))
    with Machine() as machine:
        (hub := machine.serve()).load_every_endpoint()
        few, many = (uvloop.run(queueing(hub, count)) * 1000 for count in (100, 1000))
        print(f"Each waiter costs {few:.2f} ms among 100, and {many:.2f} ms among 1,000: {many / few:.2f}x")
    with Machine() as small, Machine() as large:
        hubs = {}
        for name, machine, share in (("small", small, 100), ("large", large, 1)):
            fill_history(machine, 1_000_000 // share)
            hubs[name] = machine.serve()
            uvloop.run(fill_the_present(hubs[name], 1_000 // share))
        for hub in hubs.values():
            hub.load_every_endpoint()
        print("Everyday calls")
        uvloop.run(everyday_calls(hubs))
        (hub := start_times(large)).load_every_endpoint()
        print("Delay to others")
        return int(max(uvloop.run(worst_delays(hub))) >= LONGEST_DELAY)


if __name__ == "__main__":
    sys.exit(main())
