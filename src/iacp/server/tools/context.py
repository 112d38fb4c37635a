"""Calling the hub as whoever called the tool."""

from typing import TypeVar

from fastmcp.server.dependencies import get_access_token, get_http_request

from iacp.hub.hub import Hub
from iacp.hub.tokens import caller_with
from iacp.protocol import operations as ops
from iacp.protocol.records import Record
from iacp.rules.world import Caller

A = TypeVar("A", bound=Record)


def caller() -> Caller:
    if signed_in := get_access_token():
        return caller_with(signed_in.claims["token"], None)
    found: Caller = get_http_request().state.caller
    return found


async def call(what: ops.Call[A], key: str | None = None) -> A:
    hub: Hub = get_http_request().state.hub
    if get_access_token():  # An agent's request was counted when it was authenticated.
        hub.access.count_call(caller().token)
    return await hub.call(caller(), what, key)


async def confirm(receipt: str | None, even_for_a_subagent: bool = False) -> None:
    """A tool's result goes straight to the model, so returning it is showing it.

    A subagent has its parent's identity but not its context, so what it reads is not the parent's having read.
    """
    is_subagent = "subagent" in get_http_request().query_params
    if receipt and caller().token.role in ops.receipts_confirm.roles and (even_for_a_subagent or not is_subagent):
        await call(ops.receipts_confirm(receipt=receipt))
