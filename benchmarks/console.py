"""Times the console's views in Chromium, on a small hub and on one with 200 agents and 100,000 events.

Run it from the project's root: .venv/bin/python -m benchmarks.console
"""

import itertools
import json
import os
import random
import shutil
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

from tests.console.morning import PERSON, Past
from tests.support.machine import Machine, RunningHub
from tests.support.team import REPO, checkout

HUBS = [(10, 1_000), (200, 100_000)]
HISTORY = 55 * 60
ROUNDS = 3
WATCHED = 10
WRITES_A_SECOND = 50

# Each view's address, and what is on the page once it has its data.
VIEWS = {
    "Now": ("now", ".agent"),
    "Chat": (f"chat?channel={REPO}", ".post"),
    "Timeline": ("timeline", ".chart canvas"),
    "Bottlenecks": ("bottlenecks", ".ranking td"),
}

WHEN_PAINTED = """(selector) => new Promise(function look(resolve) {
    const painted = () => setTimeout(() => resolve(performance.now()));
    requestAnimationFrame(document.querySelector(selector) ? painted : () => look(resolve));
})"""


def fill(machine: Machine, agents: int, events: int) -> int:
    """Agents change state, lease, queue, release and write to each other, on the real engine. Gives the events made."""
    team, chance = Past(machine, HISTORY), random.Random(0)
    began = team.now
    token = team.token(name="laptop", role="agent", person=PERSON, identity="*")
    members = [team.agent(f"agent-{n:03}", token, checkout=checkout(f"/src/{n}", f"task-{n}")) for n in range(agents)]
    leases = {}
    while team.seq < events:
        member = chance.choice(members)
        if lease := leases.pop(member.id, None):
            if member.leases.get(id=lease.id).lease.status in ("granted", "queued"):
                member.leases.release(id=lease.id)
            member.seen(member.inbox.list())
            member.agents.set_state(state=chance.choice(["idle", "idle", "blocked"]))
        else:
            member.agents.set_state(state="working", detail=f"step {team.seq}")
            leases[member.id] = member.take(f"db:table-{chance.randrange(agents)}", queue=True).lease
            if chance.random() < 0.5:
                member.say(f"Step {team.seq} is **done**: see `cart.py`.", to=[chance.choice(members).id])
        team.wait(max(0, HISTORY * team.seq / events - (team.now - began).total_seconds()))
    team.store.close()
    return team.seq


@contextmanager
def traffic(hub: RunningHub) -> Iterator[list[int]]:
    """Writes that make every view stale. It gives their statuses."""
    stop, statuses = threading.Event(), []

    def write() -> None:
        began = time.monotonic()
        for step in itertools.count():
            if stop.wait(began + step / WRITES_A_SECOND - time.monotonic()):
                return
            operation, body = [
                ("agents.set_state", {"state": "working", "detail": f"step {step}"}),
                ("leases.acquire", {"resources": [f"job:{step}"], "ttl": 2}),
                ("messages.post", {"text": f"Step {step} is **done**.", "channel": REPO}),
            ][step % 3]
            statuses.append(hub.post(operation, body, agent=f"agent-{step % 10:03}").status_code)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        yield statuses
    finally:
        stop.set()
        writer.join()


def load(page: Page, url: str, selector: str) -> float:
    """Milliseconds from the start of a page load to the view's painting."""
    page.goto("about:blank")
    page.goto(url, wait_until="commit")
    return page.evaluate(WHEN_PAINTED, selector)


def start_trace(browser: Browser, page: Page) -> None:
    browser.start_tracing(page=page, categories=["disabled-by-default-devtools.timeline"])


def longest_task(browser: Browser) -> str:
    """Of the main thread since the trace began. On a busy machine, only the processor's time is the page's doing."""
    events = json.loads(browser.stop_tracing())["traceEvents"]
    main = {(each["pid"], each["tid"]) for each in events if each.get("args") == {"name": "CrRendererMain"}}
    tasks = [each for each in events if each["name"] == "RunTask" and (each["pid"], each["tid"]) in main]
    elapsed, computing = (max(task.get(field, 0) for task in tasks) / 1000 for field in ("dur", "tdur"))
    return f"{elapsed:4.0f} ms ({computing:3.0f} of CPU)"


def measure(browser: Browser, hub: RunningHub) -> None:
    with browser.new_page(viewport={"width": 1280, "height": 900}) as page:
        page.goto(f"{hub.url}/#code={hub.admin.tokens.sign_in().secret}")
        page.get_by_text("Live").wait_for()
        for name, (address, selector) in VIEWS.items():
            url = f"{hub.url}/#/{address}"
            shown = statistics.median(load(page, url, selector) for _ in range(ROUNDS))
            start_trace(browser, page)
            load(page, url, selector)
            loading = longest_task(browser)
            start_trace(browser, page)
            with traffic(hub) as statuses:
                page.wait_for_timeout(WATCHED * 1000)
            assert set(statuses) == {200}
            print(
                f"  {name:12} shown in {shown:5.0f} ms; longest task {loading} while loading, {longest_task(browser)} "
                f"at {len(statuses) / WATCHED:.0f} writes a second; load average {os.getloadavg()[0]:.1f}"
            )


def main() -> None:
    for agents, events in HUBS:
        with Machine() as machine, sync_playwright() as playwright:
            print(f"{agents} agents, {fill(machine, agents, events):,} events", flush=True)
            environment = {"HOME": str(machine.home), "PATH": os.defpath}
            with playwright.chromium.launch(
                executable_path=shutil.which("chromium-headless-shell"), env=environment
            ) as browser:
                measure(browser, machine.serve())


if __name__ == "__main__":
    main()
