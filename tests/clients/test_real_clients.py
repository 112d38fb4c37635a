"""The product as a team meets it: real coding clients, set up by `iacp setup`, with only the model scripted."""

from itertools import islice

import pytest

from tests.support.clients import ClaudeCode, Codex, Copilot, Gemini, OpenCode, sessions_of
from tests.support.machine import eventually
from tests.support.network import Front, behind_a_proxy

pytestmark = pytest.mark.slow

CLIENTS = [ClaudeCode, Codex, Gemini]


def states_of(hub, agent):
    events = islice(hub.admin.events(0), hub.admin.agents.list().seq)
    return [event.data["state"] for event in events if event.type == "agent.state_changed" and event.actor == agent]


@pytest.mark.parametrize("client", CLIENTS)
def test_two_sessions_in_one_repository_do_not_collide(hub, machine, client):
    shop, (first, second) = sessions_of(machine, client, client)
    cart = shop / "src/cart.py"

    first.start()
    first.use("post", text="I am moving prices to cents")
    first.write("src/cart.py", "price = 100\n")
    assert cart.read_text() == "price = 100\n"

    assert "I am moving prices to cents" in second.start()
    assert f"src/cart.py is being edited by {first.identity}" in second.write("src/cart.py", "price = 2\n")
    assert cart.read_text() == "price = 100\n"

    request = hub.admin.messages.post(text="Is the cart done?", to=[first.identity]).message
    assert "Is the cart done?" in first.try_to_stop()
    assert states_of(hub, first.identity) == ["working"]
    first.use("post", text="Yes, in cents", reply_to=request.id)
    first.stop()
    (answer,) = hub.admin.inbox.list().items
    assert (answer.message.sender, answer.message.text) == (first.identity, "Yes, in cents")
    assert states_of(hub, first.identity) == ["working", "idle"]

    assert "src/cart.py is free again" in second.shell("true")
    second.write("src/cart.py", "price = 200\n")
    second.stop()
    assert cart.read_text() == "price = 200\n"
    assert hub.admin.leases.list().leases == []


@pytest.mark.promise("harmless")
@pytest.mark.parametrize("client", [*CLIENTS, Copilot, OpenCode])
def test_with_its_hub_down_a_session_works_as_if_there_were_none(machine, client):
    shop, (session,) = sessions_of(machine, client)
    (machine.data / "iacp.db").write_text("damaged " * 200)
    session.start()
    session.write("src/cart.py", "price = 2\n")
    session.stop()
    assert (shop / "src/cart.py").read_text() == "price = 2\n"
    assert "[IACP]" not in session.heard


@pytest.mark.parametrize("client", CLIENTS)
def test_a_session_starts_the_hub_and_its_commands_act_as_it(machine, client):
    shop, (session,) = sessions_of(machine, client)
    session.start()
    session.shell(f"'{machine.command}' post 'from the shell'")
    assert machine.json("tail", cwd=shop)["sender"] == session.identity
    session.stop()


@pytest.mark.parametrize("client", CLIENTS)
def test_hooks_and_tools_reach_a_hub_behind_a_proxy_with_its_own_certificate(hub, machine, client):
    _, (session,) = sessions_of(machine, client)
    with behind_a_proxy(Front(machine, hub)) as env:
        machine.env |= env | {"NO_PROXY": "127.0.0.1"}
        session.start()
        session.use("note", key="way", value="by proxy")
        session.stop()
    assert [note.author for note in hub.admin.notes.list().notes] == [session.identity]


def test_three_vendors_in_one_repository(hub, machine):
    shop, (claude, codex, gemini) = sessions_of(machine, *CLIENTS)
    cart = shop / "src/cart.py"
    claude.start()
    claude.write("src/cart.py", "price = 100\n")
    assert claude.identity in codex.start()
    assert codex.identity in gemini.start()

    assert f"edited by {claude.identity}" in codex.shell("sed -i s/100/2/ src/cart.py")
    assert f"{claude.identity} (branch main) has uncommitted changes" in gemini.shell("git stash")
    assert "ask their author to commit them" in gemini.shell("git add src/cart.py && git commit -m mine")
    assert machine.run("git", "status", "--short", "src", cwd=shop).stdout == " M src/cart.py\n"
    assert cart.read_text() == "price = 100\n"

    codex.use("lease", resources=["deploy:production"], reason="release 4")
    assert "in line" in gemini.use("lease", resources=["deploy:production"], queue=True)
    assert f"{gemini.identity} is waiting for deploy:production" in codex.shell("true")
    codex.use("post", text="Is the cart done?", to=["claude"], intent="request")
    assert "Is the cart done?" in claude.shell("true")
    (request,) = hub.admin.messages.search(query="cart done").messages
    claude.use("post", text="Yes, in cents", reply_to=request.id)
    assert "Yes, in cents" in codex.try_to_stop()
    claude.stop()
    assert "src/cart.py is free again" in codex.try_to_stop()
    codex.stop()
    assert "It is your turn" in gemini.try_to_stop()
    gemini.stop()
    assert (hub.admin.agents.list().agents, hub.admin.leases.list().leases) == ([], [])


def test_a_subagent_edits_under_its_parents_leases_and_leaves_its_mail_alone(hub, machine):
    shop, (claude,) = sessions_of(machine, ClaudeCode)
    claude.start()
    parent = claude.identity
    claude.use("lease", resources=["src"])
    claude.act(claude.calls("Agent", description="edit", prompt="edit it", run_in_background=False))
    hub.admin.messages.post(text="for the parent", to=[parent], intent="inform")
    claude.write("src/cart.py", "price = 2\n")
    assert "for the parent" in claude.use("inbox")
    assert (shop / "src/cart.py").read_text() == "price = 2\n"
    assert [item.status for item in hub.admin.inbox.list(owner=parent).items] == ["unread"]


@pytest.mark.promise("quiet")
@pytest.mark.parametrize("client", [ClaudeCode, Codex])
def test_a_headless_run_is_never_woken_so_nothing_can_delay_its_end(hub, machine, client):
    _, (session,) = sessions_of(machine, client)
    session.start()
    session.shell("sleep 1")
    session.stop()
    events = islice(hub.admin.events(0), hub.admin.agents.list().seq)
    assert {event.data["wake"] for event in events if event.type.startswith("agent.")} == {"off"}


def start_and_lose_the_worktree(machine, client):
    shop, tree = machine.repository(), machine.root / "tree"
    machine.run("git", "worktree", "add", "-q", tree, cwd=shop)
    session = client(machine, tree)
    machine.iacp("setup", "--yes", cwd=shop)
    session.start()
    machine.run("git", "worktree", "remove", "--force", tree, cwd=shop)
    return session


@pytest.mark.parametrize("client", [ClaudeCode, Codex])
def test_a_session_whose_worktree_is_deleted_is_held_for_mail_and_goes_offline(hub, machine, client):
    session = start_and_lose_the_worktree(machine, client)
    request = hub.admin.messages.post(text="How far?", to=[session.identity]).message
    assert "How far?" in session.try_to_stop()
    session.use("post", text="Done", reply_to=request.id)
    session.stop()
    assert [item.message.text for item in hub.admin.inbox.list().items if item.message.reply_to] == ["Done"]
    eventually(lambda: hub.admin.agents.list().agents == [], patience=10)


def test_gemini_can_start_no_hook_in_a_deleted_worktree_and_still_goes_offline(hub, machine):
    session = start_and_lose_the_worktree(machine, Gemini)
    assert [each.id for each in hub.admin.agents.list().agents] == [session.identity]
    session.stop()
    eventually(lambda: hub.admin.agents.list().agents == [], patience=10)
