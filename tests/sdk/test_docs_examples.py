"""Runs each example of the SDK's page as it stands. A comment after a `print` is what that prints."""

import re
import shlex
import sys

import pytest

from tests.support.machine import PROJECT, eventually
from tests.support.model import Model, response
from tests.support.residents import has_joined, replies_to

PAGE = (PROJECT / "docs/sdk.md").read_text()
EXAMPLES = re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize(("language", "code"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_example_runs(machine, hub, language, code):
    model = Model(lambda *_: response("Done."))
    variables = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "none", "OPENAI_AGENTS_DISABLE_TRACING": "1"}
    (machine.home / "helper.md").write_text("Help.")
    command = [sys.executable, "-c", code] if language == "python" else [machine.command, *shlex.split(code)[1:]]
    if promised := re.findall(r"print\(.*  # (.*)", code):
        printed = machine.run(*command, env=variables).stdout
        assert [each for each in promised if each not in printed] == []
    else:
        machine.start(*command, env=variables)
        eventually(lambda: has_joined(hub, "helper"), 60)
        question = hub.admin.messages.post(text="Hello").message
        assert eventually(lambda: replies_to(hub, question), 60) in (["You said: Hello"], ["Done."])
