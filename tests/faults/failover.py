"""Clients that hold leases behind the HAProxy of `deploy/haproxy.cfg`, while a node is killed."""

import os
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from unittest import mock

import psutil

from iacp.protocol.records import Lease
from iacp.sdk import Client
from tests.support.machine import OUTER_ENVIRONMENT, PROJECT, eventually, free_port, is_listening

CLIENTS = 6
CALLS = 30


@contextmanager
def behind_haproxy(cluster):
    """Gives its URL, whose certificate the SDK trusts meanwhile."""
    machine, port = cluster.machine, free_port()
    certificate = machine.home / "iacp.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=iacp -addext subjectAltName=IP:127.0.0.1"
    machine.run("openssl", *request.split(), "-out", certificate, "-keyout", f"{certificate}.key")

    config = (PROJECT / "deploy/haproxy.cfg").read_text()
    changes = {f"10.0.0.1{number}:7433": f"127.0.0.1:{node.port}" for number, node in enumerate(cluster.nodes, 1)}
    for theirs, ours in (changes | {":443": f"127.0.0.1:{port}", "/etc/haproxy/iacp.pem": "iacp.pem"}).items():
        assert config.count(theirs) == 1, f"deploy/haproxy.cfg no longer names {theirs}"
        config = config.replace(theirs, ours)
    (machine.home / "haproxy.cfg").write_text(config)

    haproxy = shutil.which("haproxy", path=f"{OUTER_ENVIRONMENT['PATH']}:/usr/sbin")
    assert haproxy, "The tests need haproxy."
    # Fewer connections, since a container may not allow the open files for more.
    process = machine.start(haproxy, "-n", 200, "-f", "haproxy.cfg")
    eventually(lambda: is_listening(port) or process.poll() is not None)
    assert process.poll() is None, "HAProxy did not start."
    with mock.patch.dict(os.environ, SSL_CERT_FILE=str(certificate)):
        yield f"https://127.0.0.1:{port}"


@dataclass
class Holder:
    """Its lease as granted and as the hub had it at the end, and when each of its writes was answered."""

    granted: Lease | None = None
    at_the_end: Lease | None = None
    answered_at: list[float] = field(default_factory=list)


def kill_under_load(cluster, url, node, ttl, linger=0) -> tuple[list[Holder], float]:
    """The holders, and when the node was killed. They go on for `linger` seconds. Any error of theirs is raised."""
    holders, is_over = [Holder() for _ in range(CLIENTS)], threading.Event()

    def work(number, holder):
        with (
            Client(url, cluster.agent_token, f"holder{number}@mac:1") as client,
            client.lease(f"deploy:{number}", ttl=ttl) as held,
        ):
            holder.granted = held.lease
            while not is_over.wait(0.02):
                client.leases.renew(id=held.lease.id)
                holder.answered_at.append(time.monotonic())
            holder.at_the_end = client.leases.get(id=held.lease.id).lease

    def let_each_call(since):
        def have_called():
            return all(sum(at > since for at in holder.answered_at) >= CALLS for holder in holders)

        eventually(lambda: have_called() or any(each.done() for each in working), 60)

    with ThreadPoolExecutor(CLIENTS) as threads:
        working = [threads.submit(work, *each) for each in enumerate(holders)]
        try:
            let_each_call(0)
            was_serving = _is_serving(node)
            killed_at = time.monotonic()
            node.stop()
            time.sleep(linger)
            let_each_call(time.monotonic())
        finally:
            is_over.set()
    for each in working:
        each.result()
    assert was_serving, f"HAProxy sent nothing to {node.name}, so its loss shows nothing."
    return holders, killed_at


def _is_serving(node):
    """More connections than a health check's."""
    connections = psutil.Process(node.process.pid).net_connections()
    return sum(each.laddr.port == node.port and each.status == psutil.CONN_ESTABLISHED for each in connections) > 1
