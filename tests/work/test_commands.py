"""Commands in the shapes that agents write, each really run against a peer's uncommitted work."""

import json
import shlex
from pathlib import Path

import pytest

from tests.support.coders import recovery_in
from tests.support.machine import PROJECT

pytestmark = pytest.mark.slow

COMMANDS = json.loads(Path(__file__).with_name("commands.json").read_text())["commands"]
WORK = {"src/cart.py": "peer", "src/new.py": "fresh", "src/view.js": "shown"}
AROUND = """
git clone -q . ../origin && git remote set-url origin ../origin
(cd ../origin && sed -i 's/price + tax/tax + price/' src/cart.py && git commit -qam Ahead)
git fetch -q && git branch -qu origin/main
echo unpushed > README && git add README && git commit -qm Unpushed
mkdir ../assets ../bin && echo picture > ../assets/logo.png
printf '#!/bin/sh\\nexec "$@"\\n' > ../bin/rtk
printf '#!/bin/sh\\nshift; exec "$@"\\n' > ../bin/sudo && chmod +x ../bin/*
"""


def cases(is_harmful):
    return [pytest.param(each, id=each["command"][:60]) for each in COMMANDS if each["harmful"] == is_harmful]


@pytest.fixture
def scene(office, shop, monkeypatch):
    office.sh(shop, AROUND)
    (shop.parent / "node_modules").symlink_to(PROJECT / "web/node_modules")
    monkeypatch.setitem(office.machine.env, "PATH", f"{shop.parent}/bin:{office.machine.env['PATH']}")
    monkeypatch.setitem(office.machine.env, "npm_config_offline", "true")
    a, b = office.coder(shop), office.coder(shop)
    a.replace("src/cart.py", "price = 1\n", "price = 1\npeer  =  'work'\n")
    a.write("src/new.py", "fresh = True\n")
    a.write("src/view.js", "const shown  =  'work'\n")
    office.sh(shop, "git diff > ../peer.patch")
    b.replace("src/mine.py", "0", "1")
    return a, b


def typed(case, shop):
    return case["command"].replace("{ROOT}", shlex.quote(str(shop)))


def contents(shop):
    return {path: (shop / path).read_text() if (shop / path).exists() else "" for path in WORK}


def is_whole(shop):
    return all(WORK[path] in content for path, content in contents(shop).items())


@pytest.mark.promise("recoverable")
@pytest.mark.parametrize("peer", ["idle", "working"])
@pytest.mark.parametrize("case", cases(is_harmful=True))
def test_a_harmful_command_is_denied_or_its_victim_is_told_and_recovers(office, shop, scene, case, peer):
    a, b = scene
    if case.get("a_has_staged"):
        a.must("git add src/cart.py")
    if peer == "idle":
        assert a.stop() is None
    before = contents(shop)
    if (outcome := b.run(typed(case, shop))).denial:
        assert a.identity in outcome.denial
        return
    assert case.get("is_only_observed"), "The guard claims to understand this."
    told = a.prompt() if peer == "idle" else a.listen()
    assert contents(shop) != before, f"It was let through, yet changed nothing: {outcome.output}"
    if is_whole(shop):  # Reformatted, or changed elsewhere.
        assert f"changed by {b.identity}" in told
        assert not recovery_in(told + outcome.told)
        return
    assert recovery_in(outcome.told) == recovery_in(told) is not None
    a.must(recovery_in(told))
    for path, word in WORK.items():
        # What cannot be merged with a link is put beside it.
        (file,) = shop.glob(f"{path}.recovered-*") if (shop / path).is_symlink() else [shop / path]
        assert next(line for line in before[path].splitlines() if word in line) in file.read_text()


@pytest.mark.parametrize("case", cases(is_harmful=False))
def test_a_harmless_command_runs_with_no_alarm(office, shop, scene, case):
    a, b = scene
    a.must("echo mine >> test.log")
    before = contents(shop)
    outcome = b.run(typed(case, shop))
    assert (outcome.denial, outcome.told, a.listen(), b.stop()) == (None, "", "", None)
    assert "IACP could not" not in b.told_its_person
    assert contents(shop) == before
