import re
import sys
from pathlib import Path

import pytest

# A well-formed call may still be refused for what it says, so acceptance is not among these.
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"
# Waiting is what these are for, and the stream never ends.
HOOKS = """
import schemathesis

@schemathesis.hook
def before_call(context, case, kwargs):
    if isinstance(case.body, dict) and isinstance(case.body.get("wait"), int | float) and 0 < case.body["wait"] <= 300:
        case.body["wait"] = 0.001
"""


@pytest.mark.slow
@pytest.mark.parametrize("agent", [None, "a"])
def test_generated_calls_get_answers_that_fit_the_openapi_document(machine, workspace, agent):
    (machine.home / "hooks.py").write_text(HOOKS)
    # With it revoked, every later call would only be refused at the door.
    left_out = ["--exclude-operation-id", "events", "--exclude-operation-id", "tokens.revoke"]
    headers = [part for name, value in workspace.headers(agent).items() for part in ("--header", f"{name}: {value}")]
    paths = workspace.http.get("/openapi.json").json()["paths"]
    theirs = [
        path for path, each in paths.items() if ("agent" in each.get("post", {}).get("x-roles", [])) == bool(agent)
    ]
    report = machine.run(
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{workspace.url}/openapi.json", *headers, *left_out),
        *(part for path in theirs for part in ("--include-path", path)),
        *(
            "--checks",
            CHECKS,
            "--phases",
            "fuzzing",
            "--max-examples",
            10,
            "--seed",
            1,
            "--suppress-health-check",
            "all",
        ),
        env={"SCHEMATHESIS_HOOKS": "hooks.py"},
    )
    assert int(re.findall(r"Tested: (\d+)", report.stdout)[0]) >= len(theirs) - len(left_out) // 2
