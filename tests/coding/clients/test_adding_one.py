"""A client is one folder and its name in the registry."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.machine import PROJECT, eventually


def test_a_made_up_client_is_set_up_guarded_identified_woken_and_diagnosed(hub, machine):
    package = shutil.copytree(PROJECT / "src/iacp", machine.root / "src/iacp", ignore=shutil.ignore_patterns("built"))
    shutil.copytree(Path(__file__).with_name("made_up"), package / "coding/clients/made_up")
    registry = package / "coding/clients/__init__.py"
    registry.write_text(registry.read_text().replace("NAMES = (", 'NAMES = ("made-up", '))
    shop, rc = machine.repository(), machine.home / ".quill/quillrc"
    rc.parent.mkdir()

    def iacp(*arguments, **env):
        env["PYTHONPATH"] = str(package.parent)
        return machine.run(sys.executable, "-m", "iacp", *arguments, cwd=shop, env=env, check=False).stdout

    assert "Quill: sharpen it." in iacp("setup", "--yes")
    ours = json.loads(rc.read_text())["extensions"]["iacp"]

    def fire(chat, on, **fields):
        payload = {"chat": chat, "roots": [str(shop)], "on": on, **fields}
        return json.loads(machine.run(*ours["on"], input=json.dumps(payload)).stdout)

    assert "You are quill@" in fire("one", "asked")["say"]
    (agent,) = hub.admin.agents.list().agents
    assert fire("one", "saving", files=["a.py"])["go"]
    denial = fire("two", "saving", files=["a.py"])
    assert (denial["go"], agent.id in denial["say"]) == (False, True)
    assert json.loads(iacp("post", "hello", "--json", QUILL_CHAT="one"))["message"]["sender"] == agent.id
    assert "Quill: Its ink is dry.\n      Dip it." in iacp("doctor")

    relay = machine.start(*ours["tools"], cwd=shop, stdin=subprocess.PIPE)
    greeting = {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "made-up-editor"}}}
    print(json.dumps(greeting), file=relay.stdin, flush=True)
    fire("one", "rested")
    hub.admin.messages.post(text="please", to=[agent.id])
    eventually((machine.home / "woken-one").exists)

    iacp("setup", "--remove")
    assert json.loads(rc.read_text()) == {}
