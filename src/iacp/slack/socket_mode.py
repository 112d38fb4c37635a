"""One Socket Mode connection. An event is acknowledged only once it is on disk."""

import asyncio
import logging
import sqlite3
from collections.abc import Mapping

from slack_sdk.socket_mode.aiohttp import SocketModeClient

from iacp.slack.api import SILENT, Json, Outage, Refused
from iacp.slack.inbound import Inbound
from iacp.slack.parties import Parties

log = logging.getLogger(__name__)

_CONNECTING = 15


class _Connection(SocketModeClient):
    """It ends where slack_sdk would reconnect, because that goes on trying an address that is good only once."""

    def __init__(self, parties: Parties, address: str) -> None:
        super().__init__("", logger=SILENT, web_client=parties.slack.web)
        self.wss_uri = address
        self.ended = asyncio.Event()

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        self.ended.set()


async def listen(parties: Parties, inbounds: Mapping[str, Inbound]) -> None:
    # slack_sdk gives each frame its own task. They stay in order because nothing here waits before it stores.
    async def receive(_: object, frame: Json, __: object) -> None:
        if frame.get("type") == "hello":
            log.info("Connected to Slack.")
            for inbound in inbounds.values():
                inbound.note_connection()
        if "envelope_id" not in frame:
            return
        try:
            arrival = parties.event_filter.in_envelope(frame["payload"])
            if arrival and arrival.channel in inbounds:
                inbounds[arrival.channel].hear(arrival)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            log.warning("An event of an unknown shape was ignored (%s).", type(error).__name__)
        except sqlite3.Error as error:
            log.error("An event could not be stored, and is left for Slack to send again: %s.", error)
            return
        await connection.send_socket_mode_response({"envelope_id": frame["envelope_id"]})

    try:
        connection = _Connection(parties, await parties.slack.socket_address())
    except Refused as refusal:
        raise Outage(f"Slack would not open a connection ({refusal}).") from None
    connection.message_listeners.append(receive)
    try:
        await asyncio.wait_for(connection.connect(), _CONNECTING)  # type: ignore[no-untyped-call]
        await connection.ended.wait()
    except TimeoutError:
        raise Outage("Slack's socket does not answer.") from None
    finally:
        await connection.close()  # type: ignore[no-untyped-call]
    # Slack may hang up at once, again and again, as it does while Socket Mode is turned off.
    raise Outage("The connection to Slack has ended.")
