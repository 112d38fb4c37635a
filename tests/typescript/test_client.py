"""What is particular to the TypeScript client. The cases that it shares with Python's are in tests/sdk."""

import json

import pytest

from tests.support import typescript
from tests.support.machine import eventually
from tests.support.proxies import StandIn

pytestmark = pytest.mark.slow


def start_block(machine, workspace, name, ttl=60):
    hub = {"IACP_URL": workspace.url, "IACP_TOKEN": workspace.agent_token}
    return machine.start("node", typescript.program("blocks.js"), name, ttl, env=hub)


def test_after_a_blocked_event_loop_the_fence_of_an_expired_lease_cannot_be_read(machine, workspace):
    printed, _ = start_block(machine, workspace, "blocks the event loop", ttl=1).communicate()
    # On a very slow machine the lease can end before its block begins, and the hub says so.
    assert printed.startswith(("LeaseLost: ", "Refusal: Lease 1 was expired"))


def test_a_loss_is_not_hidden_by_the_error_that_it_causes(machine, workspace):
    process = start_block(machine, workspace, "hides the loss")
    (held,) = eventually(lambda: workspace.admin.leases.list().leases)
    assert process.stdout.readline() == "held\n"
    workspace.admin.leases.revoke(id=held.id)
    lost = f"LeaseLost: The lease on db:orders is lost. Lease {held.id} was revoked. (The library was aborted.)\n"
    assert process.stdout.read() == lost


@pytest.mark.promise("exclusive")
def test_an_aborted_block_keeps_its_lease_until_it_has_settled(machine, workspace):
    assert start_block(machine, workspace, "goes on after an abort").communicate()[0] == "granted\n"
    assert workspace.admin.leases.list().leases == []


def drive(machine, settings, step):
    printed = machine.run("node", typescript.program("driver.js"), json.dumps([settings, step])).stdout
    return json.loads(printed.splitlines()[0])


def test_a_status_that_a_later_hub_adds_is_not_taken_for_a_grant(machine):
    deferred = {"status": "deferred", "lease": None, "obstacle": "", "text": "Not before Monday."}
    with StandIn(lambda _: (200, json.dumps(deferred))) as hub:
        kind, error = drive(machine, {"url": hub.url, "token": "t"}, ["lease", ["a:b"], {}])
    assert (kind, error["detail"]) == ("LeaseDenied", "Not before Monday.")


@pytest.mark.promise("attributed")
def test_it_never_takes_up_the_stored_token_of_its_person(machine, hub):
    kind, error = drive(machine, {}, ["call", "messages.post", {"text": "Ship it."}])
    assert (kind, error["next_step"]) == ("IacpError", "Give an `agent`, or a person's `token`.")
    assert hub.admin.messages.history().messages == []


def test_a_damaged_file_is_named_and_its_tokens_are_not_shown(machine):
    machine.data.mkdir()
    (machine.data / "hub.json").write_text('{"token": secret}')
    _, error = drive(machine, {"agent": "a"}, ["call", "notes.list", {}])
    assert error["detail"] == f"{machine.data / 'hub.json'} cannot be read: it is not JSON."


@pytest.mark.promise("exclusive")
def test_an_agent_waits_for_a_file_that_a_coding_agent_has_edited(machine, hub):
    shop, coder = machine.enabled_repository(), hub.agent("coder")
    checkout = {"repo": "github.com/acme/shop", "root": str(shop)}
    assert coder.hooks.report(moment="edit", checkout=checkout, paths=["src/cart.py"]).proceed

    process = typescript.start_appending(machine, shop, "src/cart.py", "tax = 2")
    eventually(lambda: [each for each in hub.admin.leases.list().leases if each.status == "queued"])
    (shop / "src/cart.py").write_text("price = 3\n")
    coder.hooks.report(moment="stop")
    assert process.wait() == 0
    assert (shop / "src/cart.py").read_text() == "price = 3\ntax = 2\n"
