import json
import os
import signal
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice

import httpx2
import pytest

from iacp.cli.context import pages
from iacp.sdk import HubUnavailable
from tests.support.machine import RunningHub, eventually
from tests.support.team import refused


def complaint(machine, *arguments, **how):
    done = machine.iacp("serve", *arguments, check=False, **how)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


def test_the_data_folder_is_private_and_has_one_hub(hub, machine):
    assert [stat.S_IMODE(os.stat(machine.data / name).st_mode) for name in ("", "hub.json")] == [0o700, 0o600]
    assert "already runs" in complaint(machine, "--port", "0")
    assert hub.http.get("/healthz").status_code == 200


def test_stop_ends_waiting_calls_and_the_tokens_stay(hub, machine):
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(hub.post, "inbox.list", {"wait": 200}, agent="a")
        eventually(lambda: hub.admin.agents.list().agents)
        machine.iacp("stop")
        assert waiting.result().json()["items"] == []
    assert "No hub" in machine.iacp("stop").stdout
    assert machine.serve().token == hub.token


@pytest.mark.unforked
@pytest.mark.only_on("sqlite")
def test_a_taken_port_is_one_plain_line(machine):
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert "in use" in complaint(machine, "--port", other.getsockname()[1])


def test_an_unwritable_folder_is_one_plain_line(machine):
    (machine.home / "file").touch()
    assert "Cannot write to" in complaint(machine, env={"IACP_HOME": str(machine.home / "file/data")})


@pytest.mark.only_on("sqlite")
def test_a_damaged_database_is_one_plain_line_and_is_left_alone(machine):
    machine.data.mkdir()
    (machine.data / "iacp.db").write_text("not a database, " * 100)
    assert "iacp.db: file is not a database" in complaint(machine)
    assert (machine.data / "iacp.db").read_text() == "not a database, " * 100


@pytest.mark.promise("durable")
@pytest.mark.only_on("sqlite")
def test_with_the_disk_full_writes_and_health_fail_while_reads_go_on(machine):
    # The hub sets a limit on the size of its files at one signal, and lifts it at another.
    script = (
        "import resource as r, signal, sys; from iacp.__main__ import main\n"
        "for number, size in (signal.SIGUSR1, 1), (signal.SIGUSR2, r.RLIM_INFINITY):\n"
        "    def limit(*_, size=size): r.setrlimit(r.RLIMIT_FSIZE, (size, r.RLIM_INFINITY)); print(flush=True)\n"
        "    signal.signal(number, limit)\n"
        "main()"
    )
    process = machine.start(
        sys.executable, "-c", script, "serve", "--port", "0", stderr=subprocess.DEVNULL, forked=True
    )
    process.stdout.readline(), process.stdout.readline()
    hub = RunningHub(machine)

    def set_disk(number):
        process.send_signal(number)
        process.stdout.readline()

    hub.admin.messages.post(text="before")
    set_disk(signal.SIGUSR1)
    with refused("store_failed"):
        hub.admin.leases.acquire(resources=["x:1"])
    assert hub.http.get("/healthz").status_code == 503
    assert hub.agent("newcomer").leases.list().leases == []
    assert len(hub.admin.messages.history().messages) == 1
    set_disk(signal.SIGUSR2)
    assert hub.http.get("/healthz").status_code == 200
    assert hub.admin.leases.acquire(resources=["x:1"]).lease.fence == 1


@pytest.mark.slow
@pytest.mark.promise("durable")
def test_after_kill_9_under_load_every_acknowledged_write_is_there(hub):
    posts, fences, watched = {}, {}, []

    def write(name):
        agent = hub.agent(name, patience=0)
        with suppress(HubUnavailable):
            for number in range(2000):
                message = agent.messages.post(text=f"{name} {number}").message
                posts[message.id] = message.text
                lease = agent.leases.acquire(resources=[f"x:{name}/{number}"]).lease
                fences[lease.id] = lease.fence

    def watch():
        with suppress(httpx2.TransportError), hub.http.sse("/v1/events?after=0", headers=hub.headers()) as source:
            for frame in source:
                watched.extend([json.loads(frame.data)["data"]] if frame.data else [])

    for round in range(2):
        watched.clear()
        with ThreadPoolExecutor(9) as pool:
            running = [pool.submit(watch), *(pool.submit(write, f"r{round}w{number}") for number in range(8))]
            eventually(lambda round=round: len(posts) > 300 * (round + 1), patience=120)
            hub.process.kill()
        for each in running:
            each.result()
        hub.crash_and_restart()
        events = list(islice(hub.admin.events(0), hub.admin.agents.list().seq))
        stored = {event.data["id"]: event.data["text"] for event in events if event.type == "message.posted"}
        held = [lease for page in pages(hub.admin.leases.list) for lease in page.leases]
        assert posts.items() <= stored.items()
        assert fences.items() <= {lease.id: lease.fence for lease in held}.items()
        assert watched
        assert watched == [event.data for event in events[: len(watched)]]
