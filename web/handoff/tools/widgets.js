// Builds an app's widgets: `node widgets.js FROM TO`.

import { buildWidgets } from "./bundle.js";

const [from = "widgets", to = "widgets/dist"] = process.argv.slice(2);
try {
  await buildWidgets(from, to);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
