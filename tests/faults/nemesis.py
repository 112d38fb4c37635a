"""The faults, and a seeded order in which to cause them. Each is over when its method returns, but for a skew."""

import random
import signal
import time

from tests.faults.history import Fault

ON_ANY_HUB = (
    *("kill_node", "stop_node", "pause_node", "skew_clock", "flash_clock"),
    *("sever_clients", "stall_clients", "lose_answers"),
)
ON_POSTGRES = (
    "restart_database",
    "kill_database",
    "sever_database",
    "stall_database",
    "cut_before_commit",
    "cut_after_commit",
)
KINDS = {"sqlite": ON_ANY_HUB, "postgres": ON_ANY_HUB + ON_POSTGRES}
LONGEST_SKEW = 3600


class Nemesis:
    def __init__(self, cluster, history, kinds, seed, longest):
        self._cluster = cluster
        self._history = history
        self._kinds = kinds
        self._random = random.Random(seed)
        self._longest = longest
        self._deck = []

    def strike(self):
        # Dealt rather than drawn, so that even a short run has every kind.
        self._deck = self._deck or self._random.sample(self._kinds, len(self._kinds))
        kind, node = self._deck.pop(), self._random.choice(self._cluster.nodes)
        began = time.monotonic()
        detail = getattr(self, kind)(node)
        self._history.faults.append(Fault(kind, detail, began, time.monotonic()))

    def kill_node(self, node):
        node.stop(signal.SIGKILL)
        node.start()
        return node.name

    def stop_node(self, node):
        node.stop(signal.SIGTERM)
        node.start()
        return node.name

    def pause_node(self, node):
        node.process.send_signal(signal.SIGSTOP)
        time.sleep(seconds := self._a_while())
        node.process.send_signal(signal.SIGCONT)
        return f"{node.name} for {seconds} s"

    def skew_clock(self, node):
        node.skew(seconds := self._random.choice([-1, 1]) * self._random.choice([0.5, 3, 20, 300, LONGEST_SKEW]))
        return f"{node.name} to {seconds:+} s"

    def flash_clock(self, node):
        before = node.offset
        node.skew(365 * 86_400)
        time.sleep(seconds := self._a_while())
        node.skew(before)
        return f"{node.name} a year ahead for {seconds} s"

    def sever_clients(self, _):
        self._cluster.front.sever()
        return "every connection"

    def stall_clients(self, _):
        self._cluster.front.stall(seconds := self._a_while())
        return f"for {seconds} s"

    def lose_answers(self, _):
        self._history.answers_lost += (lost := self._cluster.front.lose_answers("Idempotency-Key", 40))
        return f"{lost} writes"

    def restart_database(self, _):
        self._cluster.postgres.stop()
        self._cluster.postgres.start()
        return "SIGQUIT"

    def kill_database(self, _):
        self._cluster.postgres.kill()
        self._cluster.postgres.start()
        return "SIGKILL"

    def sever_database(self, node):
        node.uplink.sever()
        return node.name

    def stall_database(self, node):
        node.uplink.stall(seconds := self._a_while())
        return f"{node.name} for {seconds} s"

    def cut_before_commit(self, node):
        return f"{node.uplink.lose_requests('COMMIT', 5)} of {node.name}"

    def cut_after_commit(self, node):
        self._history.commits_lost += (lost := node.uplink.lose_answers("COMMIT", 5))
        return f"{lost} of {node.name}"

    def _a_while(self):
        return round(self._random.uniform(0.2, self._longest), 1)
