"""What outlasts a conversation: the server, the model, the switches, and those who watch for changes."""

import asyncio
from typing import TYPE_CHECKING

from iacp.handoff.host.chat import Chat
from iacp.handoff.host.faults import Fault
from iacp.handoff.host.server import HostError, Server

if TYPE_CHECKING:
    from iacp.handoff.host.model import Model


class Host:
    """It has a `chat` once `new_conversation` has run. One that `relists` follows the app's tools as they change."""

    chat: Chat

    def __init__(self, server: Server, faults: set[Fault], relists: bool = False) -> None:
        self.server = server
        self.faults = faults
        self.model: Model | None = None
        self.version = 0
        self.invitation: str | None = None
        self.crash: str | None = None
        self._relists = relists
        self._changed = asyncio.Event()
        self._attending: asyncio.Task[None] | None = None
        self._is_closed = False

    async def new_conversation(self) -> None:
        self.chat = Chat(self.server, await self.server.listing(), self.faults, self._announce)
        if self._attending:
            self._attending.cancel()
        if self.model:
            self._attending = asyncio.create_task(self.model.attend(self.chat))
        self._announce()

    async def relist(self) -> None:
        if self._relists and (listing := await self.server.listing()) != self.chat.listing:
            self.chat.listing = listing
            self._announce()

    def show_crash(self, text: str | None) -> None:
        self.crash = text
        self._announce()

    def switch(self, fault: Fault, is_on: bool) -> None:
        if is_on:
            self.faults.add(fault)
        else:
            self.faults.discard(fault)
        self._announce()

    async def changed_since(self, version: int) -> None:
        if version == self.version and not self._is_closed:
            await self._changed.wait()
        if self._is_closed:
            raise HostError("The host has stopped.")

    def close(self) -> None:
        if self._attending:
            self._attending.cancel()
        self._is_closed = True
        self._announce()

    def _announce(self) -> None:
        self.version += 1
        self._changed.set()
        self._changed = asyncio.Event()
