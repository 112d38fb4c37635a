"""Webhooks as Alertmanager and GitHub send them, with only the fields that matter here."""

import hmac
import json

from iacp.hub import jobs, tokens
from iacp.rules.webhooks import alerts, branches
from iacp.server.webhooks import alertmanager, github
from tests.support.machine import plain_http

SHOP = {"html_url": "https://github.com/Acme/shop", "default_branch": "main", "private": False}
FORK = {**SHOP, "html_url": "https://github.com/stranger/shop"}


class Sender:
    """Posts to a running hub."""

    def __init__(self, url, secret):
        self.secret = secret
        self.workspace = tokens.workspace_of(secret)
        self.http = plain_http(base_url=f"{url}/v1/webhooks/")

    @classmethod
    def of(cls, workspace):
        return cls(workspace.url, workspace.secret("ci", "webhook"))

    def alertmanager(self, payload, **params):
        headers = {"Authorization": f"Bearer {self.secret}"}
        return self.http.post("alertmanager", json=payload, headers=headers, params=params)

    def github(self, event, payload, signed=None):
        body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        signature = hmac.new(self.secret.encode(), signed or body, "sha256").hexdigest()
        headers = {"X-GitHub-Event": event, "X-Hub-Signature-256": f"sha256={signature}"}
        return self.http.post("github", content=body, headers=headers, params={"workspace": self.workspace})


class TeamSender:
    """Hands them to a `team`, as the endpoints would."""

    def __init__(self, team, name="ci"):
        self._team = team
        self._caller = tokens.webhook_caller(team.token(name=name, role="viewer", person=name, only_for_webhooks=True))

    def alerts(self, *sent, ttl=3600, **fields):
        self._run(alerts.report, alertmanager.translate(json.dumps(notification(*sent, **fields)).encode(), ttl))

    def github(self, *deliveries):
        for event, payload in deliveries:
            for news in github.translate(event, json.dumps(payload).encode()):
                self._run(branches.report, news)

    def _run(self, rule, news):
        self._team.run(jobs.for_rule(self._caller, lambda world: rule(world, news)))


def alert(name, summary=None, status="firing", minute=0, **labels):
    return {
        "status": status,
        "labels": {"alertname": name, **labels},
        "annotations": {"summary": summary} if summary else {},
        "startsAt": f"2027-01-04T08:{minute:02}:00.123456789Z",
        "endsAt": "0001-01-01T00:00:00Z",
    }


def notification(*sent, group=None, status=None):
    name = sent[0]["labels"]["alertname"]
    status = status or min(each["status"] for each in sent)
    return {"status": status, "groupKey": group or name, "groupLabels": {"alertname": name}, "alerts": list(sent)}


def commit(number):
    return f"{number:x}".rjust(7, "c").ljust(40, "0")


def workflow_run(conclusion, branch="main", name="CI", number=1, attempt=1, event="push", head=SHOP):
    run = {
        "workflow_id": sum(name.encode()),
        "name": name,
        "event": event,
        "conclusion": conclusion,
        "head_repository": head,
        "head_branch": branch,
        "head_sha": commit(number),
        "run_number": number,
        "run_attempt": attempt,
        "html_url": f"https://ci.example/{number}",
    }
    return "workflow_run", {"action": "completed", "repository": SHOP, "workflow_run": run}


def check_run(conclusion, branch="main", name="CI", number=1, attempt=1, app="other-ci"):
    run = {
        "id": 100 * attempt + number,
        "name": name,
        "app": {"id": 1, "slug": app},
        "check_suite": {"id": number, "head_branch": branch},
        "conclusion": conclusion,
        "completed_at": f"2027-01-04T08:{attempt:02}:{number:02}Z",
        "head_sha": commit(number),
        "html_url": f"https://ci.example/{number}",
    }
    return "check_run", {"action": "completed", "repository": SHOP, "check_run": run}


def status(state, branch="main", name="CI", number=1, attempt=1, head=None):
    return "status", {
        "id": 100 * attempt + number,
        "context": name,
        "state": state,
        "sha": commit(number),
        "target_url": f"https://ci.example/{number}",
        "branches": [{"name": branch, "commit": {"sha": commit(head or number)}}],
        "repository": SHOP,
    }


def review(state, text=None, id=1, by="bo", association="MEMBER", head=SHOP, pull="open"):
    """Of dana's pull request from the branch `cents`."""
    return "pull_request_review", {
        "action": "dismissed" if state == "dismissed" else "submitted",
        "repository": SHOP,
        "pull_request": {"number": 7, "state": pull, "user": {"login": "dana"}, "head": {"ref": "cents", "repo": head}},
        "review": {
            "id": id,
            "user": {"login": by},
            "author_association": association,
            "state": state,
            "body": text,
            "html_url": f"https://reviews.example/{id}",
        },
    }
