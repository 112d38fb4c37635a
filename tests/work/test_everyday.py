"""Ordinary work raises no false alarm, and nobody is blamed for what another did."""

import pytest

from tests.support.coders import CART, advised, authors, losses, recovery_in
from tests.support.hooks import HookedSession, context


@pytest.mark.parametrize("earlier", ["a session", "its person"])
@pytest.mark.parametrize(
    "change",
    [
        lambda b: (b.replace("src/cart.py", "draft = 1\n", ""), b.script("echo 'last = 1' >> src/cart.py")),
        lambda b: (b.read("src/cart.py"), b.write("src/cart.py", CART)),
        lambda b: (b.must("cat src/cart.py"), b.must("sed -i /draft/d src/cart.py")),
        lambda b: (b.read("src/cart.py"), b.script("sed -i s/draft/drafts/ src/cart.py")),
    ],
    ids=["edit tool, then a script", "read, then write", "cat, then sed", "read, then a script"],
)
def test_an_agent_alone_changes_earlier_work_on_purpose(office, shop, earlier, change):
    if earlier == "a session":
        (a := office.coder(shop)).replace("src/cart.py", "tax = 2\n", "tax = 2\ndraft = 1\n")
        a.leave()
    else:
        office.sh(shop, "sed -i '2a draft = 1' src/cart.py")
    b = office.coder(shop)
    b.script("true")
    change(b)
    assert (b.stop(), losses(office, shop)) == (None, [])


def test_sorting_a_peers_imports_is_a_reformat(office, shop):
    a, b = office.coder(shop), office.coder(shop)
    a.write("src/new.py", "from os import sep, path\nimport sys, json\nfrom os import name\n\nprint(sep)\n")
    assert b.must("ruff check -q --isolated --select I --fix src").told == ""
    assert "from os import name, path, sep" in (shop / "src/new.py").read_text()
    assert losses(office, shop) == []


@pytest.mark.parametrize("command", ["git checkout -- src/mine.py", "git stash push -q src/mine.py", "rm -r scratch"])
def test_discarding_ones_own_work_beside_a_peers_test_run_is_no_loss(office, shop, pair, command):
    a, b = pair
    b.write("scratch/try.py", "tried = 1\n")
    _, end = a.begin("Bash", command="make test")
    assert (b.must(command).told, end(), losses(office, shop)) == ("", "", [])


def test_a_discard_stays_its_callers_when_the_file_is_looked_at_before_the_call_ends(office, shop, pair):
    a, b = pair
    a.begin("Bash", command="make test")
    _, end = b.begin("Bash", command="git checkout -- src/mine.py")
    b.execute("git checkout -- src/mine.py")
    office.coder(shop).begin("Edit", file_path=str(shop / "src/mine.py"))
    assert (end(), losses(office, shop)) == ("", [])


def test_a_plain_write_beside_a_peers_test_run_is_its_callers(office, shop, pair):
    a, b = pair
    a.begin("Bash", command="make test")
    b.must("cat > notes.md <<'E'\nnoted\nE")
    assert authors(office, shop)["notes.md"] == {b.identity: [[1, 1]]}


def test_a_file_that_is_emptied_is_not_laid_at_the_door_of_a_longer_command(office, shop, pair):
    _, b = pair
    office.coder(shop).begin("Bash", command="make test")
    b.must(recovery_in(b.script(": > src/new.py").told))
    assert (shop / "src/new.py").read_text() == "fresh = True\n"


def test_lines_that_are_in_the_stash_are_to_be_popped(office, shop):
    office.sh(shop, "echo 'typed = 1' >> src/cart.py; echo new > typed.txt")
    alone = office.coder(shop)
    alone.replace("src/mine.py", "0", "1")
    before = authors(office, shop)
    assert advised(alone.must("git stash -u").told)[0] == "git stash pop"
    alone.must("git stash pop")
    assert (authors(office, shop), losses(office, shop)) == (before, [])


def test_an_agent_that_writes_into_another_worktree_is_a_peer_there(office, shop):
    office.sh(shop, "git worktree add -q ../theirs")
    resident, visitor = office.coder(shop), office.coder(shop.parent / "theirs")
    resident.script("true")
    visitor.write(shop / "src/new.py", "fresh = True\n")
    visitor.stop()
    resident.prompt()
    resident.script("true")
    assert visitor.identity in resident.run("rm src/new.py").denial
    assert recovery_in(resident.script("rm src/new.py").told)


def test_with_no_call_ids_and_no_relay_another_tools_end_is_not_the_commands(office, shop, pair):
    session = HookedSession(office.machine, shop)
    session.prompt()
    call = {"tool_name": "Bash", "tool_input": {"command": "make reset"}}
    session.fire("PreToolUse", **call)
    session.after_tool()
    office.sh(shop, "rm src/new.py")
    assert "Put that right now" in context(session.fire("PostToolUse", **call))


def test_a_commit_that_was_pulled_is_not_the_pullers(office, shop):
    office.sh(shop, "git clone -q . ../origin; git -C ../origin commit -q --allow-empty -m Upstream")
    a, b = office.coder(shop), office.coder(shop)
    a.must("echo 1 >> src/mine.py; git stash -q && git pull -q ../origin main && git stash pop -q; git checkout -q .")
    b.must("git commit -q --amend --allow-empty -m Reworded")


def test_a_commit_stays_its_makers_through_a_peers_rebase(office, shop):
    office.sh(shop, "git clone -q . ../origin; git -C ../origin commit -q --allow-empty -m Upstream")
    a, b = office.coder(shop), office.coder(shop)
    a.must("echo 1 > theirs && git add theirs && git commit -qm Theirs")
    b.must("git pull -q --rebase ../origin main")
    assert f"HEAD is {a.identity}'s commit" in b.run("git commit --amend --no-edit").denial
    a.must("git commit -q --amend -m Reworded")


def test_a_person_who_touches_up_an_agents_work_and_commits_it_has_lost_nothing(office, shop, pair):
    a, _ = pair
    a.replace("src/cart.py", "price = 1\n", "")
    office.sh(shop, "sed -i s/work/works/ src/cart.py; echo 'price = 1' >> src/cart.py; git commit -qm Up src/cart.py")
    assert losses(office, shop) == []


@pytest.mark.parametrize("command", ["git checkout --theirs src/cart.py", "git merge --abort"])
def test_settling_a_conflict_that_its_person_left_raises_no_alarm(office, shop, command):
    office.sh(
        shop,
        """git checkout -qb topic; sed -i s/2/7/ src/cart.py; git commit -qam Topic
        git checkout -q main; sed -i s/2/9/ src/cart.py; git commit -qam Main; ! git merge topic""",
    )
    alone = office.coder(shop)
    assert (alone.must(command).told, alone.stop()) == ("", None)
    assert "recover" not in alone.told_its_person
