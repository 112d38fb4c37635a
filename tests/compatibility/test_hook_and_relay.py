"""The hook, the relay and the pre-commit hook that a release set up, with today's hub."""

import json
import marshal
import socket
from pathlib import Path

import pytest

from tests.compatibility.sessions import CLAUDE, CLIENTS, CODEX, Session, as_agents_of, have_every_client
from tests.support.machine import Machine, eventually


@pytest.fixture(scope="module")
def set_up(release):
    """A machine on which the release has set up every client, in `shop`."""
    with Machine(release.iacp) as machine:
        have_every_client(machine)
        machine.iacp("setup", "--yes", "--git", cwd=machine.repository())
        yield machine


@pytest.fixture
def shop(set_up):
    return set_up.root / "shop"


@pytest.fixture
def join(set_up, shop, workspace):
    sessions = []

    def join(client=CLAUDE, **env):
        sessions.append(Session(set_up, shop, client, as_agents_of(workspace) | env).join(workspace))
        return sessions[-1]

    yield join
    # It would follow its parent, which is pytest, into the next test's sessions.
    for relay in filter(None, (session.relay for session in sessions)):
        relay.process.kill()


def state_of(workspace, session):
    return {agent.id: agent.state for agent in workspace.admin.agents.list().agents}.get(session.identity)


def test_the_hook_that_is_tested_here_is_the_releases(release, set_up):
    _, modules = marshal.loads((set_up.data / "hook.marshal").read_bytes())
    assert {Path(code.co_filename).is_relative_to(release.package) for *_, code in modules} == {True}
    assert str(release.package.parent) in (set_up.data / "iacp-entry.py").read_text()
    assert [str(release.python) in (set_up.home / each.hooks).read_text() for each in CLIENTS] == [True] * 3


def test_a_releases_hook_and_commands_find_todays_local_hub_and_its_tokens(release, machine, hub):
    machine.command = release.iacp
    session = Session(machine, machine.enabled_repository()).join(hub)
    machine.iacp("post", "from dana", "--to", session.identity)
    assert "from dana" in session.prompt()


@pytest.mark.parametrize("client", CLIENTS, ids=lambda client: client.name)
def test_the_hook_carries_a_session_from_start_to_end(workspace, join, client):
    session, other, dana = join(client), join(client), workspace.admin
    assert session.identity.startswith(f"{client.name}@")
    dana.messages.post(text="prices are in cents", to=[session.identity], intent="inform")
    assert "prices are in cents" in session.prompt()
    assert "prices are in cents" not in session.prompt()

    assert session.edit("src/cart.py") == ""
    assert session.identity in other.edit("src/cart.py")
    assert session.identity in other.shell("echo 2 > src/cart.py")

    request = dana.messages.post(text="how far?", to=[session.identity]).message
    assert "how far?" in session.after_tool()
    assert "how far?" in session.stop()
    dana.messages.delete(id=request.id)
    assert (session.stop(), state_of(workspace, session)) == ("", "idle")
    assert "src/cart.py" in other.after_tool()

    session.fire("SessionEnd")
    assert state_of(workspace, session) is None


def test_the_hook_reports_a_wait_a_compaction_an_interruption_and_a_successor(workspace, join):
    session = join()
    session.fire("PermissionRequest", tool_name="Bash")
    assert state_of(workspace, session) == "blocked"
    assert session.identity in str(session.fire("SessionStart", source="compact"))
    session.fire("StopFailure")
    assert state_of(workspace, session) == "idle"

    workspace.admin.messages.post(text="for whoever has this terminal", to=[session.identity])
    session.id = "after-clear"
    assert "for whoever has this terminal" in str(session.fire("SessionStart", source="clear"))


def test_the_hook_guards_uncommitted_changes_and_another_worktree(set_up, shop, join):
    session, other = join(), join()
    session.edit("src/cart.py")
    (shop / "src/cart.py").write_text("price = 2\n")
    session.stop()
    assert session.identity in other.shell("git stash")

    tree = shop.with_name("tree")
    set_up.run("git", "worktree", "add", "-q", tree, cwd=shop)
    assert other.edit(tree / "src/tax.py") == ""
    assert other.identity in session.edit(tree / "src/tax.py")


def test_the_pre_commit_hook_refuses_anothers_file(set_up, workspace, shop, join):
    holder = join()
    holder.edit("src/cart.py")
    (shop / "src/cart.py").write_text("price = 3\n")
    as_dana = {"IACP_URL": workspace.url, "IACP_TOKEN": workspace.token}
    refused = set_up.run("git", "commit", "-qam", "Change", cwd=shop, env=as_dana, check=False)
    assert (refused.returncode, holder.identity in refused.stderr) == (1, True)


def test_the_hub_has_every_tool_that_the_relay_lists_and_takes_its_arguments(workspace, join):
    session = join()
    relay = session.start_relay()
    listed = relay.ask("tools/list")["result"]["tools"]
    defaults = {
        tool["name"]: {name: each.get("default") for name, each in tool["inputSchema"]["properties"].items()}
        for tool in listed
    }
    used = set()

    def use(tool, **arguments):
        """As a model that spells out every argument."""
        used.add(tool)
        return relay.use(tool, **defaults[tool] | arguments)

    assert use("status", detail="pricing")["you"] == session.identity
    assert session.identity in use("briefing", whole=True)["text"]
    lease = use("lease", resources=["src/tax.py"])["lease"]
    assert lease["resources"] == ["file:github.com/acme/shop/src/tax.py"]
    assert use("release", id=lease["id"])["lease"]["status"] == "released"
    task = use("task", action="create", title="Round prices")["tasks"][0]
    assert use("task", action="claim", id=task["id"])["tasks"][0]["claimant"] == session.identity
    assert use("task", action="finish", id=task["id"])["tasks"][0]["status"] == "done"
    assert use("note", key="rounding", value="half up")["notes"][0]["value"] == "half up"
    question = use("post", text="Ship it?", to=["dana"], intent="request", options=["yes"])
    workspace.admin.messages.post(reply_to=question["id"], choice="yes")
    assert [each["choice"] for each in use("inbox")["messages"]] == ["yes"]
    assert use("ask", id=question["id"])["answer"]["choice"] == "yes"
    assert [each["text"] for each in use("history", thread=question["id"])["messages"]] == ["Ship it?", "yes"]
    assert used == defaults.keys()


@pytest.mark.parametrize("client", [CLAUDE, CODEX], ids=lambda client: client.name)
def test_tool_events_go_through_the_relays_unlisted_tool(workspace, join, client):
    other, session = join(), join(client)
    assert "hook" not in session.start_relay().tools()
    other.edit("src/cart.py")
    assert other.identity in session.edit("src/cart.py")
    assert other.identity in session.shell("rm src/cart.py")
    workspace.admin.messages.post(text="how far?", to=[session.identity])
    assert "how far?" in session.after_tool()


def test_the_relay_wakes_an_idle_session(workspace, machine, join):
    with socket.create_server(str(machine.root / "inbox"), family=socket.AF_UNIX) as inbox:
        inbox.settimeout(30)
        session = join(CLAUDE_CODE_MESSAGING_SOCKET=inbox.getsockname(), CLAUDE_CODE_SESSION_ATTENDED="1")
        session.start_relay()
        session.stop()
        agents = workspace.admin.agents
        eventually(lambda: (session.identity, "owner") in [(each.id, each.wake) for each in agents.list().agents])
        workspace.admin.messages.post(text="are you there?", to=[session.identity])
        with inbox.accept()[0] as connection:
            frames = [json.loads(line) for line in connection.makefile()]
    assert [frame["type"] for frame in frames] == ["auth", "user"]
    assert "are you there?" in session.prompt()
