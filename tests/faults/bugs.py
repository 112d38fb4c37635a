"""Bugs to plant in a node's process before it serves, one for each promise. They show that the checker can fail."""

import os
import sqlite3
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from iacp.hub import handlers, jobs
from iacp.hub.hub import Hub
from iacp.local import home
from iacp.protocol.commands import Confirm
from iacp.rules import settlement
from iacp.rules.entries import LeaseEntry
from iacp.rules.leases import conflicts, lifecycle
from iacp.rules.mail import kinds, receipts


def lose_the_newest_commits_in_a_crash():
    """As a hub that never syncs would in a power cut: the end of SQLite's write-ahead log is gone."""
    connect = sqlite3.connect

    def without_checkpoints(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA wal_autocheckpoint = 0")
        return connection

    sqlite3.connect = without_checkpoints
    if (log := Path(home.path("iacp.db-wal"))).exists():
        os.truncate(log, log.stat().st_size * 3 // 4)


def resume_streams_one_event_early():
    follow = Hub.follow
    Hub.follow = lambda hub, caller, after: follow(hub, caller, after and after - 1)


def forget_idempotency_keys():
    jobs.KEYS_LAST = -1


def let_readers_in_beside_a_writer():
    exclude = conflicts.exclude
    conflicts.exclude = lambda one, other: one.mode == other.mode and exclude(one, other)


def give_grace_for_ever():
    lifecycle.OVERDUE = timedelta(0)
    settlement._WHEN_DUE[LeaseEntry] = lambda world, lease: lifecycle.fall_due(world, lease.but(had_grace=False))


def consume_mail_by_listing_it():
    handler = handlers.HANDLERS["inbox.list"]

    def list_and_confirm(world, caller, command):
        inbox = handler.rule(world, caller, command)
        if inbox.receipt:
            receipts.confirm(world, caller, Confirm(receipt=inbox.receipt))
        return inbox

    handlers.HANDLERS["inbox.list"] = replace(handler, rule=list_and_confirm)


def wake_nobody_at_their_turn():
    for notice in ("lease_granted", "lease_dropped"):
        kinds.EFFECTS[notice] = kinds.EFFECTS[notice]._replace(wakes=False)


BUGS = {
    "durable": lose_the_newest_commits_in_a_crash,
    "ordered": resume_streams_one_event_early,
    "once": forget_idempotency_keys,
    "exclusive": let_readers_in_beside_a_writer,
    "bounded": give_grace_for_ever,
    "kept": consume_mail_by_listing_it,
    "live": wake_nobody_at_their_turn,
}
