"""The stop hook's decision: an agent may not finish with mail unread, but cannot be held for ever."""

from iacp.protocol.answers import Verdict
from iacp.protocol.commands import Gate
from iacp.rules import presence
from iacp.rules.briefing.page import Page
from iacp.rules.chat import requests
from iacp.rules.entries import ItemEntry
from iacp.rules.mail import receipts
from iacp.rules.mail.kinds import effects_of
from iacp.rules.world import Caller, World

MOST_HOLDS_IN_A_TURN = 5


def gate(world: World, caller: Caller, command: Gate, is_a_session: bool = False) -> Verdict:
    agent = world.state.agents[caller.id]
    pressing = [item for item in world.state.inbox_of[agent.id] if _holds(item, is_a_session)]
    holding = [item for item in pressing if item.holds_left]
    if holding and agent.holds < MOST_HOLDS_IN_A_TURN:
        page = Page(world, caller, command.budget, "Before you finish, deal with this mail.", command.tools)
        for item in page.add_mail(holding):
            world.put(item.but(holds_left=item.holds_left - 1))
        world.put(agent.but(holds=agent.holds + 1))
        return Verdict(hold=True, text=page.text(), receipt=receipts.issue(world, caller, page.messages))
    for item in pressing:
        if item.is_request:
            requests.report_unanswered(world, item, "finished its turn")
    presence.end_turn(world, agent)
    return Verdict(hold=False)


def _holds(item: ItemEntry, is_a_session: bool) -> bool:
    effects = effects_of(item)
    return effects.holds or (effects.wakes and is_a_session)
