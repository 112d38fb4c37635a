"""From the real Prometheus, through the real Alertmanager as `deploy/` sets it up, into a real client's prompt."""

import re
import subprocess

import pytest

from tests.support.clients import ClaudeCode, sessions_of
from tests.support.machine import PROJECT, eventually, free_port

pytestmark = pytest.mark.slow

PROMETHEUS = """
global: { scrape_interval: 1s, evaluation_interval: 200ms }
rule_files: [rules.yml]
alerting: { alertmanagers: [{ static_configs: [{ targets: ["ALERTMANAGER"] }] }] }
scrape_configs:
  - job_name: iacp
    authorization: { credentials_file: iacp-token }
    static_configs: [{ targets: ["HUB"] }]
"""
# The test raises and ends it through the hub's own metrics, by a lease. A scrape that times out must not end it.
RULES = """
groups:
  - name: shop
    rules:
      - alert: PaymentsDown
        expr: last_over_time(iacp_leases_held[1h]) > 0
        labels: { severity: critical }
        annotations: { summary: Payments answer 503 }
"""


def start_monitoring(machine, hub):
    hub_address, alertmanager = hub.url.removeprefix("http://"), f"127.0.0.1:{free_port()}"
    deployed = (PROJECT / "deploy/alertmanager.yml").read_text().replace("127.0.0.1:7433", hub_address)
    files = {
        "alertmanager.yml": re.sub(r"(group_wait|group_interval): \w+", r"\1: 200ms", deployed),
        "iacp-webhook-token": machine.iacp("token", "create", "alertmanager", "--role", "webhook").stdout,
        "prometheus.yml": PROMETHEUS.replace("ALERTMANAGER", alertmanager).replace("HUB", hub_address),
        "rules.yml": RULES,
        "iacp-token": hub.secret("prometheus", "viewer"),
    }
    for name, text in files.items():
        (machine.home / name).write_text(text)
    machine.start(
        "prometheus-alertmanager",
        *("--config.file=alertmanager.yml", "--storage.path=alerts"),
        *(f"--web.listen-address={alertmanager}", "--cluster.listen-address="),
        stdout=subprocess.DEVNULL,
    )
    machine.start(
        "prometheus",
        *("--config.file=prometheus.yml", "--storage.tsdb.path=tsdb"),
        *("--web.listen-address=127.0.0.1:0", "--rules.alert.resend-delay=15s"),
    )


def test_an_alert_comes_into_a_sessions_prompt_and_goes_out_again(hub, machine):
    start_monitoring(machine, hub)
    _, (session, later) = sessions_of(machine, ClaudeCode, ClaudeCode)
    assert "Payments" not in session.start()

    outage = hub.admin.leases.acquire(resources=["outage:payments"]).lease
    eventually(lambda: hub.admin.notes.list().notes, 90)
    note = 'alert/paymentsdown = "Alert firing: PaymentsDown (critical): Payments answer 503" (webhook/alertmanager'
    assert note in session.shell("true")

    hub.admin.leases.release(id=outage.id)
    eventually(lambda: not hub.admin.notes.list().notes, 90)
    assert "alert/paymentsdown no longer holds" in session.shell("true")
    assert "alert/paymentsdown" not in later.start()
    session.stop()
    later.stop()
