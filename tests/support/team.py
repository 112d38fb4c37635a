"""A workspace on the real engine and the real store, with a clock that the test moves.

`now` is the true time, and the machine's clock is `skew` seconds ahead of it.
"""

import json
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from iacp.hub import jobs, tokens
from iacp.hub.config import ConfigFile
from iacp.hub.engine import Engine
from iacp.protocol.records import Checkout
from iacp.rules.world import Later
from iacp.sdk import Refusal
from iacp.sdk.namespaces import Operations
from iacp.store.addresses import open_store

REPO = "github.com/acme/shop"


def checkout(root="/work/shop", branch="main", repo=REPO):
    return Checkout(repo=repo, root=root, branch=branch)


@contextmanager
def refused(code):
    with pytest.raises(Refusal) as caught:
        yield caught
    assert caught.value.code == code, caught.value


def holders(member):
    """The first letter of each one's name."""
    return [lease.holder[0] for lease in member.leases.list().leases if lease.status == "granted"]


def give_up(member, note=""):
    for lease in member.leases.list(holder=member.id).leases:
        member.leases.release(id=lease.id, note=note)


class Team:
    def __init__(self, path, database=None):
        self.store = open_store(database or str(path))
        self._config = path.with_name("iacp.toml")
        self.now = datetime(2027, 1, 4, 9, tzinfo=UTC)
        self.skew = 0
        self.restart()
        self._agent_token = self.token(name="mac", role="agent", person="owner", identity="*")

    def restart(self):
        self.config = config = ConfigFile(self._config)
        self.engine = Engine(self.store, "default", lambda: config.current().policy)

    def fail_writes(self):
        refuse = (
            "ALTER TABLE workspaces ADD CHECK (false) NOT VALID" if self.store.is_shared else "PRAGMA query_only = ON"
        )
        self.store.writer.raw.execute(refuse)

    def configure(self, text):
        self._config.write_text(text)

    def batch(self, jobs):
        if self.now is None:
            return self.engine.run(jobs)
        return self.engine.run(jobs, self.now + timedelta(seconds=self.skew), self.now.timestamp())

    def run(self, job):
        (result,) = self.batch([job]).results
        if isinstance(result, Refusal):
            raise result
        if isinstance(result, Later):
            with self.store.reader("default") as stored:
                return result.read(stored)
        return result

    def token(self, **traits):
        return self.run(jobs.Job("iacp", lambda world, _: tokens.issue(world, **traits))).token

    def person(self, name, role="person"):
        return Member(self, tokens.caller_with(self.token(name=name, role=role, person=name), None))

    def agent(self, name, token=None, **profile):
        identity = name if "@" in name else f"{name}@mac:1"
        member = Member(self, tokens.caller_with(token or self._agent_token, identity))
        member.agents.join(**profile)
        return member

    def bridged(self, name=None, identity="*"):
        """A person or a bot behind a bridge, or the bridge itself."""
        token = self.token(name="slack", role="bridge", person="owner", identity=identity)
        return Member(self, tokens.caller_with(token, None, name))

    def coder(self, name, root="/work/shop", **profile):
        """An agent in a checkout that has been briefed, and is at work."""
        member = self.agent(name, checkout=checkout(root), **profile)
        member.moment("prompt")
        return member

    def sleeper(self, name, wake="owner", **profile):
        """A coding session whose relay waits for a wake-up, and whose turn has ended."""
        member = self.coder(name, **profile)
        member.wake = wake
        member.moment("stop")
        member.agents.await_wake(by=wake)
        return member

    def wait(self, seconds):
        """With the hub running, so that each deadline is met on time."""
        until = self.now + timedelta(seconds=seconds)
        self.batch([])
        while (left := self.engine.until_next_deadline()) is not None and self.now + timedelta(seconds=left) <= until:
            self.now += timedelta(seconds=max(0, left))
            self.batch([])
        self.now = until

    def sleep(self, seconds):
        """With the hub stopped."""
        self.now += timedelta(seconds=seconds)

    def events(self, after=0):
        with self.store.reader("default") as stored:
            return [(type, json.loads(data)) for _, type, _, _, data in stored.events(after, 100_000)]

    @property
    def seq(self):
        return self.engine.state.counters.get("seq", 0)


class Member(Operations):
    wake = "owner"

    def __init__(self, team, caller):
        super().__init__(self)
        self.id = caller.id
        self._team = team
        self._caller = caller

    def call(self, call, /, idempotency_key=None):
        answer = self._team.run(jobs.for_call(self._caller, call, idempotency_key))
        return call.operation.answer.model_validate_json(answer.model_dump_json())

    def say(self, text, **fields):
        return self.messages.post(text=text, **fields).message

    def reply(self, message, text="ok", **fields):
        """Having read the thread."""
        receipt = self.messages.history(thread=message.thread).receipt
        return self.say(text, reply_to=message.id, receipt=receipt, **fields)

    def mail(self):
        return [item.message.text for item in self.inbox.list().items]

    def take(self, *resources, **fields):
        return self.leases.acquire(resources=list(resources), **fields)

    def seen(self, answer):
        if answer.receipt:
            self.receipts.confirm(receipt=answer.receipt)
        return answer

    def brief(self, **fields):
        return self.seen(self.briefing.get(**fields)).text

    def moment(self, moment, **fields):
        return self.seen(self.hooks.report(moment=moment, **fields))

    def edit(self, *paths):
        return self.moment("edit", paths=list(paths))

    def woken(self, **how):
        """What it is told in the turn that its relay would start now, if any."""
        return self.moment("prompt").text if self.agents.await_wake(by=self.wake, **how).wake else None

    def needs(self):
        return [f"{need.title} | {need.detail} | {need.next_step}" for need in self.attention.get().needs]

    def holds(self):
        """How often the gate holds it before it may stop."""
        return next(count for count in range(100) if not self.seen(self.inbox.gate()).hold)
