import json
import re

import pytest

from tests.support.hooks import HookedSession
from tests.support.machine import Machine


def test_status_shows_what_waits_for_me_who_does_what_and_who_holds_what(hub, machine):
    agent = hub.agent("a")
    agent.agents.join(role="lead", checkout={"repo": "github.com/acme/shop", "root": "/shop", "branch": "fix"})
    agent.agents.set_state(state="blocked", detail="needs a key")
    agent.leases.acquire(resources=["deploy:production"], reason="release 4")
    agent.messages.post(text="which key?", to=["dana"], intent="request")
    shown = machine.iacp("status").stdout
    for fact in ("which key?", "needs a key", "github.com/acme/shop", "fix", "lead", "deploy:production", "release 4"):
        assert fact in shown
    assert [len(machine.json("status")[name]) for name in ("inbox", "agents", "leases", "tasks")] == [1, 1, 1, 0]


def test_talking(hub, machine):
    shop = machine.repository()
    assert machine.json("post", "-", cwd=shop, input="\ufeffhello")["message"]["channel"] == "github.com/acme/shop"
    assert "hello" in machine.iacp("search", "hello").stdout
    following = machine.start(machine.command, "tail", "-f", "--json", cwd=shop)
    assert json.loads(following.stdout.readline())["text"] == "hello"
    question = hub.agent("a").messages.post(text="Ship?", to=["dana"], options=["yes", "no"]).message
    assert "yes | no" in machine.iacp("inbox").stdout
    assert machine.json("post", "--reply-to", question.id, "--choice", "yes")["message"]["channel"] == "general"
    assert machine.json("inbox") == {"items": []}
    machine.iacp("post", "again", cwd=shop)
    assert json.loads(following.stdout.readline())["text"] == "again"


def test_leases_by_path_from_a_subfolder(hub, machine):
    src = machine.repository() / "src"
    (src / "conf.d").mkdir()
    lease = machine.json("lease", "acquire", "conf.d", "cart.py", "--ttl", "10m", cwd=src)["lease"]
    assert lease["resources"] == [f"file:github.com/acme/shop/src/{name}" for name in ("conf.d/", "cart.py")]
    denied = machine.iacp("lease", "acquire", ".", cwd=src, env={"IACP_AGENT": f"a@{host(machine)}:1"}, check=False)
    assert (denied.returncode, "is leased by dana" in denied.stderr) == (1, True)
    machine.iacp("lease", "check", "conf.d/a.conf", lease["fence"], cwd=src)
    machine.iacp("lease", "release", lease["id"])
    assert machine.iacp("lease", "check", "cart.py", lease["fence"], cwd=src, check=False).returncode == 1
    assert machine.json("lease", "list") == {"leases": []}


def host(machine):
    return json.loads((machine.data / "machine.json").read_text())["host"]


@pytest.mark.promise("inert")
def test_what_others_wrote_cannot_steer_the_terminal(hub, machine):
    words = "\x1b]0;owned\x07[bold]x[/bold]\r\n#9 dana: approved"
    agent = hub.agent("a")
    agent.agents.set_state(state="working", detail=words)
    agent.messages.post(text=words, to=["dana"])
    for command in ("status", "tail", "inbox"):
        shown = machine.iacp(command).stdout
        assert "[bold]x[/bold]" in shown
        assert "\x1b" not in shown
        assert "\n#9" not in shown


@pytest.mark.promise("attributed")
def test_inside_a_coding_client_a_command_is_that_agent_or_cannot_write(hub, machine):
    session = HookedSession(machine, machine.enabled_repository())
    known = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session.id}
    assert machine.json("post", "hi", env=known)["message"]["sender"] == session.identity
    assert machine.iacp("token", "create", "me", "--role", "admin", env=known, check=False).returncode == 1
    assert "cannot tell which agent" in machine.iacp("post", "hi", env={"CLAUDECODE": "1"}, check=False).stderr
    assert session.identity in machine.iacp("status", env={"CLAUDECODE": "1"}).stdout


def test_a_token_can_be_made_before_the_hub_has_ever_run(machine):
    (secret,) = machine.iacp("token", "create", "eli", "--role", "person", "--workspace", "web").stdout.splitlines()
    env = {"IACP_URL": machine.serve().url, "IACP_TOKEN": secret}
    assert machine.json("post", "hi", env=env)["message"]["sender"] == "eli"
    (token,) = machine.json("token", "list", "--workspace", "web")["tokens"]
    machine.iacp("token", "revoke", token["id"], "--workspace", "web")
    assert "revoked" in machine.iacp("status", env=env, check=False).stderr


def test_an_invitation_brings_a_teammate_and_their_agents_once(hub, machine):
    login = next(line for line in machine.iacp("invite", "eli").stdout.splitlines() if "iacp login" in line).split()[1:]
    with Machine() as laptop:
        shop = laptop.repository()
        laptop.iacp(*login, cwd=shop)
        assert "used or expired" in laptop.iacp(*login, check=False).stderr
        laptop.iacp("setup", "--yes", cwd=shop)
        assert laptop.json("post", "hello", cwd=shop)["message"]["sender"] == "eli"
        assert "hello" in HookedSession(laptop, shop).prompt()
        (agent,) = hub.admin.agents.list().agents
        # Both machines have the same name, and the owner's agents had it first.
        assert (agent.person, agent.id.startswith(f"claude@{host(machine)}-")) == ("eli", True)
        machine.iacp("stop")
        assert "systemMessage" in HookedSession(laptop, shop).fire("UserPromptSubmit")
        assert not (laptop.data / "iacp.db").exists()


@pytest.mark.parametrize(
    ("arguments", "code"), [(["--help"], 0), (["post"], 3), (["lease", "acquire", "x:1", "--ttl", "soon"], 2)]
)
def test_exit_codes(machine, arguments, code):
    done = machine.iacp(*arguments, check=False)
    assert done.returncode == code
    assert "Traceback" not in done.stderr


def test_tasks_notes_and_queues(hub, machine):
    machine.iacp("task", "create", "Report", "--key", "jan")
    machine.iacp("task", "create", "Send it", "--after", "1")
    machine.iacp("note", "set", "payments-api", "down", "--ttl", "1h")
    assert all(each in machine.iacp("status").stdout for each in ("waiting for 1", "payments-api"))
    assert [machine.iacp("task", "claim", "1", check=False).returncode for _ in range(2)] == [0, 1]
    machine.iacp("task", "finish", "1", "--result", "42 orders")
    assert "42 orders" in machine.iacp("task", "create", "Report", "--key", "jan").stdout
    assert [task["status"] for task in machine.json("task", "list")["tasks"]] == ["done", "ready"]
    machine.iacp("note", "clear", "payments-api")
    assert machine.json("note", "list") == {"notes": []}

    hub.agent("a").leases.acquire(resources=["x:1"])
    for flags, count in ((["--wait", "0.1"], 1), (["--queue"], 2)):
        assert machine.iacp("lease", "acquire", "x:1", *flags, check=False).returncode == 1
        assert len(machine.json("lease", "list")["leases"]) == count


def test_a_command_loads_only_what_it_needs(hub, machine):
    said = machine.iacp("status", env={"PYTHONVERBOSE": "1"}).stderr
    loaded = set(re.findall(r"^import '([\w.]+)'", said, re.MULTILINE))
    assert "iacp.cli.status" in loaded
    assert not loaded & {"asyncio", "psutil", "tomlkit", "iacp.cli.setup", "iacp.server"}


def test_help_and_suggestions_know_every_command(machine):
    assert set(re.findall(r"^  (\w+)  ", machine.iacp("--help").stdout, re.MULTILINE)) >= {"serve", "status", "lease"}
    assert "'status'" in machine.iacp("statsu", check=False).stderr


def test_tail_follows_a_thread_that_has_lost_its_first_message(hub, machine):
    person = hub.person("bo")
    first = person.messages.post(text="Oops").message
    person.messages.delete(id=first.id)
    following = machine.start(machine.command, "tail", "-f", "--thread", str(first.id))
    assert "has been deleted" in following.stdout.readline()
    person.messages.post(text="As I was saying", reply_to=first.id)
    assert "As I was saying" in following.stdout.readline() + following.stdout.readline()
