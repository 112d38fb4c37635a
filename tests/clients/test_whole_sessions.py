"""Copilot CLI and OpenCode, each followed through one headless run and one terminal."""

import re

import pytest

from iacp.coding.contract import WAKE_LINE
from tests.support.clients import Copilot, OpenCode, sessions_of
from tests.support.machine import eventually
from tests.support.terminal import open_terminal

pytestmark = [pytest.mark.slow, pytest.mark.promise("live")]


@pytest.mark.parametrize("client", [Copilot, OpenCode])
def test_a_headless_run_is_briefed_tracked_guarded_and_held_until_its_work_is_done(hub, machine, client):
    shop, (session,) = sessions_of(machine, client)
    cart = shop / "src/cart.py"
    hub.admin.notes.set(key="prices", value="are in cents")
    assert "are in cents" in session.start()
    me = session.identity

    # Its tools and its shell act as it, and so do its subagent's, which leave its mail alone.
    session.use("lease", resources=["src"])
    session.delegate()
    hub.admin.messages.post(text="for the parent", to=[me], intent="inform")
    assert "for the parent" not in session.write("src/new.py", "Hello\n")
    session.shell(f"'{machine.command}' post 'from the shell'")
    assert "for the parent" in session.use("inbox")
    assert [item.status for item in hub.admin.inbox.list(owner=me).items] == ["unread"]
    session.try_to_stop()
    assert [each.sender for each in hub.admin.messages.search(query="shell").messages] == [me]
    assert [each.id for each in hub.admin.agents.list().agents] == [me]
    assert (shop / "src/new.py").read_text() == "Hello\n"
    session.use("inbox")

    # Calls that fail are seen to end, so what is typed after them is not taken for their work.
    session.read("src/cart.py")
    session.edit("src/cart.py", "no such line", "x")
    session.shell("sh -c 'exit 3' || make nothing")
    cart.write_text("price = 100\n")
    assert "src/cart.py was changed by someone unknown" in session.shell("true")

    held = hub.admin.leases.acquire(resources=["file:github.com/acme/shop/README.md"]).lease
    assert "The edit did not happen" in session.write("README.md", "Shop\n")
    assert not (shop / "README.md").exists()
    request = hub.admin.messages.post(text="How far?", to=[me]).message
    assert "How far?" in session.try_to_stop()
    session.use("post", text="Nearly there", reply_to=request.id)
    session.model.answer(session.says("done"))
    eventually(lambda: hub.admin.agents.statuses().counts["waiting"])
    hub.admin.leases.release(id=held.id)
    assert "README.md is free again" in session.listen()
    session.write("README.md", "Shop\n")
    session.stop()

    changes = machine.json("changes", cwd=shop)["changes"]
    written = {each["path"] for each in changes if [author["author"] for author in each["authors"]] == [me]}
    assert written == {"README.md", "src/new.py"}
    assert (hub.admin.agents.list().agents, hub.admin.leases.list().leases) == ([], [])


@pytest.mark.parametrize(
    ("client", "flags", "question"),
    [(Copilot, ["--experimental"], "Do you want to run"), (OpenCode, [], "Permission required")],
    ids=["copilot", "opencode"],
)
def test_a_terminal_is_named_blocked_interrupted_woken_and_killed(hub, machine, client, flags, question):
    _, (session,) = sessions_of(machine, client)

    def see_its_name(terminal):
        """At once, since a toast does not stay."""
        (status,) = eventually(lambda: hub.admin.agents.statuses().statuses, patience=60)
        terminal.wait_for(f"IACP calls this session {status.name}")

    def standing():
        return [(each.id, each.state, each.wake) for each in hub.admin.agents.list().agents]

    terminal = open_terminal(session, *flags, on_prompt=see_its_name)
    session.use("lease", resources=["deploy:production"], ttl=86_400)
    session.model.answer(session.calls("bash", command="touch risky", description="A command"))
    eventually(lambda: standing() == [(session.identity, "blocked", "owner")])
    terminal.wait_for(question)
    terminal.press("Escape")
    eventually(lambda: standing() == [(session.identity, "idle", "owner")])

    # Also before the model has said a word, which each client handles in another way.
    terminal.type("go on")
    session.listen()
    busy = ("esc esc", "esc again", "esc interrupt")
    terminal.wait_for(*busy)
    eventually(lambda: terminal.press("Escape") or not re.search("|".join(busy), terminal.screen()))
    eventually(lambda: standing() == [(session.identity, "idle", "owner")])
    session.model.answer(session.says("Too late"))

    hub.admin.messages.post(text="Is it out yet?", to=[session.identity])
    woken = session.listen()
    assert (WAKE_LINE in woken, "Is it out yet?" in woken) == (True, True)
    assert "Before you finish" in session.try_to_stop()

    waiter = hub.agent("waiter")
    assert waiter.leases.acquire(resources=["deploy:production"], queue=True).status == "queued"
    terminal.kill()
    assert waiter.leases.acquire(resources=["deploy:production"], wait=60).status == "granted"
