"""The MCP project's own checkers: the Inspector, and the conformance scenarios that suit any server."""

import os
import re

from tests.support.machine import PROJECT

_EVERY_VERSION = [
    "tools-list",
    "resources-list",
    "prompts-list",
    "dns-rebinding-protection",
    "server-sse-multiple-streams",
]
SCENARIOS = {
    "2025-11-25": [*_EVERY_VERSION, "server-initialize", "ping", "logging-set-level"],
    "2026-07-28": [*_EVERY_VERSION, "caching", "http-header-validation", "sep-2164-resource-not-found"],
}


def assert_the_judges_pass(machine, url, tool, *arguments):
    folders = [PROJECT / ".venv/node22/bin", PROJECT / "tests/judges/node_modules/.bin", machine.env["PATH"]]
    env = {"PATH": os.pathsep.join(map(str, folders))}
    for era in ("modern", "legacy"):
        inspector = ["mcp-inspector", "--cli", url, "--transport", "http", "--protocol-era", era]
        assert "Warning" not in machine.run(*inspector, "--method", "tools/list", "--strict", env=env).stderr
        called = machine.run(
            *inspector, "--method", "tools/call", "--tool-name", tool, "--tool-arg", *arguments, env=env
        )
        assert "agent_directions" in called.stdout
    for version, scenarios in SCENARIOS.items():
        # Starting it costs more than running every scenario. The others fail for want of tools that they name.
        whole_suite = ["conformance", "server", "--url", url, "--suite", "all", "--spec-version", version]
        report = machine.run(*whole_suite, env=env, check=False)
        passed = re.findall(r"^✓ (\S+): \d+ passed, 0 failed", report.stdout, re.MULTILINE)
        assert [each for each in scenarios if each not in passed] == [], report.stdout + report.stderr
