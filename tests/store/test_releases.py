"""Databases that releases wrote. Never change or replace one; `python -m tests.store.test_releases` adds the next."""

import json
import shutil
import subprocess
from itertools import islice
from pathlib import Path

import psycopg
import pytest

from iacp.sdk import Client
from iacp.store import sqlite
from iacp.store.addresses import open_store
from iacp.store.transfer import copy
from tests.support.machine import Machine
from tests.support.postgres import Postgres
from tests.support.team import refused
from tests.support.webhooks import Sender, alert, notification, workflow_run

RELEASES = Path(__file__).with_name("releases")
SHOP = {"repo": "github.com/acme/shop", "root": "/shop", "branch": "main"}
NAMES = sorted(file.stem for file in RELEASES.glob("*.json"))


def serve(machine, backend, release):
    machine.data.mkdir()
    if backend == "postgres":
        with psycopg.connect(machine.env["IACP_DATABASE"]) as connection:
            connection.execute((RELEASES / f"{release}.sql").read_text())
    else:
        shutil.copyfile(RELEASES / f"{release}.db", machine.data / "iacp.db")
    return machine.serve().url, json.loads((RELEASES / f"{release}.json").read_text())


@pytest.mark.parametrize("release", NAMES)
def test_a_releases_database_opens_whole(machine, backend, release):
    url, kept = serve(machine, backend, release)
    admin, agent = Client(url, kept["admin"]), Client(url, kept["agent"], "helper@mac:1")

    messages = admin.messages.history().messages
    assert [(each.sender, each.text, each.choice, each.via) for each in messages] == [
        ("dana", "Check किताब and a.py", None, None),
        ("helper@mac:1", "Ship it?", None, None),
        ("dana", "yes", "yes", None),
        ("slack.bo", "Edited", None, "slack"),
    ]
    assert admin.messages.search(query="किताब a.py").messages == messages[:1]
    assert admin.messages.history(id=5).messages[0].deleted
    assert messages[0] in [item.message for item in agent.inbox.list().items]
    assert agent.messages.ask(id=2).answer.choice == "yes"
    assert (agent.agents.join().agent.role, agent.agents.join().agent.checkout.branch) == ("reviewer", "main")
    assert [(each.title, each.waits_for) for each in admin.tasks.list().tasks] == [("First", []), ("Second", [1])]
    assert [(each.key, each.value) for each in admin.notes.list().notes] == [("api", "down")]
    assert agent.leases.acquire(resources=["db:new"]).lease.fence > kept["fence"]
    events = admin.events(0)
    assert [next(events).seq for _ in range(kept["seq"])] == list(range(1, kept["seq"] + 1))
    events.close()


@pytest.mark.parametrize("release", NAMES[1:])
def test_what_a_person_had_directed_still_holds(machine, backend, release):
    url, kept = serve(machine, backend, release)
    admin, agent = Client(url, kept["led"]["admin"]), Client(url, kept["led"]["agent"], "coder@mac:1")

    assert [(each.repo, each.reason) for each in admin.agents.statuses().pauses] == [(SHOP["repo"], "release day")]
    task = admin.tasks.claim(id=1).task
    assert (task.body, task.dispatch, task.in_person) == ("All", True, True)
    assert ("Use euros", True) in [(each.message.text, each.message.in_person) for each in agent.inbox.list().items]
    assert not agent.hooks.report(moment="edit", paths=["/shop/a.py"]).proceed
    admin.agents.resume(repo=SHOP["repo"])
    assert agent.hooks.report(moment="edit", paths=["/shop/a.py"]).proceed


@pytest.mark.parametrize("release", NAMES[1:])
def test_what_was_known_of_checkouts_is_still_known(machine, backend, release):
    url, kept = serve(machine, backend, release)
    admin = Client(url, kept["led"]["admin"])
    # Both are forgotten after three days, but their events stay.
    events = {each.type: each.data for each in islice(admin.events(0), kept["led"]["seq"])}
    assert events["file.changed"]["authors"] == [{"agent": "coder@mac:1", "may_be": [], "lines": [[1, 2]]}]
    assert events["conflict.opened"]["path"] == "a.py"
    assert "iacp recover 0a0b0c" in str(Client(url, kept["led"]["agent"], "coder@mac:1").inbox.list())


@pytest.mark.parametrize("release", NAMES[1:])
def test_what_webhooks_had_reported_is_still_known(machine, backend, release):
    url, kept = serve(machine, backend, release)
    sender = Sender(url, kept["led"]["webhook"])
    # Both notes expire, but their events stay.
    events = islice(Client(url, kept["led"]["admin"]).events(0), kept["led"]["seq"])
    assert [each.data["key"] for each in events if each.type == "note.set"] == ["alert/down", f"red/{SHOP['repo']}"]
    assert sender.github(*workflow_run("success", number=2)).is_success
    assert sender.alertmanager(notification(alert("Down", status="resolved"))).is_success
    assert Client(url, kept["led"]["admin"]).notes.list().notes == []
    with refused("forbidden"):
        Client(url, sender.secret).notes.list()


def _lead(hub):
    team = hub.new_workspace()
    agent = team.agent("coder")
    agent.agents.join(checkout=SHOP)
    agent.messages.ask(text="Which currency?")
    team.admin.messages.post(text="Use euros", channel=SHOP["repo"], everyone=True)
    team.admin.agents.pause(repo=SHOP["repo"], reason="release day")
    team.admin.tasks.create(title="Prices", body="All", dispatch=True, channel=SHOP["repo"])
    files = [{"path": "a.py", "authors": [{"agent": "coder@mac:1", "lines": [[1, 2]]}]}]
    agent.changes.report(
        checkout=SHOP, files=files, losses=[{"id": "0a0b0c", "victims": ["coder@mac:1"], "paths": ["b.py"]}]
    )
    agent.conflicts.report(checkout=SHOP, work={"a.py": {"spans": [[0, 2, 7]]}})
    facts = {"id": "0" * 8, "kind": "merge", "how": "content", "path": "a.py", "sides": [{"place": "mac:/shop"}, {}]}
    conflicts = [{**facts, "parts": [{"spots": [{"path": "a.py"}] * 2}]}]
    agent.conflicts.report(checkout=SHOP, compared=["mac:/shop", None], conflicts=conflicts)
    sender = Sender.of(team)
    sender.alertmanager(notification(alert("Down")))
    sender.github(*workflow_run("failure"))
    secrets = {"admin": team.token, "agent": team.agent_token, "webhook": sender.secret}
    return {**secrets, "seq": team.admin.agents.list().seq}


def _fill(hub):
    team = hub.new_workspace()
    admin, agent = team.admin, team.agent("helper")
    agent.agents.join(role="reviewer", checkout=SHOP)
    admin.messages.post(text="Check किताब and a.py", to=["reviewer"])
    admin.messages.post(
        reply_to=agent.messages.ask(text="Ship it?", options=["yes"], channel="general").question.id, choice="yes"
    )
    bo = Client(hub.url, team.secret("slack", "bridge")).acting_as("slack.bo")
    bo.messages.edit(id=bo.messages.post(text="Typo", intent="inform", external_id="1").message.id, text="Edited")
    admin.messages.delete(id=admin.messages.post(text="Secret").message.id)
    admin.tasks.create(title="Second", after=[admin.tasks.create(title="First", key="first").task.id])
    admin.notes.set(key="api", value="down")
    agent.hooks.report(moment="edit", paths=["/shop/a.py"])
    fence = agent.leases.acquire(resources=["deploy:production"]).lease.fence
    team.agent("waiter").leases.acquire(resources=["deploy:production"], queue=True)
    return {"admin": team.token, "agent": team.agent_token, "fence": fence, "seq": admin.agents.list().seq}


if __name__ == "__main__":
    stem = RELEASES / f"schema-{len(NAMES) + 1}"
    with Machine() as machine, Postgres() as server:
        machine.data.mkdir()
        (machine.data / "machine.json").write_text('{"host": "mac"}')
        hub = machine.serve()
        stem.with_suffix(".json").write_text(json.dumps({**_fill(hub), "led": _lead(hub)}, indent=2) + "\n")
        machine.iacp("stop")
        shutil.copyfile(machine.data / "iacp.db", stem.with_suffix(".db"))
        url = server.new_database()
        copy(sqlite.SqliteStore(machine.data / "iacp.db"), open_store(url))
        dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", "--schema", "hub_0", url], text=True)
        # Without its schema's name, so that it loads into any.
        lines = (
            line
            for line in dump.splitlines()
            if line and not line.startswith(("--", "\\", "SET", "SELECT", "CREATE SCHEMA"))
        )
        stem.with_suffix(".sql").write_text("\n".join(lines).replace("hub_0.", "") + "\n")
