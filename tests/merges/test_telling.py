"""Who hears of a conflict, when, and how often."""

import shutil

import pytest

from tests.support.coders import Office, listing
from tests.support.hooks import HookedSession, context
from tests.support.machine import Machine, eventually


@pytest.fixture
def pair(office, worktree):
    return office.coder(worktree("cents")), office.coder(worktree("tax"))


def on_the_hub(office, coder):
    found = office.hub.admin.conflicts.list(limit=1000).conflicts
    return [each for each in found if any(str(side.place).endswith(str(coder.folder)) for side in each.sides)]


def collide(a, b):
    a.replace("src/cart.py", "price = 1", "price = 100")
    assert a.stop() is None
    a.prompt()
    b.script("sed -i 's/price = 1/price = 2/' src/cart.py")


def needs(office, conflict):
    return [each for each in office.hub.admin.attention.get().needs if each.key == f"conflict {conflict.id}"]


def is_woken(office, coder):
    hub = type(office.hub.admin)(office.hub.url, office.hub.secret("relay", "agent", identity="*"), coder.identity)
    return hub.agents.await_wake(by="owner").wake


def test_both_are_told_once_while_they_work_and_the_later_should_adapt(office, shop, pair):
    a, b = pair
    before = listing(shop / ".git")
    collide(a, b)
    first, later = eventually(a.listen), b.listen()
    (conflict,) = on_the_hub(office, a)
    assert (
        f"Conflict {conflict.id}: {a.identity} (branch cents) and you have a merge conflict in src/cart.py: both "
        "changed the same lines. Where: yours at src/cart.py:1, theirs at src/cart.py:1. You should adapt"
    ) in later
    assert 'Theirs at src/cart.py:1 reads: "price = 100"' in later
    assert f"you and {b.identity} (branch tax) have a merge conflict" in first
    assert "they should adapt" in first
    assert 'reads: "price = 2"' in first
    b.script("sed -i '1s/$/0/' src/cart.py; sed -i '$s/tax/vat/' src/cart.py")
    assert (b.stop(), a.stop(), a.prompt().count("Conflict")) == (None, None, 0)
    assert listing(shop / ".git") == before
    assert not any(b"price = 100" in file.read_bytes() for file in office.machine.data.glob("iacp.db*"))


def test_files_that_merge_cleanly_are_never_mentioned(pair):
    a, b = pair
    told = a.replace("src/cart.py", "price = 1", "price = 100").told + b.replace("src/cart.py", "price + tax", "0").told
    assert (told, a.stop(), b.stop(), a.listen()) == ("", None, None, "")


def test_with_no_relay_it_is_found_in_the_background_or_at_the_stop(office, worktree):
    a, b = (HookedSession(office.machine, worktree(name)) for name in ("cents", "tax"))
    for path, is_told in (
        ("src/cart.py", lambda: eventually(b.after_tool)),
        ("src/mine.py", lambda: b.fire("Stop").get("reason", "")),
    ):
        for session in (a, b):
            assert session.edit(path) is None
            (session.folder / path).write_text(session.id)
            # A comparison that is still running may see the write before this hook does.
            at_once = context(session.fire("PostToolUse", tool_name="Write"))
        assert f"merge conflict in {path}" in at_once or f"merge conflict in {path}" in is_told()


def test_when_it_grows_only_the_new_part_is_told(pair):
    a, b = pair
    collide(a, b)
    assert b.stop()
    a.listen()
    a.replace("src/cart.py", "price + tax", "price")
    b.replace("src/cart.py", "price + tax", "tax")
    told = b.stop() or ""
    assert "has grown: yours at src/cart.py:6, theirs at src/cart.py:6." in told
    assert ('reads: "    return price"' in told, "price = 100" in told, b.stop()) == (True, False, None)


def test_when_it_goes_away_it_is_withdrawn_with_its_unread_mail_and_can_come_again(office, pair):
    a, b = pair
    collide(a, b)
    assert b.stop()
    b.must("git checkout -q src/cart.py")
    assert (b.stop(), on_the_hub(office, a), a.listen(), a.stop()) == (None, [], "", None)
    b.replace("src/cart.py", "price = 1", "price = 2")
    assert "merge conflict" in b.stop()


def test_one_that_outlasts_both_turns_is_a_need_until_a_person_settles_it(office, pair):
    a, b = pair
    collide(a, b)
    b.stop(), b.stop()
    (conflict,) = on_the_hub(office, a)
    assert needs(office, conflict) == []
    a.stop(), a.stop()
    (need,) = needs(office, conflict)
    assert (need.title, need.is_yours) == (
        "cents and tax have a merge conflict in src/cart.py: both changed the same lines.",
        True,
    )
    # The table has only the oldest ten, which may be those of other tests.
    waiting, table = office.machine.iacp("status").stdout.split("\nConflicts", 1)
    assert (need.title in waiting, office.hub.admin.conflicts.list().conflicts[0].text in table) == (True, True)
    assert conflict.id in [each["id"] for each in office.machine.json("status")["conflicts"]]
    a.leave(), b.leave()
    assert needs(office, conflict)
    office.sh(b.folder, "git checkout -q .; iacp conflicts")
    assert needs(office, conflict) == on_the_hub(office, a) == []


def test_removing_a_worktree_ends_its_conflicts(office, shop, pair):
    a, b = pair
    collide(a, b)
    b.stop()
    b.leave()
    office.sh(shop, "git worktree remove --force ../tax")
    a.script("true")
    assert (a.stop(), on_the_hub(office, a)) == (None, [])


def test_work_that_lands_is_told_only_to_whom_it_conflicts_with_and_the_advice_works(office, shop, worktree):
    crossed, spared, lander = office.coder(worktree("cents")), office.coder(worktree("sum")), office.coder(shop)
    crossed.replace("src/cart.py", "price = 1", "price = 100")
    spared.replace("src/cart.py", "price + tax", "0")
    assert (crossed.stop(), spared.stop()) == (None, None)
    lander.must("sed -i 's/price = 1/price = 2/' src/cart.py && git commit -qam Landed")
    assert lander.stop() is None
    assert (is_woken(office, crossed), is_woken(office, spared)) == (True, False)
    assert "That has landed, so you should adapt: commit your work, merge main" in crossed.prompt()
    # Having main's change is not having made it.
    spared.must("git commit -qam Sum && git merge -q --no-edit main")
    assert spared.stop() is None
    assert crossed.run("git commit -qam Cents && git merge -q main").code == 1
    assert crossed.stop() is None
    crossed.must("git checkout -q --ours src/cart.py && git commit -qam Merged")
    assert (crossed.stop(), on_the_hub(office, crossed)) == (None, [])


def test_an_agent_alone_is_compared_with_the_default_branch_as_last_fetched(office, shop):
    office.sh(shop, "git clone -q . ../origin && git remote set-url origin ../origin && git fetch -q")
    office.sh(shop.parent / "origin", "sed -i 's/def total/def sum_up/' src/cart.py && git commit -qam Rename")
    alone = office.coder(shop)
    alone.write("src/report.py", "from cart import total\n")
    assert alone.stop() is None
    alone.must("git fetch -q")
    assert "branch origin/main removed, renamed or moved total in src/cart.py, which your new code uses" in alone.stop()


def test_two_clones_on_one_machine_are_compared_exactly(office, shop):
    office.sh(shop, "git clone -q . ../second")
    a, b = office.coder(shop), office.coder(office.enable(shop.parent / "second", office.name_of(shop)))
    a.must("git checkout -qb cents && echo 'price = 100' > src/cart.py && git commit -qam Cents")
    b.must("git checkout -qb tax && echo 'price = 2' > src/cart.py && git commit -qam Tax")
    assert "a merge conflict in src/cart.py" in b.stop()


def test_line_endings_that_git_converts_are_no_conflict(office, shop, worktree):
    office.sh(shop, "git config core.autocrlf true")
    a, b = office.coder(worktree("cents")), office.coder(worktree("tax"))
    a.replace("src/cart.py", "price = 1", "price = 100")
    a.must("git commit -qam Cents")
    b.replace("src/cart.py", "price + tax", "0")
    assert (b"\r\n" in (b.folder / "src/cart.py").read_bytes(), a.stop(), b.stop()) == (True, None, None)


def test_across_machines_it_may_conflict_only_where_the_ranges_meet(office, shop):
    with Machine() as machine:
        machine.env |= {"IACP_URL": office.hub.url, "IACP_TOKEN": office.hub.secret("far", "agent", identity="*@far")}
        far = Office(machine, host="far")
        shutil.copytree(shop, there := machine.root / "clone")
        a, b = office.coder(shop), far.coder(far.enable(there, name=office.name_of(shop)))
        a.replace("src/cart.py", "price = 1", "price = 100")
        b.replace("src/cart.py", "price + tax", "0")
        assert (a.stop(), b.stop()) == (None, None)
        b.replace("src/cart.py", "price = 1", "price = 2")
        told = b.stop()
        assert "may conflict in src/cart.py" in told
        assert "merge conflict" not in told
        assert "may conflict in src/cart.py" in a.prompt()
        b.replace("src/cart.py", "price = 2", "price = 100")
        assert (b.stop(), on_the_hub(office, a)) == (None, [])


class TestTheCommand:
    def test_it_needs_no_agent_and_suggests_an_order(self, office, shop, worktree):
        assert office.machine.iacp("conflicts", cwd=shop).stdout == "No conflicts.\n"
        for branch, script in {"both": "1s/^/#/; $s/^/#/", "first": "1s/1/2/", "last": "$s/tax/0/", "idle": ""}.items():
            office.sh(worktree(branch), f"sed -i '{script}' src/cart.py")
        done = office.machine.iacp("conflicts", cwd=shop.parent / "idle", check=False)
        assert (done.returncode, done.stdout) == (
            1,
            "both and first have a merge conflict in src/cart.py: both changed the same lines.\n"
            "    src/cart.py:1 in both, src/cart.py:1 in first\n"
            "both and last have a merge conflict in src/cart.py: both changed the same lines.\n"
            "    src/cart.py:6 in both, src/cart.py:6 in last\n"
            "\nFor the fewest conflicts, merge in this order: first, last, both.\n",
        )
        found = office.machine.json("conflicts", cwd=shop, check=False)["conflicts"]
        assert [(each["kind"], each["path"]) for each in found] == [("merge", "src/cart.py")] * 2

    def test_it_works_where_iacp_is_off_and_exits_2_outside_a_repository(self, machine):
        shop = machine.repository()
        machine.run("sh", "-c", "git worktree add -q ../b; echo 1 > new; echo 2 > ../b/new", cwd=shop)
        assert machine.iacp("conflicts", cwd=shop, check=False).returncode == 1
        done = machine.iacp("conflicts", check=False)
        assert (done.returncode, done.stderr) == (2, "iacp: This is not inside a git repository.\n")

    def test_a_git_that_is_too_old_is_named(self, office, shop, worktree):
        office.sh(worktree("b"), "echo 1 > new")
        office.sh(shop, "echo 2 > new")
        (old := shop.parent / "bin/git").parent.mkdir()
        cases = "*merge-tree*) exit 129;; *version) echo git version 2.34.1; exit;;"
        old.write_text(f'#!/bin/sh\ncase "$*" in {cases} esac\nexec {shutil.which("git")} "$@"\n')
        old.chmod(0o755)
        how = {"cwd": shop, "env": {"PATH": f"{old.parent}:{office.machine.env['PATH']}"}, "check": False}
        done = office.machine.iacp("conflicts", **how)
        assert (done.returncode, "needs git 2.38" in done.stderr) == (2, True)
        assert "needs git 2.38" in office.machine.iacp("doctor", **how).stdout
