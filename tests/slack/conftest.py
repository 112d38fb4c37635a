import pytest

from tests.support.bridge import SCOPES, Bridge
from tests.support.slack import Slack


@pytest.fixture
def slack():
    with Slack(SCOPES) as slack:
        yield slack


@pytest.fixture
def unstarted(machine, workspace, slack):
    bridge = Bridge(machine, workspace, slack)
    yield bridge
    print(bridge.log.read_text() if bridge.log.exists() else "")


@pytest.fixture
def bridge(unstarted):
    return unstarted.start()
