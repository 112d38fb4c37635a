// Writes the TypeScript types of the Pydantic models, here or under the folder that is given.

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import path from "node:path";
import { operationsOf } from "./console/schema.js";

/** @param {string[]} command */
const python = (...command) => execFileSync(process.env.PYTHON ?? "../.venv/bin/python", command, { encoding: "utf8" });

const OPENAPI = "import json, iacp.server.openapi as api; print(json.dumps(api.document()))";

const SCHEMAS = {
  "handoff/src": python("-m", "iacp.handoff.schemas"),
  widgets: python("-m", "iacp.server.people.views"),
  console: JSON.stringify(operationsOf(JSON.parse(python("-c", OPENAPI)))),
};

for (const [folder, input] of Object.entries(SCHEMAS)) {
  const target = path.join(process.argv[2] ?? ".", folder);
  mkdirSync(target, { recursive: true });
  execFileSync(process.execPath, ["handoff/tools/types.js", path.join(target, "generated.ts")], { input });
}
