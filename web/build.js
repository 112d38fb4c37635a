// Builds what the Python package ships. `npm run build -- host` builds only the targets that it names.

import { cp, rm } from "node:fs/promises";
import path from "node:path";
import { buildPage, buildWidgets } from "@iacp/handoff/bundle";
import { build as vite } from "vite";

const HANDOFF = "../src/iacp/handoff/built";
const SERVER = "../src/iacp/server/built";

const TARGETS = {
  stock: () => buildWidgets("handoff/stock", HANDOFF),
  kit: () => copyKit(`${HANDOFF}/kit`),
  host: () => buildPage("host/index.html", `${HANDOFF}/host.html`),
  widgets: () => buildWidgets("widgets", SERVER),
  console: () => buildSite("console", `${SERVER}/console`),
};

/**
 * A page with its script and styles as files beside it, since its content security policy allows nothing inline.
 * @param {string} root
 * @param {string} to
 */
async function buildSite(root, to) {
  await vite({
    root,
    configFile: false,
    logLevel: "warn",
    build: {
      outDir: path.resolve(to),
      emptyOutDir: true,
      // It is one script, so that every view still opens while the hub is down.
      chunkSizeWarningLimit: 1200,
      // Libraries say "use client", which means nothing to a page that no server renders.
      rolldownOptions: { checks: { moduleLevelDirective: false } },
    },
  });
  console.log(to);
}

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
