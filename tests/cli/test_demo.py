import re

import psutil


def test_the_demo_counts_harm_without_coordination_and_none_with_it(machine):
    printed = machine.iacp("demo", env={"TMPDIR": str(machine.root / "run")}).stdout
    assert "scripted" in printed.splitlines()[0]
    counts = re.findall(r"^(\w[\w ]+?) +(\d) +(\d) *$", printed, re.MULTILINE)
    assert counts == [("wrong answers", "1", "0"), ("duplicate jobs", "1", "0"), ("collisions", "2", "0")]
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
