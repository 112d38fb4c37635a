"""Hooks, the relay and doctor reach a hub through what stands before it in a company."""

import pytest

from tests.support.doctor import findings
from tests.support.hooks import HookedSession, context
from tests.support.network import Front, behind_a_proxy
from tests.support.relay import RelayClient

pytestmark = pytest.mark.slow


@pytest.fixture
def shop(machine):
    return machine.enabled_repository()


@pytest.fixture
def front(machine, hub):
    return Front(machine, hub)


@pytest.fixture
def proxied(front):
    with behind_a_proxy(front) as env:
        yield env


def assert_all_work(machine, shop, env):
    # Doctor goes first, since it has the patience for a library that is not compiled yet.
    assert [each["status"] for each in findings(machine, shop, "token", env=env)] == ["ok"]
    first, second = HookedSession(machine, shop), HookedSession(machine, shop)
    relay = RelayClient(machine, shop, env=env | {"CLAUDE_CODE_SESSION_ID": first.id})
    for _ in range(2):
        assert relay.use("status")["you"] == first.identity
    assert second.identity in context(second.fire("SessionStart", env=env))
    assert first.edit("src/cart.py", env=env) is None
    assert first.identity in second.edit("src/cart.py", env=env)


def test_through_the_proxy_that_the_environment_names(machine, shop, proxied):
    assert_all_work(machine, shop, proxied)


@pytest.mark.parametrize("url", ["https://localhost:{secure}", "http://localhost:{plain}", "http://127.0.0.1:{plain}"])
def test_behind_a_front_that_refuses_http_1_0(machine, shop, front, url):
    assert_all_work(machine, shop, front.env(url.format(**vars(front))))


def test_a_proxy_never_sees_a_token_in_the_clear(machine, shop, front, proxied):
    refusing = dict.fromkeys(["HTTP_PROXY", "ALL_PROXY"], proxied["HTTPS_PROXY"])
    assert_all_work(machine, shop, front.env(f"http://localhost:{front.plain}") | refusing)


@pytest.mark.promise("harmless")
@pytest.mark.parametrize("cause", ["407", "certificate verify failed", "Connection refused", "SSL_CERT_FILE", "SOCKS"])
def test_the_hook_and_doctor_name_the_same_cause(machine, shop, proxied, cause):
    change = {
        "407": {"HTTPS_PROXY": proxied["HTTPS_PROXY"].replace("secret", "wrong")},
        "certificate verify failed": {"SSL_CERT_FILE": ""},
        "Connection refused": {"NO_PROXY": "localhost"},
        "SSL_CERT_FILE": {"SSL_CERT_FILE": str(machine.home / "gone.pem")},
        "SOCKS": {"HTTPS_PROXY": proxied["HTTPS_PROXY"].replace("http:", "socks4:")},
    }[cause]
    (finding,) = findings(machine, shop, "hub", env=proxied | change)
    assert (finding["status"], cause in finding["detail"]) == ("fail", True), finding
    assert "dana:" not in finding["detail"]
    session = HookedSession(machine, shop)
    assert finding["detail"] in session.fire("UserPromptSubmit", env=proxied | change)["systemMessage"]
    assert session.fire("UserPromptSubmit", env=proxied | change) == {}
