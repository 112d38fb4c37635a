"""Who a Slack member or bot is in the hub, and the other way round."""

from contextlib import suppress

from iacp.local.home import as_name
from iacp.protocol.identity import HUB
from iacp.slack.api import Refused, Slack
from iacp.slack.ledger import Ledger

PREFIX = "slack."


def bot_identity(name: str, id: str) -> str:
    return f"{PREFIX}{as_name(name, 'bot')}@slack:{id.lower()}"


class People:
    """A member keeps the name that they were first given, so nobody becomes another by changing their handle."""

    def __init__(self, slack: Slack, ledger: Ledger, linked: dict[str, str], own_member: str) -> None:
        self._slack = slack
        self._ledger = ledger
        self.linked = linked
        given = ledger.people()
        self._names = {**given, **{member: name for name, member in linked.items()}, own_member: HUB}
        self._members = {**{name: member for member, name in given.items()}, **linked}

    def member_called(self, name: str) -> str | None:
        return self._members.get(name)

    async def name_of(self, member: str) -> str:
        handle = member
        if member not in self._names:
            with suppress(Refused):
                handle = (await self._slack.call("users.info", user=member))["user"].get("name") or member
        # Asked again, because another channel may have met them meanwhile.
        if member not in self._names:
            name = PREFIX + as_name(handle, member.lower())
            if name in self._members:
                name = f"{name}.{member.lower()}"
            self._ledger.name(member, name)
            self._names[member], self._members[name] = name, member
        return self._names[member]
