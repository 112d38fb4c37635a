"""Programs and scripts that were written against a release: on that release with today's hub, and all on today's."""

import sys
from pathlib import Path

from tests.compatibility.command_line import CommandLine

SDK_PROGRAM = Path(__file__).with_name("programs") / "sdk_program.py"


def test_a_releases_sdk_works_with_todays_hub(release, machine, workspace):
    run_sdk_program(release.python, machine, workspace)


def test_a_program_on_the_sdk_works_with_todays(machine, workspace):
    run_sdk_program(sys.executable, machine, workspace)


def test_a_releases_commands_work_with_todays_hub(release, machine, workspace):
    run_script(release.python, machine, workspace)


def test_a_script_of_commands_works_with_todays(machine, workspace):
    run_script(sys.executable, machine, workspace)


def run_sdk_program(python, machine, workspace):
    done = machine.run(python, SDK_PROGRAM, env={"IACP_URL": workspace.url, "IACP_TOKEN": workspace.token})
    assert done.stdout == "done\n"


def run_script(python, machine, workspace):
    """It relies on what a script can: exit codes, `--json`, and what is printed alone. Never adapt it to a change."""
    shop = machine.repository()
    iacp = CommandLine(machine, python, shop, {"IACP_URL": workspace.url, "IACP_TOKEN": workspace.token})
    secret = iacp("token", "create", "ci", "--role", "agent", "--identity", "*@mac", "--ttl", "1h").stdout.strip()
    workspace.agent_token = secret
    agent = workspace.agent("builder")

    question = agent.messages.ask(text="Ship it?", options=["yes"]).question
    assert [each["message"]["id"] for each in iacp.json("inbox")["items"]] == [question.id]
    assert iacp.json("post", "--reply-to", question.id, "--choice", "yes")["message"]["choice"] == "yes"
    posted = iacp.json("post", "Helo", "--to", "builder", "--intent", "inform")["message"]
    iacp("edit", posted["id"], "Hello")
    assert iacp.json("tail", "-c", "github.com/acme/shop", "-n", 1)["text"] == "Hello"
    assert [each["id"] for each in iacp.json("search", "hello")["messages"]] == [posted["id"]]
    iacp("delete", posted["id"])
    iacp("channel", "--no-follow-ups")

    lease = iacp.json("lease", "acquire", "src", "--reason", "refactor", "--ttl", "5m")["lease"]
    assert (lease["resources"], lease["ttl"]) == (["file:github.com/acme/shop/src"], 300)
    iacp("lease", "renew", lease["id"])
    iacp("lease", "check", "src/cart.py", lease["fence"])
    iacp("lease", "release", lease["id"], "--note", "done")
    assert iacp("lease", "check", "src/cart.py", lease["fence"], check=False).code == 1
    theirs = agent.leases.acquire(resources=["deploy:production"]).lease
    assert [each["holder"] for each in iacp.json("lease", "list")["leases"]] == ["builder@mac:1"]
    assert iacp("lease", "acquire", "deploy:production", check=False).code == 1
    guarded = ["run", "--lease", "deploy:production", "--wait", "0", "--", "sh", "-c", "echo $IACP_FENCE > ran; exit 9"]
    assert iacp(*guarded, check=False).code == 75
    iacp("lease", "revoke", theirs.id, "--reason", "urgent")
    assert iacp(*guarded, check=False).code == 9
    assert int((shop / "ran").read_text()) > theirs.fence
    assert iacp.json("policy", "explain", "builder@mac:1", "src")["token"] == "ci"

    task = iacp.json("task", "create", "Build", "--key", "build")["task"]
    claim = iacp.json("task", "claim", task["id"])["lease"]
    iacp("task", "finish", task["id"], "--result", "built", "--lease", claim["id"])
    assert [(each["status"], each["result"]) for each in iacp.json("task", "list")["tasks"]] == [("done", "built")]
    iacp("note", "set", "api", "down", "--ttl", "1h")
    assert [each["value"] for each in iacp.json("note", "list")["notes"]] == ["down"]
    iacp("note", "clear", "api")
    status = iacp.json("status")
    assert [len(status[each]) for each in ("inbox", "agents", "leases", "tasks", "notes")] == [0, 1, 0, 0, 0]
    assert "builder@mac:1" in iacp("status").stdout

    assert workspace.http.post("/sign-in", json={"code": iacp("code").stdout.strip()}).is_success
    iacp("login", workspace.url, workspace.admin.tokens.invite(name="lee").secret)
    (token,) = [each for each in iacp.json("token", "list")["tokens"] if each["name"] == "ci"]
    iacp("token", "revoke", token["id"])
    assert workspace.post("notes.list", agent="builder").status_code == 401
