"""Unusual files and repositories, and what must never happen to a repository."""

import os
import shutil
import subprocess
import time

import pytest

from iacp.checkout.work import journal, observer
from iacp.checkout.work.activity import Activity, Call, unused_folders
from tests.support.coders import authors, listing, losses, recovery_in
from tests.support.hooks import HookedSession
from tests.support.machine import eventually

pytestmark = pytest.mark.slow

REVERT = "git checkout -q . && git clean -qfd"


def files(shop):
    found = (each for each in shop.rglob("*") if ".git" not in each.parts and (each.is_symlink() or each.is_file()))
    return {
        each: (each.lstat().st_mode, os.readlink(each) if each.is_symlink() else each.read_bytes()) for each in found
    }


def test_nothing_is_written_into_git_and_none_of_its_programs_is_run(office, shop):
    ran = shop.parent / "ran"
    office.sh(
        shop,
        f"""printf '#!/bin/sh\\necho "$0" >> "{ran}"; cat\\n' > ../spy; chmod +x ../spy
        for hook in post-index-change reference-transaction; do cp ../spy .git/hooks/$hook; done
        git config core.fsmonitor ../spy; git config filter.a=b.clean ../spy; git config filter.a=b.required true
        git config include.path ../../more; git config -f ../more filter.later.clean ../spy
        echo '*.py filter=a=b' > .gitattributes; echo 'mine.py filter=later' > .git/info/attributes""",
    )
    before = listing(shop / ".git")
    a, b = office.coder(shop), office.coder(shop)
    a.replace("src/cart.py", "price = 1", "price = 2")
    a.script("echo 'mine = 5' > src/mine.py; echo new > new.txt")
    assert b.run("git stash").denial
    b.must(recovery_in(b.script("rm new.txt").told))
    assert (a.stop(), b.stop(), a.told_its_person + b.told_its_person) == (None, None, "")
    assert listing(shop / ".git") == before
    assert not ran.exists()
    office.sh(shop, "git status")
    assert ran.exists(), "The spy does not work."


def test_a_peers_commits_never_meet_a_lock_of_ours(office, shop, pair):
    _, b = pair
    script = "for n in $(seq 40); do echo $n > count; git add count; git commit -qm $n count; done"
    committer = office.machine.start("bash", "-ec", script, cwd=shop, stderr=subprocess.STDOUT)
    while committer.poll() is None:
        b.script("true")
    assert (committer.returncode, committer.stdout.read()) == (0, "")


def test_a_lock_of_the_users_does_not_stop_us(office, shop, pair):
    (shop / ".git/index.lock").touch()
    assert recovery_in(pair[1].script("rm src/new.py").told)


@pytest.mark.parametrize(
    "work",
    [
        r"""for n in 'a b' $'new\nline' $'caf\xe9' -rf '"q"' '*' ':(top)x' é '`id`'; do echo text > "./$n"; done""",
        "ln -s src/cart.py link; ln -s nowhere broken; rm src/mine.py; ln -s cart.py src/mine.py",
        r"printf 'PNG\0\1' > new.png; printf 'PNG\0\2' >> src/mine.py",
        r"printf 'one\r\ntwo' > dos.txt; printf 'caf\xe9\r\n' >> src/cart.py",
        "mkdir -p a/b; echo 'echo hi' > a/b/run; chmod 755 a/b/run",
        "seq 20000 > long.txt",
    ],
    ids=["odd names", "links", "binary", "CRLF and Latin-1", "a program in new folders", "long"],
)
def test_every_kind_of_file_comes_back_to_the_byte(office, shop, work):
    a, b = office.coder(shop), office.coder(shop)
    a.script(work)
    before = files(shop)
    assert a.identity in b.run("git stash -u").denial
    b.script(REVERT)
    a.must(recovery_in(a.listen()))
    assert files(shop) == before
    assert (losses(office, shop), a.told_its_person + b.told_its_person) == ([], "")


def test_a_binary_file_that_has_changed_since_is_not_written_over(office, shop):
    a, b = office.coder(shop), office.coder(shop)
    a.script(r"printf 'a\0' > logo.png")
    assert (
        "Saved the lost version as logo.png.recovered-"
        in a.must(recovery_in(b.script(r"printf 'b\0' > logo.png").told)).output
    )
    assert [each.read_bytes() for each in sorted(shop.glob("logo*"))] == [b"b\0", b"a\0"]


def test_line_endings_that_git_converts_are_nobodys_change(office, shop):
    office.sh(shop, "git config core.autocrlf true; rm src/*; git checkout -q .")
    a, b = office.coder(shop), office.coder(shop)
    a.replace("src/cart.py", "tax = 2", "tax = 3")
    before = files(shop)
    assert authors(office, shop) == {"src/cart.py": {a.identity: [[2, 2]]}}
    b.must(recovery_in(b.script(REVERT).told))
    assert files(shop) == before


@pytest.mark.parametrize(
    "state",
    [
        "rm -rf .git; git init -q -b main",
        """git checkout -qb topic HEAD~1; echo 'mine = 9' > src/mine.py; git add .; git commit -qm Topic
        git rebase main >/dev/null 2>&1 || true; test -d .git/rebase-merge""",
        "git update-index --split-index",
        "rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm Start",
    ],
    ids=["no commit", "a rebase in progress", "a split index", "SHA-256"],
)
def test_it_works_in_a_repository_with(office, shop, state):
    office.sh(shop, state)
    a, b = office.coder(shop), office.coder(shop)
    a.replace("src/cart.py", "tax = 2" if "rebase" not in state else "price = 1", "theirs = 3")
    before = files(shop)
    b.must(recovery_in(b.script("rm src/cart.py").told))
    assert (files(shop), losses(office, shop)) == (before, [])
    assert "could not" not in a.told_its_person + b.told_its_person


def test_a_file_that_is_too_large_is_guarded_and_said_to_be_unprotected(office, shop):
    a, b = office.coder(shop), office.coder(shop)
    a.script("head -c 3000000 /dev/zero > huge.bin")
    a.script("echo more >> huge.bin")
    assert a.told_its_person.count("IACP cannot bring back huge.bin") == 1
    assert "huge.bin" in b.run("git clean -f").denial
    assert "too large to protect" in office.machine.iacp("changes", cwd=shop).stdout


def test_on_a_full_disk_the_work_goes_on_and_the_person_is_told_what_is_not_protected(office, shop, pair):
    session = HookedSession(office.machine, shop)
    session.prompt()
    command = session.command()
    session.command = lambda: ["bash", "-c", 'trap "" XFSZ; ulimit -f 0; exec "$@"', "-", *command]
    before = session.fire("PreToolUse", tool_name="Bash", tool_input={"command": "make"})
    assert "hookSpecificOutput" not in before
    assert "may not be recoverable" in before["systemMessage"]
    assert recovery_in(pair[1].script("rm src/new.py").told)


def test_a_slow_git_is_no_clean_checkout_and_is_told_once(office, shop, pair):
    a, _ = pair
    (slow := shop.parent / "bin/git").parent.mkdir()
    slow.write_text(f'#!/bin/sh\ncase "$*" in *status*) exec sleep 60;; esac\nexec {shutil.which("git")} "$@"\n')
    slow.chmod(0o755)
    session, env = HookedSession(office.machine, shop), {"PATH": f"{slow.parent}:{office.machine.env['PATH']}"}
    answers = [
        session.fire("PreToolUse", env=env, tool_name="Bash", tool_input={"command": command})
        for command in ("make", "make", "git checkout -- src", "git checkout -- .gitignore")
    ]
    assert ["took too long" in each.get("systemMessage", "") for each in answers] == [True, False, False, False]
    assert [
        a.identity in str(each.get("hookSpecificOutput", {}).get("permissionDecisionReason")) for each in answers
    ] == [False, False, True, False]


class TestLimits:
    @pytest.fixture
    def lose(self, office, shop, tmp_path):
        activity = Activity(str(tmp_path), str(shop))

        def lose(content):
            for agent, change in (("a", lambda file: file.write_bytes(content)), ("b", lambda file: file.unlink())):
                activity.begin(Call(agent, "", is_wide=True, is_shell=True, is_watched=True))
                change(shop / "work")
                found = observer.look(activity, None, time.monotonic() + 60)
                activity.end(agent, None)
                observer.look(activity, None, time.monotonic() + 60)
            return found.journal

        return lose

    def test_an_old_loss_goes_with_its_contents(self, lose, monkeypatch):
        (first,) = lose(b"first\n").losses
        later = time.time() + journal.LOSSES_LAST + 1
        monkeypatch.setattr(time, "time", lambda: later)
        kept = lose(b"second\n")
        assert [kept.objects.get(each.files["work"].blob) for each in kept.losses] == [b"second\n"]
        assert not kept.objects.has(first.files["work"].blob)

    def test_the_oldest_losses_make_room(self, lose, monkeypatch, tmp_path):
        monkeypatch.setattr(journal, "MOST_BYTES", 100_000)
        monkeypatch.setattr(journal, "_PRUNE_AT_MOST_EVERY", 0)
        for content in [os.urandom(9_000).hex().encode() for _ in range(20)]:
            kept = lose(content)
            assert kept.objects.get(kept.losses[-1].files["work"].blob) == content
            assert sum(file.stat().st_size for file in tmp_path.glob("*/objects/*/*")) <= 100_000

    def test_beyond_so_many_files_it_says_so(self, office, shop, tmp_path, monkeypatch):
        monkeypatch.setattr(observer, "MOST_FILES", 5)
        office.sh(shop, "for n in $(seq 9); do echo $n > a$n; done; echo more >> src/cart.py")
        found = observer.look(Activity(str(tmp_path), str(shop)), None, time.monotonic() + 60)
        assert (len(found.journal.changes), "src/cart.py" in found.journal.changes, found.is_whole) == (5, True, False)


def test_what_is_kept_for_a_checkout_that_nobody_uses_is_deleted(office, shop, pair):
    used, unused = (Activity(str(office.machine.data / "checkouts"), root) for root in (str(shop), "/long/gone"))
    unused.arrive("claude@mac:1")
    office.sh(unused.folder, "mkdir -p objects/ab reads/one && touch objects/ab/cd reads/one/file")
    office.sh(unused.folder, "find . -exec touch -d '31 days ago' {} +")
    office.coder(office.repository()).fire("SessionStart", source="startup")
    eventually(lambda: not os.path.exists(unused.folder))
    assert "src/new.py" in used.files_of_others(pair[1].identity)


def test_a_folder_in_which_another_process_is_at_work_is_not_taken_for_unused(tmp_path):
    for name in ("just made", "being written", "old"):
        (tmp_path / name).mkdir()
    # To a reader it is like a draft that is renamed after the folder was listed.
    (tmp_path / "being written/draft").symlink_to("nowhere")
    for name in ("being written", "old"):
        os.utime(tmp_path / name, (0, 0))
    assert unused_folders(str(tmp_path)) == [str(tmp_path / "old")]
