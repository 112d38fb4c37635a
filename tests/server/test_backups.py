import threading
from contextlib import closing

import pytest

from iacp.sdk import Client
from tests.support.machine import Machine, eventually
from tests.support.team import refused


@pytest.mark.slow
@pytest.mark.promise("exclusive")
@pytest.mark.parametrize("into", ["sqlite", "postgres"])
def test_a_backup_taken_under_load_is_restored_into_either_database(machine, hub, postgres, into):
    agent, file, is_over = hub.agent("a"), machine.root / "backup.db", threading.Event()
    request = hub.admin.messages.post(text="किताब a.py", to=[agent.agents.join().agent.id]).message
    held = agent.leases.acquire(resources=["deploy:production"]).lease
    agent.tasks.claim(id=agent.tasks.create(title="Report").task.id)
    posted = []

    def write():
        while not is_over.is_set():
            posted.append(hub.admin.messages.post(text="load", channel="load").message.id)

    (writer := threading.Thread(target=write)).start()
    before = len(eventually(lambda: list(posted)))
    machine.iacp("backup", file)
    is_over.set()
    writer.join()
    later = agent.leases.acquire(resources=["db:orders"]).lease
    cursor = agent.agents.list().seq

    with Machine(database=postgres.new_database() if into == "postgres" else None) as second:
        second.iacp("restore", file)
        url = second.serve().url
        admin, agent = Client(url, hub.token), Client(url, hub.agent_token, agent.agent)
        assert admin.messages.search(query="किताब a.py").messages == [request]
        kept = [each.id for each in admin.messages.history(channel="load", limit=1000).messages]
        assert len(kept) >= min(before, 1000)
        assert kept == list(range(kept[0], kept[-1] + 1))
        assert request in [item.message for item in agent.inbox.list().items]
        assert (admin.leases.list().leases, admin.tasks.list().tasks[0].status) == ([], "ready")
        with refused("lease_lost"):
            agent.leases.renew(id=held.id)
        anew = agent.leases.acquire(resources=["db:orders"]).lease
        assert (anew.fence > later.fence, anew.id > later.id) == (True, True)
        for old in (0, cursor):
            with refused("cursor_expired"), closing(admin.events(old)) as events:
                next(events)


def test_neither_command_destroys_anything(machine, hub, backend):
    hub.admin.messages.post(text="before")
    machine.iacp("backup", "first.db")
    hub.admin.messages.post(text="after")
    (machine.home / "junk.db").write_text("not a database " * 100)

    def fails(*arguments):
        return machine.iacp(*arguments, check=False).stderr

    assert "exists already" in fails("backup", "first.db")
    assert "iacp stop" in fails("restore", "first.db")
    machine.iacp("stop")
    assert "not a database" in fails("restore", "junk.db")
    if backend == "postgres":
        assert "holds a hub already" in fails("restore", "first.db")
        aside = []
    else:
        aside = ["--database", machine.iacp("restore", "first.db").stdout.rpartition("is now ")[2].rstrip(".\n")]
    assert [each.text for each in machine.serve(*aside).admin.messages.history().messages] == ["before", "after"]
