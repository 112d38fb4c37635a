"""Each denial's advice is followed to the letter, and must get the work done with nothing of the peer's harmed."""

import pytest

from tests.support.coders import Coder, advised, authors, losses, recovery_in


def peers_work(office, shop):
    return office.sh(shop, "git diff HEAD -- src/cart.py; cat src/new.py")


def last_commit(office, shop):
    return office.sh(shop, "git show --name-only --format= HEAD").split("\n")[:-1]


@pytest.mark.parametrize(
    ("command", "is_done"),
    [
        ("git stash", "git diff --quiet src/mine.py"),
        ("git stash -u", "git diff --quiet src/mine.py && ! test -e 'my [id].txt'"),
        ("git reset --hard", "git diff --quiet src/mine.py"),
        ("git checkout -- .", "git diff --quiet src/mine.py"),
        ("git clean -fd", "! test -e 'my [id].txt'"),
        ("rm src/*.py", "! test -e src/mine.py"),
        ("git add -A", "git diff --quiet src/mine.py && git ls-files --error-unmatch my*"),
        ("git commit -am wip", "git diff --quiet HEAD src/mine.py && git cat-file -e 'HEAD:my [id].txt'"),
    ],
)
@pytest.mark.parametrize("folder", [".", "src"])
def test_the_narrower_command_does_the_job(office, shop, pair, command, is_done, folder):
    a, b = pair
    b.write("my [id].txt", "new")
    before = peers_work(office, shop)
    b.folder = shop / folder
    denial = b.run(f"cd '{shop}' && {command}").denial
    assert f"{a.identity} (branch main) has uncommitted changes" in denial
    b.must(advised(denial)[0])
    office.sh(shop, is_done)
    assert (peers_work(office, shop), losses(office, shop)) == (before, [])


@pytest.mark.parametrize("command", ["git checkout -- src/cart.py", "git stash", "git commit -am x"])
def test_changing_a_file_too_does_not_make_it_ones_own(pair, command):
    a, b = pair
    b.replace("src/cart.py", "price = 1", "price = 2")
    denial = b.run(command).denial
    assert a.identity in denial
    assert "You both have lines in src/cart.py" in denial
    b.must("git commit -m Both -- src/cart.py")


@pytest.mark.parametrize("is_working", [True, False])
def test_a_commit_does_not_take_what_a_peer_has_staged(office, shop, pair, is_working):
    a, b = pair
    a.prompt()
    a.replace("src/new.py", "True", "False")
    a.must("git add src/new.py")
    is_working or a.stop()
    b.must(advised(b.run("git add src/mine.py && git commit -m mine").denial)[0])
    assert last_commit(office, shop) == ["src/mine.py"]
    assert office.sh(shop, "git diff --cached --name-only") == "src/new.py\n"


def test_a_peers_commit_is_neither_amended_nor_dropped(office, shop):
    a, b = office.coder(shop), office.coder(shop)
    a.must("echo 1 > theirs && git add theirs && git commit -qm Theirs")
    b.write("mine", "1")
    assert f"drop {a.identity}'s commit" in b.run("git reset --hard HEAD~1").denial
    denial = b.run("git add mine && git commit --amend --no-edit").denial
    assert f"HEAD is {a.identity}'s commit" in denial
    b.must("git add mine && " + advised(denial)[0].replace("FILE...", "mine"))
    b.must("git commit --amend -m Mine")
    b.must(advised(b.run("git reset --hard HEAD~2").denial)[0].replace("COMMIT", "HEAD"))
    assert [(shop / name).exists() for name in ("theirs", "mine")] == [True, False]


def test_a_stash_from_another_worktree_stays_its_makers(office, shop):
    office.sh(shop, "git worktree add -q ../theirs")
    a, b = office.coder(shop.parent / "theirs"), office.coder(shop)
    for coder, path in ((b, "src/mine.py"), (a, "src/cart.py")):
        coder.must(f"echo more >> {path} && git stash -q")
    assert b.run("git stash clear").denial
    b.must("echo x >> src/cart.py; git stash -q; git stash pop -q; git checkout -q .")
    denial = b.run("git stash pop").denial
    assert advised(denial)[0] == "git stash pop stash@{1}"
    b.must(advised(denial)[0])
    a.must("git stash pop")
    assert (list(authors(office, shop)), list(authors(office, a.folder))) == (["src/mine.py"], ["src/cart.py"])


@pytest.mark.parametrize(
    "command",
    [
        "git worktree remove --force ../trees/t",
        "git worktree remove -f t",
        "rm -rf ../trees",
        "git -C ../trees/t clean -fd",
    ],
)
def test_a_peers_worktree_is_guarded_from_outside(office, shop, command):
    office.sh(shop, "git worktree add -q ../trees/t")
    a, b = office.coder(shop.parent / "trees/t"), office.coder(shop)
    a.write("src/new.py", "fresh = True\n")
    assert a.identity in b.run(command).denial
    a.must("git add -A && git commit -qm Done")
    a.stop()
    b.must(command)


def test_the_advice_to_use_a_worktree_works(office, shop, pair):
    _, b = pair
    advice = advised(b.run("git checkout -b topic").denial)[0]
    b.must(advice.replace("BRANCH", "-b topic"))
    assert office.sh(shop.parent / "FOLDER", "git branch --show-current") == "topic\n"


@pytest.mark.parametrize("command", ["rm src/new.py", "git show HEAD:src/cart.py > src/cart.py"])
def test_an_idle_peers_file_cannot_be_thrown_away_however_often_it_is_tried(pair, command):
    a, b = pair
    assert all(f"{a.identity} (branch main) has uncommitted" in b.run(command).denial for _ in range(2))


def test_a_session_that_was_started_above_the_repository_is_guarded(office, shop, pair):
    a, _ = pair
    for attempt in (lambda c: c.run(f"cd {shop.name} && git stash"), lambda c: c.write(f"{shop.name}/src/new.py", "")):
        above = Coder(office, shop.parent)
        assert above.prompt() == ""
        assert a.identity in attempt(above).denial
        assert recovery_in(above.script(f"cd {shop.name}; cp src/cart.py ../kept; git checkout -q src/cart.py").told)
        office.sh(shop, "cp ../kept src/cart.py")


def test_a_submodules_changes_and_an_ignored_file_from_an_edit_tool_are_guarded(office, shop):
    library = office.repository()
    office.sh(shop, f"git -c protocol.file.allow=always submodule -q add '{library}' lib && git commit -qm Library")
    a, b = office.coder(shop), office.coder(shop)
    a.replace("lib/src/cart.py", "price = 1", "price = 5")
    a.write(".env", "KEY=1\n")
    a.stop()
    assert "lib/src/cart.py" in b.run("git reset --hard --recurse-submodules").denial
    assert "lib/src/cart.py" in b.run("cd lib && git checkout .").denial
    assert ".env" in b.run("git clean -fdx").denial
    b.must("git reset --hard && git clean -fd")
    b.must(recovery_in(b.must("git submodule -q foreach 'git reset -q --hard'").told))
    assert "price = 5" in (shop / "lib/src/cart.py").read_text()


def test_a_lease_that_was_asked_for_holds_an_ignored_file_too(office, shop, pair):
    a, b = pair
    a.must("iacp lease acquire test.log")
    assert "leased by" in b.run("echo x >> test.log").denial


@pytest.mark.parametrize("heading", ["*** Delete File: src/new.py", "  *** Add File: src/new.py\n+x"])
def test_a_patch_inside_a_longer_script_is_understood(pair, heading):
    a, b = pair
    assert a.identity in b.shell(f"ls; apply_patch <<'E'\n*** Begin Patch\n{heading}\n*** End Patch\nE\necho done")


def test_an_edit_whose_path_the_client_corrects_is_observed(office, shop, pair):
    _, b = pair
    _, end = b.begin("Edit", file_path="cart.py")
    office.sh(shop, "sed -i 's/price = 1/price = 2/' src/cart.py")
    end()
    assert authors(office, shop)["src/cart.py"][b.identity] == [[1, 1]]


def test_the_next_session_carries_on_the_work_of_one_that_left(office, shop, pair):
    a, b = pair
    a.leave()
    assert b.write("src/new.py", "fresher = True\n").denial is None
    b.must("git add -A && git commit -qm All")
    assert last_commit(office, shop) == ["src/cart.py", "src/mine.py", "src/new.py"]


def test_a_session_that_died_blocks_nobody(office, shop, pair):
    a, b = pair
    type(office.hub.admin)(office.hub.url, office.hub.secret("relay", "agent", identity="*"), a.identity).agents.leave()
    assert "Unless your user wanted that" in b.must("git stash").told


def test_what_its_user_really_wants_can_be_forced_and_still_be_recovered(office, shop, pair):
    a, b = pair
    force = advised(b.run("git reset --hard").denial)[-1]
    assert "Unless your user wanted that" in b.must(f"{force} git reset --hard").told
    assert b.stop() is None
    a.must(recovery_in(a.prompt()))
    assert "peer" in (shop / "src/cart.py").read_text()


@pytest.mark.parametrize("way", ["merge topic", "cherry-pick topic", "rebase topic", "merge --squash topic"])
@pytest.mark.slow
def test_concluding_a_conflicted_merge_keeps_all_that_came_in(office, shop, way):
    office.machine.iacp("setup", "--yes", "--git", "--name", shop.name, cwd=shop)
    office.sh(
        shop,
        """git checkout -qb topic; echo 'mine = 1' > src/mine.py; echo came >> src/cart.py; git commit -qam Topic
        git checkout -q main; echo 'mine = 2' > src/mine.py; echo own >> .gitignore; git commit -qam Main
        git worktree add -q ../theirs""",
    )
    a, b = office.coder(shop.parent / "theirs"), office.coder(shop)
    a.must("iacp lease acquire src/cart.py .gitignore")
    assert b.run(f"git {way}").code == 1
    b.must("echo 'mine = 3' > src/mine.py && git add src/mine.py && git commit --no-edit")
    assert office.sh(shop, "git show HEAD:src/cart.py HEAD:.gitignore | grep -cx -e came -e own") == "2\n"


def test_the_commit_checks_advice_works(office, shop):
    office.machine.iacp("setup", "--yes", "--git", "--name", shop.name, cwd=shop)
    a, b = office.coder(shop), office.coder(shop)
    b.must("echo 1 >> src/cart.py; echo 1 >> src/mine.py; git add -u")
    b.stop()
    a.must("iacp lease acquire src/cart.py")
    narrower, force, commit = advised(b.run("git commit -m Both").output)
    b.must(narrower.replace("FILE...", "src/mine.py"))
    b.must(f"{force} {commit} -m Rest")
    assert last_commit(office, shop) == ["src/cart.py"]


def test_a_change_that_has_been_committed_is_no_longer_its_agents(office, shop, pair):
    a, b = pair
    office.sh(shop, "git commit -qm Theirs src/cart.py; echo typed >> src/cart.py")
    b.must("git commit -am Format")
    a.replace("src/cart.py", "price = 1", "price = 2")
    assert a.identity in b.run("git commit -am Format").denial


def test_force_passes_before_a_cd_too(pair):
    pair[1].must("IACP_FORCE=1 cd src && git checkout -q .")


def test_a_later_edit_in_the_same_script_does_not_hide_a_discard(pair):
    a, b = pair
    assert a.identity in b.run("git show HEAD:src/cart.py > src/cart.py && sed -i s/1/2/ src/cart.py").denial


@pytest.mark.parametrize("command", ["commit -am wip", "stash"])
@pytest.mark.parametrize("place", ["above", "worktree"])
def test_the_advice_works_from_outside_the_checkout(office, shop, pair, place, command):
    _, b = pair
    office.sh(shop, "git worktree add -q ../other")
    b.folder = shop.parent / ("other" if place == "worktree" else "")
    b.must(advised(b.run(f"git -C '{shop}' {command}").denial)[0])
    office.sh(shop, "git diff --quiet HEAD src/mine.py")
