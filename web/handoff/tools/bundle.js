// Turns source into one HTML file that needs no network.

import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { build } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";

// Hosts refuse large templates, and some do not say why.
const WIDGET_LIMIT = 500_000;

// Vite would otherwise obey the caller's shell, and bundle React's development build.
process.env.NODE_ENV = "production";

/**
 * Builds each `NAME.tsx` of a folder to `NAME.html` in another.
 * @param {string} from
 * @param {string} to
 * @param {string[]} [served] The pages that must start a widget. Default: all of them.
 */
export async function buildWidgets(from, to, served) {
  for (const file of (await readdir(from)).filter((name) => name.endsWith(".tsx"))) {
    const name = `${path.basename(file, ".tsx")}.html`;
    const page = path.resolve(from, name);
    const html = await bundle(page, [pageAround(file, page)]);
    if ((served?.includes(name) ?? true) && !starts(html, await readFile(path.join(from, file), "utf8"))) {
      throw new Error(`${file} never calls mount(), so it would show nothing. End it with mount(YourWidget).`);
    }
    const size = Buffer.byteLength(html);
    if (size > WIDGET_LIMIT) {
      const advice = "Import less, or load images from a declared domain.";
      throw new Error(`${file} builds to ${kilobytes(size)}, and the limit is ${kilobytes(WIDGET_LIMIT)}. ${advice}`);
    }
    await save(path.join(to, name), html);
  }
}

/**
 * The bundler drops `mount` unless something can reach it, and only `mount` looks for the tag that names a widget.
 * A widget that takes nothing from the kit starts in a way of its own.
 * @param {string} html
 * @param {string} source
 */
function starts(html, source) {
  return html.includes("iacp-widget") || (!source.includes("@iacp/handoff") && html.includes("ui/initialize"));
}

/**
 * Builds an HTML page, whatever its size.
 * @param {string} from
 * @param {string} to
 */
export async function buildPage(from, to) {
  await save(to, await bundle(path.resolve(from), []));
}

/**
 * @param {string} page
 * @param {import("vite").Plugin[]} plugins
 */
async function bundle(page, plugins) {
  const built = await build({
    root: path.dirname(page),
    configFile: false,
    logLevel: "warn",
    plugins: [...plugins, viteSingleFile()],
    resolve: { dedupe: ["react", "react-dom"] },
    build: { write: false, modulePreload: false, rolldownOptions: { input: page } },
  });
  const [html, ...others] = "output" in built ? built.output : [];
  if (!html || !("source" in html) || others.length) throw new Error(`${page} does not fit in one file.`);
  return /** @type {string} */ (/** @type {{source: unknown}} */ (html).source);
}

/**
 * Supplies the page that loads a script, so that a widget is its `.tsx` file alone.
 * @param {string} script
 * @param {string} page
 * @returns {import("vite").Plugin}
 */
function pageAround(script, page) {
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<script type="module" src="./${script}"></script>
</head>
<body></body>
</html>
`;
  return {
    name: "page-around",
    enforce: "pre",
    resolveId: (id) => (id === page ? id : null),
    load: (id) => (id === page ? html : null),
  };
}

/**
 * @param {string} file
 * @param {string} html
 */
async function save(file, html) {
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, html);
  console.log(`${path.relative(".", file)}  ${kilobytes(Buffer.byteLength(html))}`);
}

/** @param {number} bytes */
function kilobytes(bytes) {
  return `${Math.ceil(bytes / 1000)} KB`;
}
