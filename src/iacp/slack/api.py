"""Slack's Web API: calls that wait out a rate limit, and failures sorted by what can be done about them."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from iacp.local.home import LocalError
from iacp.slack.config import SOURCES

Json = dict[str, Any]

# slack_sdk logs whole frames, answers and socket addresses, so it gets a logger that leads nowhere.
SILENT = logging.Logger("slack_sdk", logging.CRITICAL + 1)

_PAGE = 200
_BAD_TOKEN = {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
_LIMITED = {"ratelimited", "rate_limited"}
_DOWN = {"service_unavailable", "request_timeout"}
_FAULTS = {"internal_error", "fatal_error"}
_SHUT_OUT = {
    "not_in_channel": "the bot is not in it. Type `/invite @iacp` there",
    "channel_not_found": "the bot cannot see it. Check the ID and, if it is private, type `/invite @iacp` there",
    "is_archived": "it is archived. Unarchive it, or mirror another",
}


class Outage(Exception):
    """Slack gave no answer. A write may or may not have happened."""


class Refused(Exception):
    """Slack would not do this one thing. The text is its code."""


class Fault(Refused):
    """Slack broke on this call. A write may or may not have happened, and may work later."""


class ShutOut(Refused):
    """Nothing can be done in this channel until a person acts."""


class BadToken(LocalError):
    """Nothing can be done at all until a person acts."""


def missing_scope(scopes: str) -> BadToken:
    return BadToken(f"The Slack app lacks the scope {scopes}. Add it under OAuth & Permissions, and reinstall the app.")


class Slack:
    def __init__(self, session: aiohttp.ClientSession, url: str, bot_token: str, app_token: str) -> None:
        # Its default handler sends a request again after a connection error, which can post twice.
        self.web = AsyncWebClient(bot_token, url, session=session, retry_handlers=[], logger=SILENT)
        self._app_token = app_token

    async def call(self, method: str, **arguments: Any) -> AsyncSlackResponse:
        while True:
            try:
                response: AsyncSlackResponse = await getattr(self.web, method.replace(".", "_"))(**arguments)
                return response
            except (aiohttp.ClientError, TimeoutError) as error:
                raise Outage(f"Slack does not answer ({type(error).__name__}).") from None
            except SlackApiError as error:
                if not isinstance(error.response, AsyncSlackResponse):
                    raise Outage("Slack's answer cannot be read.") from None
                status, headers, data = error.response.status_code, error.response.headers, error.response.data
            answer = data if isinstance(data, dict) else {}
            if status != 429 and answer.get("error") not in _LIMITED:
                raise _failure(status, answer, arguments)
            await asyncio.sleep(_retry_after(headers))

    async def socket_address(self) -> str:
        """Good for one connection."""
        return str((await self.call("apps.connections.open", app_token=self._app_token))["url"])

    async def read(self, channel: str, thread_ts: str | None = None, since: float = 0) -> list[Json]:
        """A thread's messages, or else those of the channel without their replies."""
        method, thread = ("conversations.replies", {"ts": thread_ts}) if thread_ts else ("conversations.history", {})
        terms = {"channel": channel, "oldest": f"{since:.6f}", "limit": _PAGE, "include_all_metadata": True, **thread}
        messages: list[Json] = []
        cursor = None
        while True:
            page = await self.call(method, cursor=cursor, **terms)
            messages += page["messages"]
            if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
                return messages


def _retry_after(headers: Mapping[str, str]) -> float:
    try:
        return float(headers["Retry-After"])
    except (KeyError, ValueError):
        return 1


def _failure(status: int, answer: Json, arguments: Json) -> Exception:
    code = answer.get("error")
    variable = "SLACK_APP_TOKEN" if "app_token" in arguments else "SLACK_BOT_TOKEN"
    if code in _BAD_TOKEN or ("app_token" in arguments and code in ("missing_scope", "not_allowed_token_type")):
        return BadToken(f"Slack refuses {variable} ({code}). {SOURCES[variable]}")
    # Some workspaces let no bot read a thread, whatever its scopes. The rest of the bridge can do without.
    if code == "missing_scope" and "ts" not in arguments:
        return missing_scope(answer.get("needed", "that `iacp slack manifest` lists"))
    if code in _SHUT_OUT:
        return shut_out(arguments.get("channel", ""), code)
    if status == 500 or code in _FAULTS:
        return Fault(code or "HTTP 500")
    if code is None or code in _DOWN:
        return Outage(f"Slack is not available ({code or f'HTTP {status}'}).")
    return Refused(code)


def shut_out(channel: str, code: str) -> ShutOut:
    return ShutOut(f"The Slack channel {channel} cannot be mirrored: {_SHUT_OUT[code]}.")
