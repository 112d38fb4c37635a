import re


def test_the_demo_counts_harm_without_coordination_and_none_with_it(machine):
    printed = machine.iacp("demo", env={"TMPDIR": str(machine.root / "run")}).stdout
    assert "scripted" in printed.splitlines()[0]
    counts = re.findall(r"^(\w[\w ]+?) +(\d) +(\d) *$", printed, re.MULTILINE)
    assert counts == [("wrong answers", "1", "0"), ("duplicate jobs", "1", "0"), ("collisions", "2", "0")]
    assert not machine.data.exists()
    assert list((machine.root / "run").iterdir()) == []
