"""Finds the public names of the IACP that this Python imports, by the ways that a user has.

`python -m tests.compatibility.public_names` adds them to `public_names.txt`. Routes outside the OpenAPI document,
configuration keys and error codes cannot be asked for: add those to the list by hand, and each is tried.
"""

import json
import re
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import iacp
from iacp.sdk import Refusal
from tests.compatibility.command_line import CommandLine
from tests.compatibility.programs import sdk_program
from tests.compatibility.python_names import python_names
from tests.compatibility.schemas import alternatives
from tests.support.machine import Machine

LIST = Path(__file__).with_suffix(".txt")
WEB = Path(iacp.__file__).parents[2] / "web"


def listed():
    return set(LIST.read_text().splitlines())


def found(hub, machine, candidates):
    """Each name starts with its kind. Of the kinds that must be tried, it gives those `candidates` that work."""
    to_try = defaultdict(list)
    for kind, _, name in (each.partition(" ") for each in candidates):
        to_try[kind].append(name)
    workspace, command_line = hub.new_workspace(), CommandLine(machine, sys.executable)
    document = hub.http.get("/openapi.json").json()
    names = {
        "command": _commands(command_line),
        "error": _errors(workspace, to_try["error"]),
        "event": _events(workspace),
        "iacp.toml": (line for line in to_try["iacp.toml"] if _hub_takes(hub, line)),
        # After the events, since a metric shows its labels only once it has a sample.
        "metric": _metrics(workspace),
        "npm": [*_exports(WEB / "handoff"), *_exports(WEB / "sdk")],
        "operation": _operations(document),
        "python": python_names(),
        "route": (route for route in to_try["route"] if _is_served(workspace, route)),
        "schema": _schemas(document),
        "slack.toml": (line for line in to_try["slack.toml"] if _bridge_takes(machine, command_line, line)),
        "tool": _tools(workspace),
    }
    return {f"{kind} {name}" for kind, each in names.items() for name in each}


def _commands(command_line, *words):
    name, page = " ".join(["iacp", *words]), command_line(*words, "--help").stdout
    yield name
    for option in _first_column(page, "Options"):
        flags = re.findall(r"(?<!\S)--?\w[\w-]*", option)
        yield from (f"{name} {flag}" for flag in flags if flag != "--help")
        for choices in re.findall(r"[\w-]+(?:\|[\w-]+)+", option):
            yield from (f"{name} {flags[-1]} {choice}" for choice in choices.split("|") if choice.islower())
    for command in _first_column(page, "Commands"):
        yield from _commands(command_line, *words, command)


def _first_column(page, heading):
    section = page.partition(f"\n{heading}:\n")[2].partition("\n\n")[0]
    return re.findall(r"(?m)^  (\S.*?)(?:  |$)", section)


def _errors(workspace, candidates):
    """Each code with its status. A code that has gone is given 400, so the two that belong there are provoked."""
    for code in (each.split()[0] for each in candidates):
        if (status := Refusal(code, "", "").status) != 400:
            yield f"{code} {status}"
    for refused in (workspace.post("notes.list", content=b"["), workspace.post("notes.list", agent="no good")):
        yield f"{refused.json()['code']} {refused.status_code}"


def _events(workspace):
    """Those that a program can bring about without waiting for the clock."""
    team = sdk_program.Team(workspace.admin)
    for part in sdk_program.OPERATIONS:
        part(team)
    with closing(workspace.admin.events(0)) as events:
        for _ in range(team.seq):
            yield next(events).type


def _hub_takes(hub, line):
    file = hub.machine.data / "iacp.toml"
    # A new file each time, since the hub may not see that one has changed within a tick of the clock.
    (draft := file.with_suffix(".new")).write_text(line)
    draft.replace(file)
    problem = hub.admin.policy.explain(agent="dana", resource="any:thing").problem
    file.unlink()
    return problem is None


def _bridge_takes(machine, command_line, line):
    """If it does, it goes on to miss its tokens."""
    machine.data.mkdir(exist_ok=True)
    file = machine.data / "slack.toml"
    file.write_text(line if line.startswith("channels") else f'{line}\nchannels.general = "C0TEAM"')
    return "SLACK_BOT_TOKEN" in command_line("slack", check=False).stderr


def _metrics(workspace):
    text = workspace.http.get("/metrics", headers=workspace.headers()).text
    yield from (" ".join(each) for each in re.findall(r"(?m)^# TYPE (iacp_\w+) (\w+)", text))
    for name, labels in re.findall(r"(?m)^(iacp_\w+?)(?:_bucket|_count|_sum)?\{(.*)\}", text):
        yield from (f"{name}{{{label}}}" for label in re.findall(r'(\w+)="', labels) if label != "le")


def _exports(folder):
    package = json.loads((folder / "package.json").read_text())
    yield from (package["name"] + path.removeprefix(".") for path in package["exports"])
    index = (folder / "src/index.ts").read_text()
    sources = "".join(file.read_text() for file in folder.glob("src/**/*.ts*"))
    for name in re.findall(r"(\w+)\s*(?:,|$)", ",".join(re.findall(r"export (?:type )?\{([^}]*)\}", index))):
        yield f"{package['name']} {name}"
        for body in re.findall(rf"(?s)export interface {name}\b.*?\n\}}", sources):
            yield from (f"{package['name']} {name}.{member}" for member in re.findall(r"(?m)^  (\w+)\??:", body))


def _operations(document):
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            name = f"{method.upper()} {path}"
            yield from (f"{name} for {role}" for role in operation.get("x-roles", []))
            yield from (f"{name} {each['in']} {each['name']}" for each in operation["parameters"])
            for verb, body in {"takes": operation.get("requestBody"), "gives": operation["responses"]["200"]}.items():
                for content in body["content"].values() if body else ():
                    yield from (f"{name} {verb} {kind}" for kind in alternatives(content["schema"]))


def _is_served(workspace, route):
    method, path = route.split()
    return workspace.http.request(method, path).status_code not in (404, 405)


def _schemas(document):
    for name, schema in document["components"]["schemas"].items():
        yield name
        yield from _fields(name, schema)


def _tools(workspace):
    for path, agent in {"/mcp": "surveyor", "/app/mcp": None}.items():
        headers = workspace.headers(agent) | {"Accept": "application/json, text/event-stream"}
        listing = workspace.http.post(path, headers=headers, json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
        for tool in listing.json()["result"]["tools"]:
            yield f"{path} {tool['name']}"
            yield from _fields(f"{path} {tool['name']}", tool["inputSchema"])


def _fields(name, schema):
    for field, inner in schema.get("properties", {}).items():
        yield from (f"{name}.{field}: {kind}" for kind in alternatives(inner) - {"null"})
        yield from _fields(f"{name}.{field}", inner)


if __name__ == "__main__":
    with Machine() as machine:
        names = listed() | found(machine.serve(), machine, listed())
    LIST.write_text("".join(f"{name}\n" for name in sorted(names)))
