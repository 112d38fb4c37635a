// Builds what the Python package ships. `npm run build -- host` builds only the targets that it names.

import { cp, rm } from "node:fs/promises";
import path from "node:path";
import { buildPage, buildWidgets } from "@iacp/handoff/bundle";

const HANDOFF = "../src/iacp/handoff/built";
const SERVER = "../src/iacp/server/built";

const TARGETS = {
  stock: () => buildWidgets("handoff/stock", HANDOFF),
  kit: () => copyKit(`${HANDOFF}/kit`),
  host: () => buildPage("host/index.html", `${HANDOFF}/host.html`),
  widgets: () => buildWidgets("widgets", SERVER),
};

/**
 * What `iacp app build` installs beside an app's own widgets. The lock file pins all that the kit depends on.
 * @param {string} to
 */
async function copyKit(to) {
  const kit = ["package.json", "tsconfig.base.json", "src", "tools"].map((name) => `handoff/${name}`);
  await rm(to, { recursive: true, force: true });
  for (const name of ["package.json", "package-lock.json", ...kit]) {
    await cp(name, path.join(to, name), { recursive: true });
  }
}

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !(name in TARGETS));
if (unknown) throw new Error(`There is no target ${unknown}. There are ${Object.keys(TARGETS).join(", ")}.`);
for (const [name, build] of Object.entries(TARGETS)) {
  if (!asked.length || asked.includes(name)) await build();
}
