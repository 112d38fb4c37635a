// Writes the TypeScript types of the Pydantic models, here or under the folder that is given.

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import path from "node:path";

// Each module prints a JSON schema.
const SOURCES = {
  "handoff/src": "iacp.handoff.schemas",
  widgets: "iacp.server.people.views",
};

for (const [folder, module] of Object.entries(SOURCES)) {
  const input = execFileSync(process.env.PYTHON ?? "../.venv/bin/python", ["-m", module]);
  const target = path.join(process.argv[2] ?? ".", folder);
  mkdirSync(target, { recursive: true });
  execFileSync(process.execPath, ["handoff/tools/types.js", path.join(target, "generated.ts")], { input });
}
