from pathlib import Path

import pytest

from iacp.checkout.work.activity import Activity
from tests.support.coders import CART, Office, authors, losses, recovery_in
from tests.support.machine import Machine

pytestmark = pytest.mark.promise("recoverable")

WITH_PEERS_LINE = CART.replace("tax = 2\n", "tax = 2\npeer  =  'work'\n")


def alarm(office, coder):
    hub = type(office.hub.admin)(office.hub.url, office.hub.secret("relay", "agent", identity="*"), coder.identity)
    return hub.agents.await_wake(by="owner").wake


def test_a_look_in_the_middle_of_a_command_does_not_split_its_loss(office, shop, pair):
    _, b = pair
    told = b.script("git checkout -q src/cart.py; iacp changes; rm src/new.py").told
    assert (told.count("[IACP]"), "from src/cart.py, src/new.py." in told) == (1, True)
    assert b.must(recovery_in(told)).output == "Restored src/cart.py.\nRestored src/new.py.\n"


def test_both_hear_at_once_and_the_lines_come_back_into_what_is_there_now(office, shop, pair):
    a, b = pair
    told = b.script("git checkout -q src/cart.py; rm src/new.py").told
    command = recovery_in(told)
    assert told == (
        f"[IACP] Your command removed uncommitted lines of {a.identity} from src/cart.py, src/new.py. Put that right "
        f"now: run `{command}`, which brings them back and keeps what is there."
    )
    assert b.listen() == ""
    b.replace("src/cart.py", "price + tax", "price * tax")
    b.stop()
    assert alarm(office, a)
    mail = a.prompt()
    assert (
        f"A command of {b.identity} (branch main) removed your uncommitted lines from src/cart.py, src/new.py" in mail
    )
    assert recovery_in(mail) == command

    assert "+peer  =  'work'\n" in a.must(f"{command} --diff").output
    assert not (shop / "src/new.py").exists()
    assert a.must(command).output == "Restored src/cart.py.\nRestored src/new.py.\n"
    assert "Nothing to do" in a.must(command).output
    assert (shop / "src/cart.py").read_text() == WITH_PEERS_LINE.replace("price + tax", "price * tax")
    assert authors(office, shop)["src/cart.py"] == {a.identity: [[3, 3]], b.identity: [[7, 7]]}
    assert losses(office, shop) == []


def test_what_the_doer_puts_right_is_the_victims_again_and_wakes_nobody(office, shop, pair):
    a, b = pair
    b.must(recovery_in(b.script("git checkout -q src/cart.py").told))
    assert not alarm(office, a)
    assert a.prompt().count("removed") == 0
    assert a.identity in b.run("git checkout src/cart.py").denial


def test_a_second_recovery_does_not_undo_what_the_victim_did_next(office, shop, pair):
    a, b = pair
    command = recovery_in(b.script("git checkout -q src/cart.py").told)
    a.must(command)
    a.replace("src/cart.py", "peer  =  'work'\n", "")
    a.must(command)
    assert (shop / "src/cart.py").read_text() == CART


def test_lines_that_took_the_place_of_lost_ones_stay(office, shop, pair):
    a, b = pair
    command = recovery_in(b.script("echo 'other = 1' > src/cart.py").told)
    assert "still there: check it" in a.must(command).output
    assert (shop / "src/cart.py").read_text() == WITH_PEERS_LINE + "other = 1\n"


def test_a_changed_line_a_removal_and_a_deleted_file_are_work_too(office, shop):
    a, b = office.coder(shop), office.coder(shop)
    a.replace("src/cart.py", "price = 1", "price = 5")
    a.replace("src/cart.py", "    return price + tax\n", "")
    a.must("rm src/mine.py")
    before = office.sh(shop, "git diff")
    a.must(recovery_in(b.script("git checkout -q .").told))
    assert office.sh(shop, "git diff") == before


def test_two_victims_each_get_their_own_back(office, shop, pair):
    a, b = pair
    c = office.coder(shop)
    c.replace("src/cart.py", "tax = 2\n", "tax = 2\nthird = 3\n")
    before = (shop / "src/cart.py").read_text()
    b.script("rm src/cart.py")
    for victim in (c, a):
        victim.must(recovery_in(victim.prompt()))
    assert (shop / "src/cart.py").read_text() == before


@pytest.mark.parametrize(
    "change",
    [
        lambda b: b.replace("src/cart.py", "peer  =  'work'\n", ""),
        lambda b: (b.must("cat src/cart.py"), b.must("sed -i /peer/d src/cart.py")),
        lambda b: (b.must("sed -n 1,9p src/cart.py"), b.script("sed -i s/work/works/ src/cart.py")),
        lambda b: (b.read("src/cart.py"), b.write("src/cart.py", CART)),
        lambda b: b.script("git commit -qam All && git checkout -q HEAD~1"),
    ],
    ids=["edit tool", "cat, then sed", "sed -n, then a script", "read, then write", "commit, then leave"],
)
def test_a_deliberate_change_of_lines_that_were_seen_is_no_loss(office, shop, pair, change):
    change(pair[1])
    assert "'work'" not in (shop / "src/cart.py").read_text()
    assert losses(office, shop) == []


def test_having_read_a_file_does_not_excuse_a_script_that_reverts_it(office, shop, pair):
    _, b = pair
    b.read("src/cart.py")
    assert recovery_in(b.script("git checkout -q src/cart.py").told)


def test_a_loss_beside_the_victims_own_command_is_still_told(office, shop, pair):
    a, b = pair
    _, end = a.begin("Bash", command="make test")
    assert "or another that ran beside it" in b.script("git checkout -q src/cart.py").told
    a.must(recovery_in(end()))
    assert (shop / "src/cart.py").read_text() == WITH_PEERS_LINE


def test_what_a_person_throws_away_can_come_back_but_wakes_nobody(office, shop, pair):
    a, b = pair
    office.sh(shop, "git checkout -q src/cart.py")
    assert b.script("true").told == ""
    assert not alarm(office, a)
    assert "That may have been meant" in a.prompt()
    assert len(losses(office, shop)) == 1


def test_a_persons_own_lines_come_back_too(office, shop):
    office.sh(shop, "echo 'typed = 1' >> src/cart.py")
    alone = office.coder(shop)
    assert "that no agent wrote" in alone.must("git checkout -q .").told
    office.sh(shop, recovery_in(alone.told_its_person))
    assert (shop / "src/cart.py").read_text() == CART + "typed = 1\n"


def test_a_doer_whose_call_was_never_seen_to_end_is_held_once_at_its_stop(office, shop, pair):
    _, b = pair
    b.begin("Bash", command="make reset")
    office.sh(shop, "rm src/new.py")
    assert recovery_in(b.stop())
    assert b.stop() is None


def test_the_work_of_a_worktree_that_was_deleted_comes_back_into_another(office, shop):
    office.sh(shop, "git worktree add -q ../theirs")
    a, b = office.coder(shop.parent / "theirs"), office.coder(shop)
    a.write("src/new.py", "fresh = True\n")
    a.stop()
    b.script("git worktree remove --force ../theirs")
    (loss,) = losses(office, shop)
    assert recovery_in(a.prompt()) == f"iacp recover {loss['id']}"
    b.must(f"iacp recover {loss['id']}")
    assert (shop / "src/new.py").read_text() == "fresh = True\n"


def test_it_needs_neither_the_victim_nor_the_hub():
    with Machine() as machine:
        office = Office(machine)
        a, b = office.coder(shop := office.repository()), office.coder(shop)
        a.write("src/new.py", "fresh = True\n")
        a.leave()
        b.script("rm src/new.py")
        machine.iacp("stop")
        listed = machine.iacp("recover", cwd=shop).stdout.splitlines()[2].split()
        assert listed[-3:] == [a.identity, b.identity, "src/new.py"]
        machine.iacp("recover", listed[0])
        assert (shop / "src/new.py").read_text() == "fresh = True\n"
        assert "There is no loss 0a0a0a" in machine.iacp("recover", "0a0a0a", check=False).stderr


VIEW = "function a() {\n  one();\n}\n\nfunction b() {\n  two();\n  three();\n}\n"


@pytest.mark.parametrize(
    "work",
    [
        VIEW.replace("  two();\n  three();\n", "  if (x) {\n    two();\n    three();\n  }\n"),
        VIEW.replace("  two();\n  three();\n", "  three();\n  two();\n"),
        VIEW.replace("function a() {\n  one();\n}\n\n", ""),
        VIEW.replace("one();", "One()"),
        f"try {{\n{VIEW}}}\n",
        f"{VIEW}}}\n",
    ],
    ids=["indented", "swapped", "a function removed", "only case", "wrapped", "only a bracket"],
)
def test_reverted_work_of_any_shape_comes_back_to_the_byte(office, shop, work):
    (shop / "view.js").write_text(VIEW)
    office.sh(shop, "git add . && git commit -qm View")
    a, b = office.coder(shop), office.coder(shop)
    a.replace("view.js", VIEW, work)
    b.must(recovery_in(b.script("git checkout -q .").told))
    assert ((shop / "view.js").read_text(), losses(office, shop)) == (work, [])


def test_a_line_that_was_written_since_stays_though_the_victim_had_removed_its_like(office, shop):
    a, b = office.coder(shop), office.coder(shop)
    a.replace("src/cart.py", "price = 1\n", "")
    command = recovery_in(b.script("git checkout -q .").told)
    b.script("echo 'price = 1' >> src/cart.py")
    b.must(command)
    assert (shop / "src/cart.py").read_text() == CART.removeprefix("price = 1\n") + "price = 1\n"


def test_two_losses_of_one_file_both_come_back(office, shop, pair):
    a, b = pair
    first = recovery_in(b.script("git checkout -q src/cart.py").told)
    a.replace("src/cart.py", "price = 1", "price = 5")
    second = recovery_in(b.script("git checkout -q src/cart.py").told)
    b.must(f"{first} && {second} && {first}")
    assert ((shop / "src/cart.py").read_text(), losses(office, shop)) == (WITH_PEERS_LINE.replace("= 1", "= 5"), [])


def test_appending_to_a_file_does_not_excuse_the_script_before_it(office, shop, pair):
    _, b = pair
    b.read("src/cart.py")
    assert recovery_in(b.must("git checkout-index -f src/cart.py && echo 'last = 1' >> src/cart.py").told)


def test_an_empty_file_is_work_too(office, shop, pair):
    a, b = pair
    a.must("touch src/__init__.py")
    b.must(recovery_in(b.script("rm src/__init__.py").told))
    assert ((shop / "src/__init__.py").read_text(), losses(office, shop)) == ("", [])


def test_a_deleted_file_comes_back_whole_though_its_doer_wrote_the_rest(shop, pair):
    a, b = pair
    b.replace("src/new.py", "fresh = True\n", "fresh = True\nadded = 1\n")
    a.must(recovery_in(a.script("rm src/new.py").told))
    assert (shop / "src/new.py").read_text() == "fresh = True\nadded = 1\n"


def test_lines_under_a_file_that_is_too_large_to_keep_are_lost_and_those_in_it_are_not(shop, pair):
    _, b = pair
    grow = "yes $(seq 200) | head -c 3000000"
    b.must(recovery_in(b.script(f"{grow} >> src/cart.py; {grow} > src/new.py").told))
    assert [each.read_text() for each in shop.glob("*.recovered-*")] == ["fresh = True\n"]


def test_a_damaged_journal_is_named(office, shop, pair):
    file = Path(Activity(str(office.machine.data / "checkouts"), str(shop)).folder, "journal.json")
    stored = file.read_bytes()
    file.write_text("{")
    said = office.machine.iacp("recover", "0a0a0a", cwd=shop, check=False).stderr
    file.write_bytes(stored)
    assert "journal.json is damaged" in said
    assert "Traceback" not in said
