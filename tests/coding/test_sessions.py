"""A session's name and repository: among thousands of others, after a month, and when its worktree is deleted."""

import os
import time
from functools import cache
from itertools import count

import pytest

from iacp.local.sessions import instance
from tests.compatibility.sessions import CLAUDE, CLIENTS, CODEX, Session, have_every_client
from tests.support.machine import eventually


@cache
def twins():
    """Two ids with the same six digits."""
    seen = {}
    ids = (f"session-{number}" for number in count())
    return next((first, id) for id in ids if (first := seen.setdefault(instance(id), id)) != id)


def session_in(machine, folder, id, client=CLAUDE):
    session = Session(machine, folder, client)
    session.id = id
    return session


def age(machine, days):
    then = time.time() - days * 86_400
    for file in (machine.data / "sessions").iterdir():
        os.utime(file, (then, then))


@pytest.fixture
def shop(hub, machine):
    have_every_client(machine)
    return machine.enabled_repository()


def test_two_sessions_with_the_same_six_digits_keep_their_own_repository_and_mail(hub, machine, shop):
    web = machine.enabled_repository("web", "git@github.com:acme/web")
    first = session_in(machine, shop, twins()[0]).join(hub)
    hub.admin.messages.post(text="for the first", to=[first.identity])
    assert session_in(machine, machine.home, twins()[1]).fire("UserPromptSubmit") == {}
    second = session_in(machine, web, twins()[1]).join(hub)

    assert {each.id: each.checkout.repo for each in hub.admin.agents.list().agents} == {
        first.identity: "github.com/acme/shop",
        second.identity: "github.com/acme/web",
    }
    assert "for the first" not in second.prompt()
    assert second.start_relay().use("status")["you"] == second.identity
    inside = {"CLAUDE_CODE_SESSION_ID": second.id}
    assert machine.json("post", "hi", cwd=web, env=inside)["message"]["sender"] == second.identity
    assert "for the first" in first.prompt()


def test_old_files_are_pruned_and_their_sessions_name_and_mail_stay_its_own(hub, machine, shop):
    old, in_use = session_in(machine, shop, twins()[0]).join(hub), Session(machine, shop).join(hub)
    in_use.fire("SessionStart", source="resume")
    old.fire("SessionEnd")
    hub.admin.messages.post(text="for the old one", to=[old.identity])
    (machine.data / "sessions/pid-1").write_text("{}")
    age(machine, days=31)
    in_use.prompt()
    Session(machine, shop).fire("SessionStart", source="startup")

    files = set(os.listdir(machine.data / "sessions"))
    assert files & {f"claude-{instance(old.id)}", "pid-1"} == set()
    assert files >= {f"claude-{instance(in_use.id)}.named", "contact-claude-end"}
    twin = session_in(machine, shop, twins()[1]).join(hub)
    assert (twin.identity != old.identity, twin.stop()) == (True, "")
    assert "for the old one" in old.stop()


def test_the_files_of_an_idle_session_are_kept_while_its_relay_runs(hub, machine, shop):
    session = Session(machine, shop).join(hub)
    age(machine, days=31)
    session.start_relay()
    kept = [machine.data / "sessions" / name for name in (f"claude-{instance(session.id)}", f"pid-{os.getpid()}")]
    eventually(lambda: all(time.time() - file.stat().st_mtime < 86_400 for file in kept))


@pytest.mark.parametrize(
    ("client", "has_relay"), [*((each, False) for each in CLIENTS), (CODEX, True)], ids=lambda each: str(each)[:26]
)
def test_a_session_whose_worktree_is_deleted_is_held_for_mail_and_goes_offline(hub, machine, shop, client, has_relay):
    tree = machine.root / "tree"
    machine.run("git", "worktree", "add", "-q", tree, cwd=shop)
    session = Session(machine, tree, client)
    if has_relay:
        session.start_relay()
    session.join(hub)
    machine.run("git", "worktree", "remove", tree, cwd=shop)
    session.folder = machine.home

    hub.admin.messages.post(text="how far?", to=[session.identity])
    assert "how far?" in session.fire(client.stop, cwd=str(tree))["reason"]
    if has_relay:
        assert session.relay.use("status")["you"] == session.identity
    session.fire("SessionEnd", cwd=str(tree))
    assert hub.admin.agents.list().agents == []


def test_removal_turns_it_off_also_for_a_session_whose_worktree_is_deleted(hub, machine, shop):
    machine.enabled_repository("web", "git@github.com:acme/web")
    machine.run("git", "worktree", "add", "-q", "../tree", cwd=shop)
    session = Session(machine, machine.root / "tree").join(hub)
    machine.run("git", "worktree", "remove", session.folder, cwd=shop)
    machine.iacp("setup", "--remove", cwd=shop)
    hub.admin.messages.post(text="how far?", to=[session.identity])
    session.folder = machine.home
    assert session.stop() == ""
