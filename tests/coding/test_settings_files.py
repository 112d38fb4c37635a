"""Set-up and removal leave a client's settings as they found them, and one client's trouble is only its own."""

import json
import os
import tempfile
import tomllib
from pathlib import Path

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


@pytest.mark.parametrize(
    "originals",
    [
        {
            ".claude/settings.json": '{\n  "permissions": {\n    "allow": []\n  },\n  "hooks": {}\n}\n',
            ".claude.json": '{"mcpServers": {}, "theme": "dark"}',
            ".codex/hooks.json": '{"hooks": {"Stop": [ ]}}',
            ".codex/config.toml": 'model = "m"\n[mcp_servers]\n',
            ".gemini/settings.json": '{\n  "hooks": {\n  },\n  "mcpServers": { // None yet.\n  }\n}\n',
        },
        {
            ".claude/settings.json": '{"permissions": {}}',
            ".claude.json": "{}",
            ".codex/config.toml": 'model = "m"\r\n# The end, with no line break.',
            ".gemini/settings.json": "{\r\n}\r\n",
        },
    ],
    ids=["empty members", "nearly empty files"],
)
def test_what_was_empty_comes_back_byte_for_byte(machine, originals):
    write(machine, originals)
    shop = machine.enabled_repository()
    assert all("iacp" in text for text in read(machine, originals).values())
    machine.iacp("setup", "--remove", cwd=shop)
    assert read(machine, originals) == originals


def test_an_empty_member_stays_though_the_client_has_rewritten_its_file_meanwhile(machine):
    settings = machine.home / ".claude/settings.json"
    write(machine, {settings: '{"permissions": {"allow": []}}'})
    shop = machine.enabled_repository()
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"theme": "dark"}))
    machine.iacp("setup", "--remove", cwd=shop)
    assert settings.read_text() == '{"permissions": {"allow": []}, "theme": "dark"}'


def setup_as_a_user(machine, shop, *options):
    """No file is read-only to root, unless it gives up that right."""
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    return machine.run(*as_a_user, machine.command, "setup", *options, cwd=shop, check=False)


def in_a_read_only_store(machine, name, text):
    """As Nix's Home Manager keeps it."""
    store = Path(tempfile.mkdtemp(dir=machine.root))
    (store / "file").write_text(text)
    (store / "file").chmod(0o444)
    store.chmod(0o555)
    (machine.home / name).parent.mkdir(exist_ok=True)
    (machine.home / name).unlink(missing_ok=True)
    (machine.home / name).symlink_to(store / "file")


@pytest.mark.parametrize(
    ("name", "own"), [(".claude/settings.json", "{}\n"), (".codex/config.toml", 'model = "m"\n')], ids=["json", "toml"]
)
def test_a_read_only_file_is_named_with_what_to_add_and_the_other_clients_are_set_up(machine, name, own):
    shop = machine.repository()
    in_a_read_only_store(machine, name, own)
    write(machine, {".gemini/settings.json": "{}"})
    done = setup_as_a_user(machine, shop, "--yes")
    assert "iacp" in (machine.home / ".gemini/settings.json").read_text()
    assert (done.returncode, f"{machine.home / name} is read-only" in done.stderr) == (1, True)
    assert not any((machine.home / other).exists() for other in (".claude.json", ".codex/hooks.json"))

    added = done.stderr.partition("Add:\n")[2].partition("Then run")[0]
    in_a_read_only_store(machine, name, own.removeprefix("{}") + added)
    assert setup_as_a_user(machine, shop, "--yes").returncode == 0
    removal = setup_as_a_user(machine, shop, "--remove")
    assert (removal.returncode, f"Take out:\n{added}" in removal.stderr) == (1, True)
    assert (machine.home / ".gemini/settings.json").read_text() == "{}"


def test_a_file_that_its_owner_made_read_only_is_not_replaced(machine):
    write(machine, {".gemini/settings.json": "{}"})
    (machine.home / ".gemini/settings.json").chmod(0o444)
    assert "is read-only" in setup_as_a_user(machine, machine.repository(), "--yes").stderr
    assert (machine.home / ".gemini/settings.json").read_text() == "{}"
