"""Lost work and stale reads, with the real clients and their real payloads."""

import pytest

from tests.support.clients import ClaudeCode, Codex, Gemini, sessions_of
from tests.support.coders import advised, recovery_in

pytestmark = [pytest.mark.slow, pytest.mark.promise("recoverable")]


@pytest.mark.parametrize(("victim", "doer"), [(ClaudeCode, Codex), (Codex, Gemini), (Gemini, ClaudeCode)])
def test_a_script_that_reverts_a_peers_file_ends_with_that_file_restored(hub, machine, victim, doer):
    shop, (victim, doer) = sessions_of(machine, victim, doer)
    cart, script = shop / "src/cart.py", machine.root / "tidy.sh"
    script.write_text("git checkout -q -- src\n")
    victim.start()
    victim.write("src/cart.py", "price = 100\n")
    doer.start()

    told = doer.shell(f"sh '{script}'")
    assert f"Your command removed uncommitted lines of {victim.identity} from src/cart.py" in told
    assert cart.read_text() == "price = 1\n"
    mail = victim.try_to_stop()
    assert recovery_in(mail) == recovery_in(told)
    victim.shell(recovery_in(mail).replace("iacp", advised(mail)[-1]))  # It is not on this shell's PATH.
    assert cart.read_text() == "price = 100\n"
    assert machine.json("changes", cwd=shop)["changes"][0]["authors"] == [
        {"author": victim.identity, "lines": [[1, 1]]}
    ]
    victim.stop()
    doer.stop()


@pytest.mark.parametrize("client", [ClaudeCode, Codex, Gemini])
def test_a_reader_hears_of_a_change_and_every_call_is_seen_to_end(hub, machine, client):
    shop, (session,) = sessions_of(machine, client)
    session.start()
    session.read("src/cart.py")
    session.shell("sh -c 'exit 3' || make nothing")
    if client is Codex:  # It reports this twice: as a command, and as a patch.
        session.shell("apply_patch <<'E'\n*** Begin Patch\n*** Add File: new.py\n+x = 1\n*** End Patch\nE")
    else:
        session.write("new.py", "x = 1\n")
    for file in ("src/cart.py", "new.py"):
        with (shop / file).open("a") as opened:
            opened.write("typed = 1\n")
    told = session.shell("true")
    assert "src/cart.py was changed by someone unknown since you saw it" in told
    assert "new.py was changed by someone unknown" in told
    session.stop()
