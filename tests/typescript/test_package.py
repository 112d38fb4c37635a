"""The package as it is checked, packed and installed, with the examples of its page."""

import re
import shutil
import sys

import pytest

from iacp import __version__
from tests.support import typescript
from tests.support.clients import ClaudeCode
from tests.support.machine import PROJECT
from tests.support.model import Model, completion
from tests.support.typescript import PACKAGE, TSC

pytestmark = pytest.mark.slow

NPM = {"npm_config_update_notifier": "false", "npm_config_offline": "true"}
EXAMPLES = re.findall(r"```ts\n(.*?)```", (PROJECT / "docs/typescript.md").read_text(), re.DOTALL)
SHAPES = """
import { Client, coordinated, type Lease, Refusal } from "@iacp/sdk";
import * as ai from "@iacp/sdk/ai";
import { jsonSchema, Output, ToolLoopAgent } from "ai";

const hub = new Client();
export const lease: Lease | null = (await hub.leases.acquire({ resources: ["a:b"] })).lease;
export const fence: number = await hub.lease(["a:b"], (held) => held.fence);
export const length: number = await coordinated("a", (prompt) => prompt.length)("Go.");
export const missed = (refusal: Refusal): string | undefined => refusal.facts.missed?.[0].text;
const output = Output.object({ schema: jsonSchema<{ total: number }>({}) });
const agent = ai.coordinated("a", { tools: false }, new ToolLoopAgent({ model: "m", output }));
export const total: number = (await agent.generate({ prompt: "Go." })).output.total;
// @ts-expect-error
hub.leases.acquire();
// @ts-expect-error
hub.leases.acquire({ resources: ["a:b"], mode: "mine" });
// @ts-expect-error
hub.notes.set({ key: "a", valeu: "b" });
// @ts-expect-error
(await agent.generate({ prompt: "Go." })).output.sum;
"""


def test_the_generated_code_is_current(machine):
    (fresh := machine.root / "generated").mkdir()
    machine.run("node", "generate.js", fresh, cwd=PACKAGE, env={"PYTHON": sys.executable})
    made, committed = (
        {file.name: file.read_text() for file in each.iterdir()} for each in (fresh, PACKAGE / "src/generated")
    )
    assert committed == made, "run `npm run generate` in web/"


def test_it_passes_the_type_checker_and_the_linter_with_its_tests_and_the_example(machine):
    machine.run("npm", "run", "lint", cwd=PACKAGE, env=NPM)


def test_it_installs_from_its_archive_and_the_examples_of_its_page_compile_and_run(machine, hub):
    project = installed_in_a_new_project(machine)
    assert [each.name for each in (project / "node_modules").glob("[!.]*")] == ["@iacp"]
    names = [f"example{number}" for number in range(len(EXAMPLES))]
    for name, code in zip([*names, "shapes"], [*EXAMPLES, SHAPES], strict=True):
        (project / f"{name}.mts").write_text(code)
    compile = [
        TSC,
        "--strict",
        "--module",
        "nodenext",
        "--typeRoots",
        PROJECT / "web/node_modules/@types",
        "--types",
        "node",
    ]
    # The package's own declarations hold together with neither framework installed.
    machine.run(*compile, "example0.mts", cwd=project)
    frameworks = typescript.lend_frameworks(project)
    machine.run(*compile, "--skipLibCheck", *project.glob("*.mts"), cwd=project)

    hub.load_every_endpoint()
    claude = ClaudeCode(machine, project)
    claude.model.answer(claude.says("Done."))
    models = claude.env() | {"OPENAI_BASE_URL": Model(lambda *_: completion(text="Done.")).url}
    for name, code in zip(names, EXAMPLES, strict=True):
        env = frameworks | models if "@iacp/sdk/" in code else {}
        printed = machine.run("node", f"{name}.mjs", cwd=project, env=env).stdout
        promised = re.findall(r"console\.log\(.*; // (.*)", code)
        assert promised
        assert [each for each in promised if each not in printed] == [], printed


def installed_in_a_new_project(machine):
    """Packed from a copy, so that nothing is built in the checkout."""
    web, project = machine.root / "web", machine.root / "project"
    shutil.copytree(PACKAGE, web / "sdk", ignore=shutil.ignore_patterns("node_modules", "dist"))
    for packages in ("node_modules", "sdk/node_modules"):
        (web / packages).symlink_to(PROJECT / "web" / packages)
    machine.run("npm", "pack", "./web/sdk", cwd=machine.root, env=NPM)
    shutil.rmtree(web)
    project.mkdir()
    (project / "package.json").write_text("{}")
    machine.run("npm", "install", "--no-audit", f"../iacp-sdk-{__version__}.tgz", cwd=project, env=NPM)
    return project
