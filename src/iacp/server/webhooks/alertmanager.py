"""Alertmanager's webhook, version 4. Each one gives the whole state of one group of alerts."""

from hashlib import sha256
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field
from starlette.requests import Request

from iacp.hub.hub import Hub
from iacp.protocol import limits
from iacp.protocol.durations import parse_duration
from iacp.protocol.errors import invalid
from iacp.protocol.webhooks import Alert, AlertGroup
from iacp.rules.webhooks import alerts
from iacp.server.operations import bearer_token, body_from

# Unless it is told otherwise, Alertmanager repeats itself every four hours.
DEFAULT_TTL = "5h"
LONGEST_TTL = 7 * 86_400
# It never sends again what was refused, and a storm is when it matters.
BODY_BYTES = 8 * limits.BODY_BYTES

Status = Literal["firing", "resolved"]


class _Alert(BaseModel):
    status: Status
    labels: dict[str, str]
    annotations: dict[str, str] = {}
    starts_at: AwareDatetime = Field(alias="startsAt")


class _Notification(BaseModel):
    status: Status
    group_key: str = Field(alias="groupKey")
    alerts: list[_Alert] = Field(min_length=1)
    group_labels: dict[str, str] = Field({}, alias="groupLabels")


async def receive(hub: Hub, request: Request) -> str:
    caller = await hub.access.authenticate_webhook(bearer_token(request.headers))
    ttl = _ttl(request.query_params.get("ttl", DEFAULT_TTL))
    group = translate(await body_from(request.receive, BODY_BYTES), ttl)
    return await hub.take_in(caller, alerts.report, group)


def translate(body: bytes, ttl: float) -> AlertGroup:
    sent = _Notification.model_validate_json(body)
    firing = [_alert(each) for each in sent.alerts if each.status == "firing"]
    if sent.status == "firing" and not firing:  # `max_alerts` has cut off those that still fire.
        firing = [_alert(sent.alerts[0].model_copy(update={"labels": sent.group_labels, "annotations": {}}))]
    return AlertGroup(key=sha256(sent.group_key.encode()).hexdigest(), firing=firing, ttl=ttl)


def _alert(alert: _Alert) -> Alert:
    labels = dict(alert.labels)
    name, severity = labels.pop("alertname", "unnamed"), labels.pop("severity", "")
    summary = alert.annotations.get("summary") or alert.annotations.get("description")
    return Alert(
        name=name,
        summary=" ".join((summary or ", ".join(f"{label}={value}" for label, value in labels.items())).split()),
        is_critical=severity.lower() == "critical",
        since=alert.starts_at,
    )


def _ttl(text: str) -> float:
    try:
        seconds = parse_duration(text)
    except ValueError as error:
        raise invalid("ttl", str(error)) from None
    if not limits.SHORTEST_TTL <= seconds <= LONGEST_TTL:
        raise invalid("ttl", "it is from 1s to 7d")
    return seconds
