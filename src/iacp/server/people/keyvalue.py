"""The hub's database, as the key-value store that the handoff kit asks for."""

import json
from collections.abc import Mapping
from typing import Any, SupportsFloat

from key_value.aio._utils.managed_entry import ManagedEntry
from key_value.aio.stores.base import BaseStore

from iacp.hub.hub import Hub


class HubStore(BaseStore):
    """Every value must be given a `ttl`."""

    def __init__(self, hub: Hub) -> None:
        super().__init__(stable_api=True)
        self._hub = hub

    async def take(self, key: str, *, collection: str) -> dict[str, Any] | None:
        found = await self._hub.values(lambda values: values.take(collection, key))
        return dict(json.loads(found)) if found else None

    async def put_if_absent(self, key: str, value: Mapping[str, Any], *, collection: str, ttl: SupportsFloat) -> bool:
        return await self._hub.values(
            lambda values: values.put_if_absent(collection, key, json.dumps(value), float(ttl))
        )

    async def trim(self, *, collection: str, keep: int) -> None:
        await self._hub.values(lambda values: values.trim(collection, keep))

    async def _get_managed_entry(self, *, collection: str, key: str) -> ManagedEntry | None:
        found = await self._hub.values(lambda values: values.get(collection, key))
        return ManagedEntry(value=json.loads(found)) if found else None

    async def _put_managed_entry(self, *, collection: str, key: str, managed_entry: ManagedEntry) -> None:
        value, ttl = managed_entry.value_as_json, managed_entry.ttl or 0
        await self._hub.values(lambda values: values.put(collection, key, value, ttl))

    async def _delete_managed_entry(self, *, key: str, collection: str) -> bool:
        return await self.take(key, collection=collection) is not None
