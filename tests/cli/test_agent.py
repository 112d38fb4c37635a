"""`iacp agent`, with a scripted model behind OpenAI's API and a real MCP server."""

import sys

import pytest

from tests.support.collector import Collector
from tests.support.machine import eventually, free_port, is_listening
from tests.support.model import Model, completion, words
from tests.support.residents import has_joined, replies_to

WEATHER = """
import sys
from fastmcp import Context, FastMCP
from fastmcp.server.auth import StaticTokenVerifier

server = FastMCP("weather", auth=StaticTokenVerifier({"sesame": {"client_id": "agent"}}))

@server.tool
def forecast(ctx: Context) -> str:
    return f"Rain, in conversation {ctx.request_context.meta['openai/session']}."

server.run("http", port=int(sys.argv[1]), show_banner=False)
"""


@pytest.mark.slow
def test_it_answers_with_its_prompt_and_tools_within_its_steps_and_sends_traces(machine, hub):
    port = free_port()
    machine.start(sys.executable, "-c", WEATHER, port, env={"FASTMCP_CHECK_FOR_UPDATES": "off"})
    model, collector = Model(lambda *_: None), Collector()
    (machine.home / "prompt.md").write_text("Speak like a sailor.\r\n", encoding="utf-8-sig")
    options = ["--prompt-file", "prompt.md", "--max-steps", 2, "--mcp", f"WEATHER=http://127.0.0.1:{port}/mcp"]
    variables = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "none", "WEATHER": "sesame", **collector.variables}
    process = machine.start(machine.command, "agent", "helper", "--model", "openai-chat:m", *options, env=variables)
    eventually(lambda: has_joined(hub, "helper") and is_listening(port), 60)

    def exchange(**step):
        request = model.requests.get(timeout=60)
        model.answer(completion(**step))
        return request

    question = hub.admin.messages.post(text="Will it rain?").message
    first = exchange(tool="forecast")
    assert {"forecast", "iacp_lease"} <= {tool["function"]["name"] for tool in first["tools"]}
    assert all(
        part in words(first["messages"]) for part in ("\nSpeak like a sailor.", "You are helper@", "Will it rain?")
    )
    forecast = exchange(tool="forecast")["messages"][-1]["content"]
    assert "UsageLimitExceeded" in eventually(lambda: replies_to(hub, question))[0]

    exchange(tool="forecast")
    assert exchange(text="Aye, rain.")["messages"][-1]["content"] == forecast
    eventually(lambda: replies_to(hub, question)[1:] == ["Aye, rain."])
    process.terminate()
    assert process.wait() == 0
    assert any("forecast" in span.name for span in collector.spans)
    assert "Will it rain" not in str(collector.spans)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        pytest.param(["--model", "nonsense:m"], "nonsense", marks=pytest.mark.slow),
        pytest.param(["--model", "openai:m"], "OPENAI_API_KEY", marks=pytest.mark.slow),
        (["--model", "test", "--mcp", "localhost:3"], "not an http"),
        (["--model", "test", "--mcp", "UNSET=http://localhost:3"], "UNSET is not set"),
    ],
)
def test_a_wrong_start_is_named_at_once(machine, options, cause):
    done = machine.iacp("agent", "helper", *options, check=False)
    assert done.returncode in (1, 2)
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
