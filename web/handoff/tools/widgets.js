// Builds an app's widgets: `node widgets.js FROM TO [PAGE ...]`, where the pages are those that the app serves.

import { buildWidgets } from "./bundle.js";

const [from = "widgets", to = "widgets/dist", ...served] = process.argv.slice(2);
try {
  await buildWidgets(from, to, served);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
