"""Needs and agents in the words that a person reads, and the model explains."""

from datetime import UTC, datetime

from iacp.handoff.stock import Fact
from iacp.protocol.durations import duration
from iacp.protocol.records import Agent, Lease, Message, Need
from iacp.server.people.views import AgentLine, Conflict, Row

LONGEST_TITLE = 500


def row(number: int, need: Need) -> Row:
    waited, count = since(need.since), len(need.holds_up)
    cost = f" · holds up {count} agent{'s' * (count > 1)}" if count else ""
    id, options = None, []
    if message := need.message:
        id, options, title, detail = message.id, message.options, message.text, f"{message.sender} asked {waited} ago"
    elif lease := need.lease:
        id, title = lease.id, f"{need.waiters[0].holder} waits for {resources(lease)}"
        detail = f"Held by {holding(lease)} · waited {waited}"
    elif agent := need.agent:
        title, detail = f"{agent.id} is blocked: {agent.detail}", f"Go to its terminal. {where(agent)} · {waited}"
    elif task := need.task:
        title, detail = f"Task {task.id} cannot start: {task.title}", "What it waits for has failed or gone"
    return Row(number=number, kind=need.kind, id=id, title=cut(title), detail=detail + cost, options=options)


def agent_line(agent: Agent) -> AgentLine:
    return AgentLine(id=agent.id, state=agent.state, since=since(agent.since), where=where(agent), detail=agent.detail)


def conflict(lease: Lease, waiters: list[Lease]) -> Conflict:
    facts = [
        Fact(label="Held by", value=holding(lease)),
        Fact(label="Held for", value=since(lease.granted_at or lease.requested_at)),
        *(Fact(label=f"Waiting {since(each.requested_at)}", value=holding(each)) for each in waiters[:5]),
    ]
    return Conflict(
        lease=lease.id,
        title=f"Who should have {resources(lease)}?",
        text="Revoking gives it to the next in line. The holder is told to stop, and may be in the middle of its work.",
        facts=facts,
        confirm_label="Revoke for the waiter",
        cancel_label="Leave it",
        is_dangerous=True,
    )


def answered(reply: Message) -> str:
    return f"{reply.sender} answered: {cut(reply.choice or reply.text)}"


def holding(lease: Lease) -> str:
    return lease.holder + (f" ({lease.reason})" if lease.reason else "")


def resources(lease: Lease) -> str:
    return lease.resources[0] + (f" and {len(lease.resources) - 1} more" if lease.resources[1:] else "")


def where(agent: Agent) -> str:
    facts = [agent.checkout.repo, agent.checkout.branch] if agent.checkout else []
    facts.append(agent.role and f"role {agent.role}")
    return " · ".join(filter(None, facts))


def since(moment: datetime) -> str:
    return duration(datetime.now(UTC) - moment)


def cut(text: str) -> str:
    return text if len(text) <= LONGEST_TITLE else f"{text[:LONGEST_TITLE]}…"
