"""A node whose URL names two PostgreSQL servers: a real primary and its synchronous standby."""

import shutil
import signal
from contextlib import ExitStack

import psycopg
import pytest

from tests.support.machine import eventually
from tests.support.postgres import Postgres

pytestmark = [pytest.mark.slow, pytest.mark.only_on("sqlite")]


class Server(Postgres):
    def ask(self, *statements):
        with psycopg.connect(self._url(self.port), autocommit=True) as connection:
            answers = [connection.execute(each) for each in statements]
            return answers[-1].fetchone()[0]

    def configure(self, name, value):
        self.ask(f"ALTER SYSTEM SET {name} = '{value}'", "SELECT pg_reload_conf()")
        eventually(lambda: self.ask(f"SHOW {name}") == value)

    def follow(self, primary):
        """It must be stopped."""
        for each in self._folder.iterdir():
            shutil.rmtree(each) if each.is_dir() else each.unlink()
        options = "--write-recovery-conf", "--checkpoint=fast", "--no-sync"
        assert self._run("pg_basebackup", "--dbname", primary._url(primary.port), *options).wait() == 0
        self.start()

    def promote(self):
        assert self.ask("SELECT pg_promote()")


@pytest.fixture
def servers():
    with ExitStack() as stack:
        first, second = (stack.enter_context(Server()) for _ in range(2))
        second.stop()
        second.follow(first)
        first.configure("synchronous_standby_names", "*")
        yield first, second


@pytest.fixture
def url(servers):
    return f"postgresql://iacp@{','.join(f'127.0.0.1:{each.port}' for each in servers)}/postgres"


def is_polled(server):
    """For what other nodes have committed."""
    return server.ask("SELECT count(*) FROM pg_stat_activity WHERE query = 'SELECT name, version FROM workspaces'")


def texts(hub):
    return [message.text for message in hub.admin.messages.history().messages]


@pytest.mark.promise("durable")
def test_a_node_finds_the_new_primary_though_the_old_one_is_back_as_a_standby(machine, servers, url):
    old, new = servers
    hub = machine.serve("--database", url)
    lease = hub.agent("a").leases.acquire(resources=["x:1"]).lease
    hub.admin.messages.post(text="before")

    # So that it looks for a server only when both are there.
    hub.process.send_signal(signal.SIGSTOP)
    old.stop()
    new.promote()
    old.follow(new)
    hub.process.send_signal(signal.SIGCONT)

    hub.admin.messages.post(text="after")
    assert hub.agent("a").leases.renew(id=lease.id).lease.fence == lease.fence
    hub.crash_and_restart()
    assert texts(hub) == ["before", "after"]
    machine.iacp("backup", "from-the-standby.db", "--database", old._url(old.port))


def test_writes_reads_and_polls_all_leave_a_primary_that_is_made_read_only(machine, servers, url):
    old, new = servers
    hub = machine.serve("--database", url)
    hub.admin.messages.post(text="before")
    assert texts(hub) == ["before"]

    old.configure("default_transaction_read_only", "on")
    new.promote()

    hub.admin.messages.post(text="after")
    assert texts(hub) == ["before", "after"]
    eventually(lambda: is_polled(new) and not is_polled(old))
