"""What is checked at the start, so that a mistake is named then rather than met halfway through a conversation."""

from collections.abc import AsyncIterator

from iacp.local.home import LocalError
from iacp.sdk import AsyncClient, Refusal
from iacp.slack import posts
from iacp.slack.api import BadToken, Refused, ShutOut, Slack, missing_scope, shut_out
from iacp.slack.config import SOURCES, Config
from iacp.slack.events import EventFilter
from iacp.slack.ledger import Ledger
from iacp.slack.manifest import NEEDED_SCOPES
from iacp.slack.people import PREFIX, bot_identity


async def check_slack(slack: Slack, config: Config) -> EventFilter:
    me = await slack.call("auth.test")
    await slack.socket_address()
    granted = me.headers.get("X-OAuth-Scopes", ",".join(NEEDED_SCOPES)).replace(" ", "").split(",")
    if lacking := [scope for scope in NEEDED_SCOPES if scope not in granted]:
        raise missing_scope(", ".join(lacking))
    if problems := [problem async for problem in _problems(slack, config)]:
        raise LocalError("\n".join(dict.fromkeys(problems)))
    return EventFilter(member=me["user_id"], bot=me["bot_id"])


async def _problems(slack: Slack, config: Config) -> AsyncIterator[str]:
    for channel in config.channels.values():
        try:
            facts = (await slack.call("conversations.info", channel=channel))["channel"]
            if facts.get("is_archived") or not facts.get("is_member"):
                raise shut_out(channel, "is_archived" if facts.get("is_archived") else "not_in_channel")
            await slack.call("conversations.history", channel=channel, limit=1)
        except (ShutOut, BadToken) as problem:
            yield str(problem)
    for name, member in config.people.items():
        try:
            await slack.call("users.info", user=member)
        except Refused as refusal:
            yield f"Slack has no member {member} ({refusal}). Correct `people.{name}`."


async def check_hub(hub: AsyncClient, config: Config, ledger: Ledger) -> None:
    for name in (bot_identity("bot", "b0"), *config.people):
        try:
            # Acknowledging nothing changes nothing, and takes the same right as posting.
            await hub.acting_as(name).inbox.ack()
        except Refusal as refusal:
            if refusal.code == "unauthorized":
                raise LocalError(f"The hub refuses IACP_TOKEN. {SOURCES['IACP_TOKEN']}") from None
            if refusal.status >= 500:
                raise
            identities = ",".join([f"{PREFIX}*", *config.people])
            raise LocalError(
                f"IACP_TOKEN cannot speak for {name if name in config.people else 'those in Slack'}. "
                f"Make one that can: iacp token create slack --role bridge --identity '{identities}'"
            ) from None
    if not await _is_same_hub(hub, ledger):
        raise LocalError(f"{ledger.path} belongs to another hub or workspace. Move it away to start afresh.")


async def _is_same_hub(hub: AsyncClient, ledger: Ledger) -> bool:
    """In another, the ledger's ids would name other messages, and an edit or a deletion would hit those."""
    if (link := ledger.latest_link()) is None:
        return ledger.seq <= (await hub.agents.list(limit=1)).seq
    try:
        return posts.is_copy_of(link, (await hub.messages.history(id=link.message)).messages[0])
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
        return False
