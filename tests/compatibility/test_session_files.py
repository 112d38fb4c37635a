"""Sessions that a release named, and the files that it wrote, under today's hook."""

import pytest

from tests.coding.test_sessions import age, session_in, twins
from tests.compatibility.sessions import Session


@pytest.mark.parametrize(("days", "starts_outside"), [(0, False), (0, True), (31, False)])
def test_a_new_session_with_the_same_digits_gets_neither_name_nor_mail(release, hub, machine, days, starts_outside):
    shop = machine.repository()
    machine.run(release.iacp, "setup", "--yes", cwd=shop)
    old = session_in(machine, shop, twins()[0]).join(hub)
    hub.admin.messages.post(text="for the old one", to=[old.identity])
    machine.iacp("setup", "--yes", cwd=shop)
    age(machine, days)
    Session(machine, shop).fire("SessionStart", source="startup")

    new = session_in(machine, shop, twins()[1])
    new.folder = machine.home if starts_outside else shop
    new.fire("SessionStart", source="startup")
    assert new.stop() == ""
    new.folder = shop
    new.prompt()
    assert (new.stop(), "for the old one" in old.stop()) == ("", True)
    assert len(hub.admin.agents.list().agents) == 3


def test_a_session_that_has_wandered_off_keeps_its_repository_and_the_files_get_spares(release, hub, machine):
    shop = machine.repository()
    machine.run(release.iacp, "setup", "--yes", cwd=shop)
    session = Session(machine, shop).join(hub)
    machine.iacp("setup", "--yes", cwd=shop)
    for spare in machine.data.glob("*.spare"):
        spare.unlink()
    session.folder = machine.home
    session.fire("SessionStart", source="resume")
    (machine.data / "machine.json").write_text("")
    hub.admin.messages.post(text="how far?", to=[session.identity])
    assert "how far?" in session.stop()
