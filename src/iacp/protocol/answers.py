"""What the hub gives back."""

from typing import Literal

from iacp.protocol.records import Agent, Channel, Item, Lease, Message, Record, Token


class Done(Record):
    pass


class Page(Record):
    """`next` is the cursor of the following page. Events after `seq` are newer than this page."""

    next: str | None = None
    seq: int


class OneAgent(Record):
    agent: Agent


class Agents(Page):
    agents: list[Agent]


class Posted(Record):
    """`warnings` says whom the message may not reach soon."""

    message: Message
    warnings: list[str] = []


class Claimed(Record):
    message: Message
    lease: Lease


class Messages(Page):
    messages: list[Message]
    receipt: str | None = None


class OneChannel(Record):
    channel: Channel


class Briefing(Record):
    """`text` is empty when nothing is new."""

    text: str = ""
    receipt: str | None = None


class Inbox(Page):
    items: list[Item]
    receipt: str | None = None


class Verdict(Briefing):
    """With `hold`, the agent must go on and deal with `text`."""

    hold: bool


class Guidance(Briefing):
    """Without `proceed`, the edit or the stop must not happen, and `text` says why."""

    proceed: bool = True


class Acquired(Record):
    """`conflicts` lists what is in the way, and `text` says so in words, with what to do."""

    status: Literal["granted", "denied"]
    lease: Lease | None = None
    conflicts: list[Lease] = []
    text: str = ""


class OneLease(Record):
    lease: Lease


class Leases(Page):
    leases: list[Lease]


class Checked(Record):
    valid: bool


class OneToken(Record):
    """The hub keeps no secret, so a replayed answer has none."""

    token: Token
    secret: str | None = None


class Tokens(Page):
    tokens: list[Token]


class Redeemed(Record):
    """`host` differs from the one asked for when another person's agents already use that."""

    person: str
    workspace: str
    host: str
    token: str
    agent_token: str
