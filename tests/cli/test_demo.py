import re

import httpx2
import psutil
import pytest

from iacp.sdk import Client
from tests.support.machine import eventually


def test_the_demo_counts_harm_without_coordination_and_none_with_it(machine):
    printed = machine.iacp("demo", env={"TMPDIR": str(machine.root / "run")}).stdout
    assert "scripted" in printed.splitlines()[0]
    counts = re.findall(r"^(\w[\w ]+?) +(\d) +(\d) *$", printed, re.MULTILINE)
    assert counts == [("wrong answers", "1", "0"), ("duplicate jobs", "1", "0"), ("collisions", "2", "0")]
    since = printed.partition("iacp since 1h")[2]
    assert sorted(re.findall(r"did task (\d)", since)) == list("12345")
    assert "Still open: nothing." in since
    assert not machine.data.exists()
    assert list((machine.root / "run").iterdir()) == []


def test_a_terminated_demo_leaves_no_hub_behind(machine):
    variables = {"TMPDIR": str(machine.root / "run"), "PYTHONUNBUFFERED": "1"}
    demo = machine.start(machine.command, "demo", env=variables)
    assert "Coordination off\n" in demo.stdout
    (hub,) = psutil.Process(demo.pid).children()
    demo.terminate()
    demo.wait()
    assert not hub.is_running()
    assert list((machine.root / "run").iterdir()) == []


@pytest.mark.slow
def test_it_can_go_on_with_its_console_open(machine):
    demo = machine.start(machine.command, "demo", "--console", env={"BROWSER": "true"})
    url, _, code = next(line for line in demo.stdout if "#code=" in line).strip().partition("/#code=")
    person = Client(url, httpx2.post(f"{url}/sign-in", json={"code": code}).json()["secret"])
    eventually(lambda: {need.kind for need in person.attention.get().needs} >= {"question", "conflict"})
    demo.terminate()
    assert demo.wait() == 0
