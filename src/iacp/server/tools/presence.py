"""Tools for knowing who is here."""

from iacp.handoff import ToolResults, explain
from iacp.protocol import operations as ops
from iacp.protocol.answers import Briefing
from iacp.protocol.records import Activity, Agent, Lease, Record
from iacp.server.tools.context import call, caller, confirm

MOST_LISTED = 40


class Status(Record):
    you: str
    agents: list[Agent]
    leases: list[Lease]
    is_cut: bool = False


async def briefing(whole: bool = False) -> ToolResults[Briefing]:
    """What you should know: your mail, your leases, who else works here, recent chat. Only news unless `whole`."""
    answer = await call(ops.briefing_get(whole=whole))
    await confirm(answer.receipt)
    step = "Answer any request in it, then go on with your work." if answer.text else "Nothing is new. Go on."
    return explain(Briefing(text=answer.text), step)


async def status(
    state: Activity | None = None, detail: str | None = None, role: str | None = None
) -> ToolResults[Status]:
    """List the agents and leases. Optionally say what you are doing (`detail`), or take a `role` to get its mail."""
    if role is not None:
        await call(ops.agents_join(role=role))
    if state or detail is not None:
        await call(ops.agents_set_state(state=state or "working", detail=detail or ""))
    agents = await call(ops.agents_list(limit=MOST_LISTED))
    own = await call(ops.leases_list(holder=caller().id, limit=MOST_LISTED))
    every = await call(ops.leases_list(limit=MOST_LISTED))
    output = Status(
        you=caller().id,
        agents=agents.agents,
        leases=list({lease.id: lease for lease in (*own.leases, *every.leases)}.values()),
        is_cut=bool(agents.next or every.next),
    )
    return explain(output, "Go on with your work, and keep off what others hold.")
