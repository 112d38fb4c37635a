"""Every place that takes a URL says what is wrong with a bad one."""

import json

import pytest

from iacp.protocol.origins import fault_in
from iacp.sdk import Client, IacpError
from tests.support.hooks import HookedSession

BAD = "http://["


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        (BAD, "malformed host"),
        ("http://a..b", "malformed host"),
        ("http://", "no host"),
        ("http://127.0.0.1:65536", "port"),
        ("http://127.0.0.1:x", "port"),
        ("http://127.0.0.1:1\n", "control character"),
        ("ftp://127.0.0.1", "not an http"),
    ],
)
def test_the_sdk_names_the_cause(url, cause):
    with pytest.raises(IacpError, match=cause):
        Client(url, "token", patience=0).agents.list()


@pytest.mark.parametrize(
    "url", ["https://hub.example.com/iacp", "HTTP://[::1]:80", "https://bücher.example", "http://a_b"]
)
def test_an_unusual_address_is_no_fault(url):
    assert fault_in(url) is None


@pytest.mark.parametrize(
    "command",
    [
        ["login", BAD, "code"],
        ["serve", "--port", "0", "--public-url", BAD],
        ["setup", "--hub", BAD],
        ["app", "check", BAD],
        ["app", "dev", BAD],
        ["agent", "a", "--model", "test", "--mcp", BAD],
    ],
    ids=" ".join,
)
def test_a_command_names_the_cause(machine, command):
    done = machine.iacp(*command, cwd=machine.repository(), check=False)
    assert (done.returncode > 0, "malformed host" in done.stderr, "Traceback" in done.stderr) == (True, True, False)


def test_a_bad_variable_is_named_by_commands_and_the_hook(machine):
    shop, env = machine.enabled_repository(), {"IACP_URL": BAD, "IACP_TOKEN": "token"}
    for command in (["status"], ["invite", "eli"], ["doctor"]):
        done = machine.iacp(*command, cwd=shop, env=env, check=False)
        assert ("malformed host" in done.stdout + done.stderr, "Traceback" in done.stderr) == (True, False)
    assert "malformed host" in HookedSession(machine, shop).fire("UserPromptSubmit", env=env)["systemMessage"]


@pytest.mark.parametrize(("url", "cause"), [(None, "`url` is not a string"), (7433, "not a string"), (BAD, "host")])
def test_a_bad_address_in_the_hubs_file_is_named_with_the_file(machine, url, cause):
    machine.data.mkdir()
    (machine.data / "hub.json").write_text(json.dumps({"url": url}))
    (line,) = machine.iacp("status", check=False).stderr.splitlines()
    assert (cause in line, "hub.json" in line) == (True, True)
