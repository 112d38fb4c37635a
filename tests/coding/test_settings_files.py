"""Set-up and removal leave a client's settings as they found them, and one client's trouble is only its own."""

import json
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
