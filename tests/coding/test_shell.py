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
            session.after_tool()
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
    "command",
    [
        "git stash",
        "git stash push -m 'my work'",
        "git -C src reset --hard origin/main",
        "git checkout fix",
        "git checkout -b new",
        "git fetch && git switch fix",
        "git checkout -- .",
        "git checkout HEAD src/cart.py",
        "git restore src",
        "git checkout -f docs",
        "git checkout only-on-the-remote",
        "git commit -m x src",
        "git add src/*.py",
        "timeout 5 git stash",
        "git clean -fd",
        "git add -A",
        "git add . && git commit -m x",
        "git commit -am \"$(cat <<'END'\nFix\nEND\n)\"",
    ],
)
def test_a_git_command_that_reaches_anothers_changes_is_denied(scene, command):
    other, me = scene
    assert f"{other.identity} (branch main) has uncommitted changes" in me.shell(command)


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
