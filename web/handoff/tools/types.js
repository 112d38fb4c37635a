// Writes the TypeScript for the JSON schema on standard input: `node types.js FILE`.

import { writeFile } from "node:fs/promises";
import { json } from "node:stream/consumers";
import { compile } from "json-schema-to-typescript";

const [file = "generated.ts"] = process.argv.slice(2);
const schema = /** @type {import("json-schema-to-typescript").JSONSchema} */ (await json(process.stdin));
const types = await compile(schema, "Widgets", {
  bannerComment: "// Generated from Pydantic models. Change those, not this file.",
  additionalProperties: false,
  // Or a list of at most 12 becomes a union of 12 tuples.
  maxItems: 0,
});
await writeFile(file, types);
