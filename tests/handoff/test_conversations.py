import asyncio
import sys

import pytest
from anyio.from_thread import start_blocking_portal
from key_value.aio.stores.memory import MemoryStore

from iacp.handoff import SqliteStore, journal
from iacp.handoff.host.web import serving
from tests.handoff.shop import Caller, Users, ledger, shop
from tests.support.machine import PROJECT, eventually, free_port, is_listening


def items(call, **arguments):
    output = call("receipt", **arguments).output
    return output.get("earlier", output)["items"]


@pytest.fixture
def two_shops(machine):
    """With sign-in, and on one store: another process, its address, and the address of a shop in this process."""
    port = free_port()
    process = machine.start(sys.executable, PROJECT / "tests/handoff/shop.py", machine.home, port)
    eventually(lambda: is_listening(port), 60)
    own = serving(shop(machine.home, auth=Users()).http_app())
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(own) as origin:
        yield process, f"http://127.0.0.1:{port}/mcp", f"{origin}/mcp"


@pytest.mark.parametrize("session", [None, "short"])
def test_with_no_unguessable_id_from_the_host_a_handle_finds_the_state(tmp_path, session):
    call = Caller(shop(tmp_path).server(), session)
    started = call("order", item="tea", action_id="1")
    assert (started.code, ledger(tmp_path)) == ("conversation_started", [])
    handle = started.content["conversation"]
    call("order", item="tea", action_id="1", conversation=handle)
    assert (items(call, conversation=handle), items(call)) == (["tea"], [])
    assert call("receipt", conversation="made-up").code == "conversation_expired"


def test_a_conversation_expires(tmp_path):
    call = Caller(shop(tmp_path, ttl=0.5).server(), None)
    opened = call("open_till").content
    eventually(lambda: call("open_view", widget="till", view=opened["view"]).code == "view_expired")
    assert call("receipt", conversation=opened["conversation"]).code == "conversation_expired"


def test_another_store_of_the_interface_serves_too(tmp_path):
    app = shop(tmp_path)
    app.store = MemoryStore()
    call = Caller(app.server())

    async def together():
        await asyncio.gather(*(call.acall("order", item="tea", action_id=str(id)) for id in range(8)))

    asyncio.run(together())
    assert items(call) == ["tea"] * 8
    assert not (tmp_path / "shop.db").exists()


@pytest.mark.slow
def test_state_is_one_users_on_any_process_and_protocol_and_outlives_a_crash(machine, two_shops):
    process, first, second = two_shops
    modern, legacy = Caller(first, "1", auth="ada.1"), Caller(second, "1", auth="ada.2", mode="legacy")

    async def together():
        await asyncio.gather(
            *(call.acall("order", item="tea", action_id=str(id)) for id in range(8) for call in (modern, legacy))
        )

    asyncio.run(together())
    assert items(legacy) == ledger(machine.home) == ["tea"] * 8
    assert items(Caller(second, "2", auth="ada.1")) == []

    shown, other = modern("open_till").shown, Caller(second, "1", auth="bo.1")
    assert items(other) == []
    assert other.press(shown, "pay", "1").code == "view_expired"
    assert items(Caller(second, None, auth="bo.1"), conversation=shown["id"].partition(".")[0]) == []

    with pytest.raises(Exception):  # noqa: B017, PT011
        modern("order", item="crash", action_id="9")
    assert process.wait() == 1
    assert legacy("order", item="crash", action_id="9").code == "outcome_unknown"
    assert (ledger(machine.home).count("crash"), items(legacy)) == (1, ["tea"] * 8)
    logs = asyncio.run(journal.read_all(SqliteStore(machine.home / "shop.db"), "shop")).values()
    crashes = [each.outcome for log in logs for each in log if each.arguments.get("item") == "crash"]
    assert crashes == ["unfinished", "replayed"]
