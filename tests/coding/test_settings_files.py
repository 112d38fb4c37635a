"""Set-up and removal leave a client's settings as they found them, and one client's trouble is only its own."""

import tomllib

import pytest

pytestmark = pytest.mark.promise("harmless")


def write(machine, files):
    for name, text in files.items():
        (machine.home / name).parent.mkdir(exist_ok=True)
        (machine.home / name).write_bytes(text.encode())


def read(machine, names):
    return {name: (machine.home / name).read_bytes().decode() for name in names}


@pytest.mark.parametrize(
    "later",
    [
        '[projects."/x/R&D"]\ntrust_level = "trusted"\n',
        "  [projects.'/x/a (copy), [2]'] # why\n  trust_level = 'trusted'\n",
        '[[skills."a=b"]]\nprompt = """\n[mcp_servers.iacp]\n\u2028"""\nsizes = [\n[1],\n]\n',
    ],
    ids=["odd name", "indented", "heading in a string"],
)
def test_only_our_table_is_taken_out_whatever_follows(machine, later):
    config = machine.home / ".codex/config.toml"
    write(machine, {config: 'model = "m"\n'})
    shop = machine.enabled_repository()
    write(machine, {config: config.read_text() + later})
    machine.iacp("setup", "--remove", cwd=shop)
    assert config.read_text() == 'model = "m"\n' + later


def test_our_table_is_known_however_its_heading_was_respelled(machine):
    config = machine.home / ".codex/config.toml"
    write(machine, {config: ""})
    shop = machine.enabled_repository()
    write(machine, {config: config.read_text().replace("[mcp_servers.iacp]", " [ 'mcp_servers' . 'iacp' ]")})
    machine.iacp("setup", "--remove", cwd=shop)
    assert tomllib.loads(config.read_text()) == {}
