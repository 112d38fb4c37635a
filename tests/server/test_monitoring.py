import json
import re
import subprocess
import sys

import pytest

from tests.support.collector import Collector
from tests.support.machine import PROJECT, eventually, free_port, is_listening, plain_http
from tests.support.team import refused


def some_of_everything(workspace):
    a, b = workspace.agent("secretive"), workspace.agent("b")
    a.agents.set_state(state="working")
    held = a.leases.acquire(resources=["deploy:secretive"]).lease
    b.leases.acquire(resources=["deploy:secretive"])
    waiting = b.leases.acquire(resources=["deploy:secretive"], queue=True).lease
    a.leases.release(id=held.id)
    workspace.admin.leases.revoke(id=waiting.id)
    request = workspace.admin.messages.post(text="Well?", to=["secretive"]).message
    assert a.briefing.get().text
    assert a.inbox.gate().hold
    with refused("stale_context"):
        a.messages.post(text="Yes", reply_to=request.id)
    a.agents.set_state(state="idle")


def test_metrics_count_what_happened_in_the_tokens_workspace_only(workspace, shared_hub, machine):
    some_of_everything(workspace)
    scraped = workspace.http.get(
        "/metrics", headers={"Authorization": f"Bearer {workspace.secret('p', 'viewer')}"}
    ).text
    assert len(set(re.findall(r'workspace="(.*?)"', scraped))) == 1
    assert "secretive" not in scraped
    values = dict(line.rsplit(" ", 1) for line in re.sub(r',?workspace=".*?"', "", scraped).splitlines())
    expected = {
        'agents{state="idle"}': 2,
        'agent_transitions_total{state="working"}': 1,
        **{f'lease_outcomes_total{{outcome="{each}"}}': 1 for each in ("denied", "queued", "released", "preempted")},
        'lease_outcomes_total{outcome="granted"}': 2,
        "lease_wait_seconds_count{}": 1,
        "lease_hold_seconds_count{}": 2,
        'inbox_depth{owner="agent"}': 1,
        "gate_holds_total{}": 1,
        "stale_replies_total{}": 1,
    }
    assert {name: float(values[f"iacp_{name}"]) for name in expected} == expected
    assert [workspace.http.get("/metrics", headers=each).status_code for each in ({}, workspace.headers("a"))] == [
        401,
        403,
    ]
    machine.run("promtool", "check", "metrics", input=scraped)
    machine.run("promtool", "check", "rules", PROJECT / "deploy/alerts.yml")


@pytest.mark.slow
@pytest.mark.only_on("sqlite")
def test_a_real_prometheus_has_data_for_every_query_of_the_dashboard_and_the_alerts(machine, hub):
    port, (config,) = (
        free_port(),
        re.findall(r"```yaml\n(.*?)```", (PROJECT / "docs/monitoring.md").read_text(), re.DOTALL),
    )
    (machine.home / "iacp-token").write_text(machine.iacp("token", "create", "prometheus", "--role", "viewer").stdout)
    config = config.replace("127.0.0.1:7433", hub.url.removeprefix("http://"))
    (machine.home / "prometheus.yml").write_text(f"global: {{ scrape_interval: 500ms }}\n{config}")
    machine.start(
        "prometheus",
        f"--web.listen-address=127.0.0.1:{port}",
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=tsdb",
    )
    eventually(lambda: is_listening(port))
    panels = json.loads((PROJECT / "deploy/grafana-dashboard.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    # Without its threshold, an alert's query must give a number.
    queries += re.findall(r"expr: (.*) (?:>|==) [\d.]+$", (PROJECT / "deploy/alerts.yml").read_text(), re.MULTILINE)
    assert len(queries) > 25
    prometheus = plain_http(base_url=f"http://127.0.0.1:{port}")

    def has_data(query):
        query = query.replace("$workspace", ".+").replace("$__rate_interval", "1m")
        answer = prometheus.get("/api/v1/query", params={"query": query})
        return answer.is_success and any(each["value"][1] != "NaN" for each in answer.json()["data"]["result"])

    def all_have_data():
        some_of_everything(hub)
        queries[:] = [query for query in queries if not has_data(query)]
        hub.agent("secretive").inbox.ack(ids=[item.id for item in hub.agent("secretive").inbox.list().items])
        return not queries

    eventually(all_have_data, 60)


def test_a_trace_follows_a_call_into_the_hub_and_neither_it_nor_the_log_holds_text_or_tokens(machine):
    collector = Collector()
    machine.env |= collector.variables
    hub = machine.serve("--verbose", "--log-format", "json", stderr=subprocess.PIPE)
    script = "from iacp.sdk import Client\nClient(agent='a').messages.post(text='hunter2', to=['hunter2'])"
    machine.run(sys.executable, "-c", script, check=False)

    def posts():
        return sorted(
            (each for each in collector.spans if each.name == "iacp messages.post"), key=lambda span: span.kind
        )

    eventually(lambda: len(posts()) == 2)
    server, client = posts()
    assert (server.trace_id, server.parent_span_id) == (client.trace_id, client.span_id)
    hub.process.terminate()
    log = hub.process.stderr.read()
    assert ("messages.post", "unknown_address") in [
        (line["message"], line.get("code")) for line in map(json.loads, log.splitlines())
    ]
    assert not any(secret in log + str(collector.spans) for secret in ("hunter2", "iacp_default"))


def test_a_logged_exception_does_not_quote_what_caused_it(machine):
    script = "import logging, sys\nfrom iacp.server import logs\nlogs.start(False, False)\n"
    script += "try: int(sys.argv[1])\nexcept ValueError: logging.exception('A rule failed')"
    log = machine.run(sys.executable, "-c", script, "hunter2").stderr
    assert "ERROR A rule failed" in log
    assert log.endswith("ValueError\n")


def test_the_link_of_iacp_open_signs_in_once_and_only_as_a_person(machine, hub):
    code = machine.iacp("open", "--print").stdout.strip().removeprefix(f"{hub.url}/#code=")
    made, again = (hub.http.post("/sign-in", json={"code": code}) for _ in range(2))
    assert (made.json()["token"]["role"], again.status_code) == ("person", 401)
    own = {"Authorization": f"Bearer {made.json()['secret']}"}
    calls = ["/v1/agents.list", "/v1/tokens.sign_in", "/sign-out", "/v1/agents.list"]
    assert [hub.http.post(path, headers=own).status_code for path in calls] == [200, 403, 200, 401]
    assert hub.http.post("/sign-out", headers=hub.headers()).status_code == 403
