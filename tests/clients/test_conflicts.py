"""Two real clients in two worktrees, whose changes merge cleanly and then break."""

import pytest

from tests.support.clients import ClaudeCode, Codex

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("renamer", "caller"), [(ClaudeCode, Codex), (Codex, ClaudeCode)])
def test_one_renames_a_function_while_the_other_adds_a_call_and_both_are_told(hub, machine, renamer, caller):
    shop = machine.repository()
    (shop / "src/cart.py").write_text("def total(items):\n    return sum(items)\n")
    machine.run(
        "sh", "-c", "git commit -qam Total && git worktree add -q ../rename && git worktree add -q ../report", cwd=shop
    )
    renamer, caller = renamer(machine, machine.root / "rename"), caller(machine, machine.root / "report")
    machine.iacp("setup", "--yes", cwd=shop)
    renamer.start()
    caller.start()
    renamer.shell("sed -i s/total/sum_up/ src/cart.py")
    caller.write("src/report.py", "from cart import total\n")

    for session in (caller, renamer):
        if "Conflict" not in session.heard:
            session.try_to_stop()
    assert f"{renamer.identity} (branch rename) removed, renamed or moved total in src/cart.py" in caller.heard
    assert 'Theirs at src/cart.py:1 reads: "def sum_up(items):"' in caller.heard
    assert "You should adapt" in caller.heard
    assert f"which new code of {caller.identity} (branch report) uses" in renamer.heard
    assert 'Theirs at src/report.py:1 reads: "from cart import total"' in renamer.heard
    caller.stop()
    renamer.stop()
