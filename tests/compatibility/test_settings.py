"""Today's `iacp setup` knows the entries that a release's put in the clients' settings and the pre-commit hook."""

import sys

import pytest

from tests.compatibility.sessions import CLIENTS, Session, as_agents_of

THEIR_HOOK = '[{"hooks": [{"type": "command", "command": "say done"}]}]'
THEIRS = {
    "home/.claude/settings.json": f'{{"hooks": {{"Stop": {THEIR_HOOK}}}, "permissions": {{"allow": ["Bash(ls)"]}}}}\n',
    "home/.claude.json": '{"theme": "dark", "mcpServers": {"other": {"command": "x"}}}\n',
    "home/.codex/hooks.json": f'{{"hooks": {{"Stop": {THEIR_HOOK}}}}}\n',
    "home/.codex/config.toml": '# Mine.\nmodel = "gpt"\n\n[mcp_servers.other]\ncommand = "x"\n',
    "home/.gemini/settings.json": f'// Mine.\n{{"hooks": {{"AfterAgent": {THEIR_HOOK}}}}}\n',
}
# Set-up adds a line to a shell script, and moves any other program aside.
THEIR_PRE_COMMITS = {"shell": "#!/bin/sh\necho theirs ran >&2\n", "other": f"#!{sys.executable}\nprint('theirs ran')\n"}


@pytest.fixture
def originals(release, machine, pre_commit):
    """The user's own files, in a machine that the release has then set up."""
    shop = machine.repository()
    originals = THEIRS | {"shop/.git/hooks/pre-commit": THEIR_PRE_COMMITS[pre_commit]}
    write(machine, originals)
    machine.run(release.iacp, "setup", "--yes", "--git", cwd=shop)
    assert [name for name, text in read(machine, originals).items() if str(release.python) not in text] == []
    return originals


@pytest.mark.parametrize("pre_commit", THEIR_PRE_COMMITS)
def test_removal_takes_them_all_out(machine, originals):
    machine.iacp("setup", "--remove", cwd=machine.root / "shop")
    assert read(machine, originals) == originals
    assert list((machine.root / "shop/.git/hooks").glob("*iacp*")) == []


@pytest.mark.parametrize("pre_commit", ["other"])
def test_setting_up_again_replaces_them(release, machine, originals, workspace):
    shop = machine.root / "shop"
    machine.iacp("setup", "--git", cwd=shop)
    upgraded = read(machine, originals)
    assert [name for name, text in upgraded.items() if str(release.python) in text] == []
    approvals = {
        ".claude/settings.json": '"mcp__iacp"',
        ".codex/config.toml": '"approve"',
        ".gemini/settings.json": '"trust"',
    }
    assert [name for name, word in approvals.items() if word not in upgraded[f"home/{name}"]] == []

    env = as_agents_of(workspace)
    holder, *others = (Session(machine, shop, client, env).join(workspace) for client in CLIENTS)
    holder.edit("src/cart.py")
    assert [holder.identity in each.edit("src/cart.py") for each in others] == [True, True]
    assert "theirs ran" in machine.run("git", "commit", "-qm", "Empty", "--allow-empty", cwd=shop).stderr

    machine.iacp("setup", "--remove", cwd=shop)
    assert read(machine, originals) == originals


def write(machine, files):
    for name, text in files.items():
        (machine.root / name).parent.mkdir(exist_ok=True)
        (machine.root / name).write_text(text)
        (machine.root / name).chmod(0o700)


def read(machine, names):
    return {name: (machine.root / name).read_text() for name in names}
