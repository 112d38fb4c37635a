import pytest

from tests.support.hooks import HookedSession
from tests.support.machine import Machine


@pytest.fixture(scope="module")
def scene():
    """`other` holds src/cart.py, and has changed it and made src/new.py. `me` has changed mine.py."""
    with Machine() as machine:
        machine.serve()
        shop = machine.enabled_repository()
        (shop / "mine.py").write_text("one")
        (shop / "docs").mkdir()
        machine.run("sh", "-c", "git add . && git commit -qm More && git branch fix && git branch docs", cwd=shop)
        (shop / "link.py").symlink_to("src/cart.py")
        other, me = HookedSession(machine, shop), HookedSession(machine, shop)
        for session, path in ((other, "src/cart.py"), (other, "src/new.py"), (me, "mine.py")):
            assert session.edit(path) is None
            (shop / path).write_text("changed")
        yield other, me


@pytest.mark.parametrize(
    "command",
    [
        "echo x > src/cart.py",
        "make 2>>'src/cart.py'",
        "cat > src/cart.py <<'END'\nprice = 2\nEND",
        "echo x | sudo tee -a src/cart.py",
        "sed -i s/1/2/ src/cart.py",
        "sed -i '' -e s/1/2/ src/*.py",
        "cd src && LC_ALL=C sed -Ei.bak 's/1/2/' cart.py",
        "(cd docs; ls); rm -f src/cart.py",
        "rm -rf src",
        "mv src/cart.py docs",
        "mv mine.py src/cart.py",
        "git mv src lib",
        "cp docs/cart.py src",
        "bash -lc 'rm src/cart.py'",
        "echo x > link.py",
    ],
)
def test_a_plain_write_to_anothers_file_is_denied(scene, command):
    other, me = scene
    assert f"edited by {other.identity}" in me.shell(command)


@pytest.mark.parametrize(
    ("command", "instead"),
    [
        ("git stash", "git stash push -- FILE"),
        ("git stash push -m 'my work'", "git stash push -- FILE"),
        ("git -C src reset --hard origin/main", "git restore --staged --worktree"),
        ("git checkout fix", "git worktree add"),
        ("git checkout -b new", "git worktree add"),
        ("git fetch && git switch fix", "git worktree add"),
        ("git checkout -- .", "git restore -- FILE"),
        ("git checkout HEAD src/cart.py", "git restore -- FILE"),
        ("git restore src", "git restore -- FILE"),
        ("git checkout -f docs", "git worktree add"),
        ("git checkout only-on-the-remote", "git worktree add"),
        ("git commit -m x src", "git commit -- FILE"),
        ("git add src/*.py", "git add -- FILE"),
        ("timeout 5 git stash", "git stash push"),
        ("git clean -fd", "git clean -f -- FILE"),
        ("git add -A", "git add -- FILE"),
        ("git add . && git commit -m x", "git add -- FILE"),
        ("git commit -am \"$(cat <<'END'\nFix\nEND\n)\"", "git commit -- FILE"),
    ],
)
def test_a_git_command_that_reaches_anothers_changes_is_denied_with_a_narrower_one(scene, command, instead):
    other, me = scene
    denial = me.shell(command)
    assert f"{other.identity} (branch main) has uncommitted changes" in denial
    assert instead in denial


@pytest.mark.parametrize(
    "command",
    [
        "cat src/cart.py 2>&1 > /dev/null",
        "sed -n 1p src/cart.py",
        "echo 'rm src/cart.py > src/cart.py'",
        "grep '>' src/cart.py",
        "cat <<END\nrm src/cart.py\nEND",
        "cp src/cart.py docs/",
        "cd docs && rm -f src/cart.py",
        "sed -i s/a/b/ mine.py",
        "git status && git diff && git stash list && git stash pop",
        "git stash push -- mine.py",
        "git add mine.py && git commit -m 'use -a'",
        "git commit --amend -m x -- mine.py",
        "git restore mine.py; git restore --staged .",
        "git checkout -q main; git checkout mine.py",
        "git reset HEAD~1",
        "git clean -nd; cd docs; git clean -f; git add .",
        # What cannot be understood.
        'rm "$FILE"; git checkout "$FILE"',
        "cd $DIR && rm src/cart.py",
        "python -c \"open('src/cart.py', 'w')\" >&2",
        "rm src/cart.py 'unclosed",
    ],
)
def test_everything_else_is_allowed(scene, command):
    assert scene[1].shell(command) is None


def test_a_change_that_has_been_committed_is_no_longer_its_agents(hub, machine):
    shop = machine.enabled_repository()
    other, me = HookedSession(machine, shop), HookedSession(machine, shop)
    other.edit("src/cart.py")
    # Git dates a commit to the second.
    machine.run("sh", "-c", "sleep 1.1; echo a > src/cart.py; git commit -qam Theirs; echo b > src/cart.py", cwd=shop)
    assert me.shell("git commit -am Format") is None
    other.edit("src/cart.py")
    assert other.identity in me.shell("git commit -am Format")
