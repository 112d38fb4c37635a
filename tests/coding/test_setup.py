import json
import tomllib

import pytest

from tests.support.hooks import HookedSession

THEIRS = {
    "model": "ōpus",
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], "PreCompact": []},
    "permissions": {"allow": ["Bash(ls)"]},
}


@pytest.fixture
def settings(machine):
    (machine.home / ".claude").mkdir()
    return machine.home / ".claude/settings.json"


def test_a_linked_settings_file_and_its_own_hooks_survive_setup_and_removal(machine, settings):
    shop, dotfile = machine.repository(), machine.home / "dotfile.json"
    original = json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n"
    dotfile.write_text(original)
    dotfile.chmod(0o640)
    settings.symlink_to(dotfile)
    servers = machine.home / ".claude.json"
    servers.write_text('{"theme": "dark", "mcpServers": {"other": {"command": "x"}}}')

    machine.iacp("setup", "--yes", cwd=shop)
    installed = dotfile.read_text()
    assert json.loads(installed)["hooks"]["Stop"][0] == THEIRS["hooks"]["Stop"][0]
    assert json.loads(installed)["permissions"]["allow"] == ["Bash(ls)", "mcp__iacp"]
    assert set(json.loads(servers.read_text())["mcpServers"]) == {"other", "iacp"}
    assert "Updated" not in machine.iacp("setup", cwd=shop).stdout
    assert dotfile.read_text() == installed
    assert machine.run("git", "status", "--porcelain", "--ignored", cwd=shop).stdout == ""

    machine.iacp("setup", "--remove", cwd=shop)
    assert (settings.is_symlink(), dotfile.read_text(), dotfile.stat().st_mode & 0o777) == (True, original, 0o640)
    assert json.loads(servers.read_text()) == {"theme": "dark", "mcpServers": {"other": {"command": "x"}}}


@pytest.mark.parametrize(("answer", "is_approved"), [("y\n", True), ("n\n", False), ("", False)])
def test_tools_are_pre_approved_only_with_consent(machine, settings, answer, is_approved):
    machine.iacp("setup", cwd=machine.repository(), input=answer)
    assert json.loads(settings.read_text()).get("permissions") == ({"allow": ["mcp__iacp"]} if is_approved else None)


def test_a_file_saved_on_windows_keeps_its_form(machine, settings):
    shop = machine.repository()
    original = ("\ufeff" + json.dumps(THEIRS, indent="\t", ensure_ascii=False) + "\n").replace("\n", "\r\n").encode()
    settings.write_bytes(original)
    machine.iacp("setup", "--yes", cwd=shop)
    machine.iacp("setup", "--remove", cwd=shop)
    assert settings.read_bytes() == original


@pytest.mark.parametrize("content", ['{"hooks": ', "[]", '{"hooks": {"Stop": "say done"}}', '{"permissions": []}'])
def test_a_file_that_cannot_be_read_stops_setup_before_anything_changes(machine, settings, content):
    settings.write_text(content)
    done = machine.iacp("setup", "--yes", cwd=machine.repository(), check=False)
    assert (done.returncode, settings.read_text()) == (1, content)
    assert str(settings) in done.stderr
    assert not (machine.home / ".claude.json").exists()


def test_a_settings_file_that_the_repository_tracks_is_not_touched(machine):
    shop = machine.repository()
    (shop / "settings.json").write_text("{}")
    machine.run("git", "add", ".", cwd=shop)
    done = machine.iacp("setup", "--yes", cwd=shop, env={"CLAUDE_CONFIG_DIR": str(shop)}, check=False)
    assert (done.returncode, (shop / "settings.json").read_text()) == (1, "{}")


def test_removing_one_repository_leaves_the_others_on(hub, machine):
    shop, web = machine.enabled_repository(), machine.enabled_repository("web", "git@github.com:acme/web")
    machine.iacp("setup", "--remove", cwd=shop)
    assert [bool(HookedSession(machine, folder).prompt()) for folder in (shop, web)] == [False, True]


def test_a_clone_of_a_folder_shares_its_name_and_a_namesake_does_not(machine):
    original = machine.enabled_repository("one/shop", remote=None)
    machine.enabled_repository("two/shop", remote=None)
    machine.run("git", "clone", "-q", original, machine.root / "copy")
    machine.iacp("setup", cwd=machine.root / "copy")
    first, namesake, copy = json.loads((machine.data / "machine.json").read_text())["repositories"].values()
    assert first == copy != namesake


def test_outside_a_repository_it_says_so(machine):
    assert "not a git repository" in machine.iacp("setup", check=False).stderr


def test_each_installed_client_is_set_up_and_its_comments_survive(machine):
    originals = {
        ".codex/config.toml": '\ufeff# Mine.\nmodel = "gpt" # why\n\n[mcp_servers.other]\ncommand = "x"\n',
        ".gemini/settings.json": '\ufeff// Mine.\n{\n  "theme": "dark" // why\n}\n',
    }
    for name, text in originals.items():
        (machine.home / name).parent.mkdir()
        (machine.home / name).write_text(text)
    shop = machine.repository()
    said = machine.iacp("setup", "--yes", cwd=shop).stdout
    assert all(each in said for each in ("review them", "Gemini CLI: start", '{"mcpServers"'))
    assert not (machine.home / ".claude").exists()
    for name in originals:
        changed = (machine.home / name).read_text()
        assert all(each in changed for each in ("Mine.", "why", "iacp-entry.py"))
        assert "trust_level" not in changed
        assert "trusted_hash" not in changed
    assert "Updated" not in machine.iacp("setup", cwd=shop).stdout
    machine.iacp("setup", "--remove", cwd=shop)
    assert [(machine.home / name).read_text().rstrip() for name in originals] == [
        t.rstrip() for t in originals.values()
    ]


def test_one_clients_broken_file_does_not_keep_the_others_out(machine, settings):
    (machine.home / ".codex").mkdir()
    (machine.home / ".codex/config.toml").write_text("model = ")
    done = machine.iacp("setup", "--yes", "--wake", "off", cwd=machine.repository(), check=False)
    assert (done.returncode, "config.toml" in done.stderr, settings.exists()) == (1, True, True)
    assert [path.name for path in (machine.home / ".codex").iterdir()] == ["config.toml"]
    assert json.loads((machine.data / "machine.json").read_text())["wake"] == "off"


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers.a.command = "x"\nmodel = "m"\n',
        '[mcp_servers.a]\r\ncommand = "x"\r\n[projects."/x"]\r\n[mcp_servers.b]\r\ncommand = "y"\r\n',
    ],
)
def test_codexs_server_goes_in_and_out_however_its_file_is_laid_out(machine, text):
    config = machine.home / ".codex/config.toml"
    config.parent.mkdir()
    config.write_bytes(text.encode())
    shop = machine.enabled_repository()
    installed = tomllib.loads(config.read_text())
    assert installed["mcp_servers"].pop("iacp")["command"]
    assert installed == tomllib.loads(text)
    later = "# Added later.\n[tui]\nalerts = true\n"
    config.write_bytes(config.read_bytes() + later.encode())
    machine.iacp("setup", "--remove", cwd=shop)
    assert config.read_bytes().decode() == text + later


@pytest.mark.parametrize("text", ["// why", '{"mcpServers": { // why\n}}', '{"mcpServers": {"a": {} // why\n}}'])
def test_a_comment_survives_wherever_it_is(machine, text):
    settings = machine.home / ".gemini/settings.json"
    settings.parent.mkdir()
    settings.write_text(text)
    machine.iacp("setup", "--remove", cwd=machine.enabled_repository())
    assert "// why" in settings.read_text()
    assert "iacp" not in settings.read_text()
