"""The product as a team meets it: real coding clients, set up by `iacp setup`, with only the model scripted."""

from itertools import islice

import pytest

from tests.support.clients import ClaudeCode

pytestmark = pytest.mark.slow


def states_of(hub, agent):
    events = islice(hub.admin.events(0), hub.admin.agents.list().seq)
    return [event.data["state"] for event in events if event.type == "agent.state_changed" and event.actor == agent]


@pytest.mark.parametrize("client", [ClaudeCode])
def test_two_sessions_in_one_repository_do_not_collide(hub, machine, client):
    shop = machine.enabled_repository()
    cart = shop / "src/cart.py"
    first, second = client(machine, shop), client(machine, shop)

    first.start()
    first.use("post", text="I am moving prices to cents")
    first.write("src/cart.py", "price = 100\n")
    assert cart.read_text() == "price = 100\n"

    assert "I am moving prices to cents" in second.start()
    assert f"src/cart.py is being edited by {first.identity}" in second.write("src/cart.py", "price = 2\n")
    assert cart.read_text() == "price = 100\n"

    request = hub.admin.messages.post(text="Is the cart done?", to=[first.identity]).message
    assert "Is the cart done?" in first.try_to_stop()
    assert states_of(hub, first.identity) == ["working"]
    first.use("post", text="Yes, in cents", reply_to=request.id)
    first.stop()
    (answer,) = hub.admin.inbox.list().items
    assert (answer.message.sender, answer.message.text) == (first.identity, "Yes, in cents")
    assert states_of(hub, first.identity) == ["working", "idle"]

    assert "src/cart.py is free again" in second.shell("true")
    second.write("src/cart.py", "price = 200\n")
    second.stop()
    assert cart.read_text() == "price = 200\n"
    assert hub.admin.leases.list().leases == []


@pytest.mark.promise("harmless")
@pytest.mark.parametrize("client", [ClaudeCode])
def test_with_its_hub_down_a_session_works_as_if_there_were_none(machine, client):
    shop = machine.enabled_repository()
    (machine.data / "iacp.db").write_text("damaged " * 200)
    session = client(machine, shop)
    session.start()
    session.write("src/cart.py", "price = 2\n")
    session.stop()
    assert (shop / "src/cart.py").read_text() == "price = 2\n"
    assert "[IACP]" not in session.heard


def test_a_session_starts_the_hub_and_its_commands_act_as_it(machine):
    session = ClaudeCode(machine, machine.enabled_repository())
    session.start()
    session.shell(f"'{machine.command}' post 'from the shell'")
    assert machine.json("tail", cwd=session.folder)["sender"] == session.identity
    session.stop()
