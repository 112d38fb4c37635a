// Writes the records and operations of the hub's OpenAPI document, into src/generated or the folder that is given.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { compile } from "json-schema-to-typescript";

/**
 * @typedef {{content: {"application/json": {schema: {$ref: string}}}}} Body
 * @typedef {{description: string, parameters: {name: string}[], requestBody: Body, responses: {200: Body}}} Operation
 * @typedef {{title?: string, required?: string[]}} Schema
 */

const BANNER = "// Generated from the hub's OpenAPI document by `npm run generate`. Change the hub, not this file.";
const OPENAPI = "import json, iacp.server.openapi as api; print(json.dumps(api.document()))";

const python = process.env.PYTHON ?? "../../.venv/bin/python";
const folder = process.argv[2] ?? "src/generated";
/** @type {{paths: Record<string, {post: Operation}>, components: {schemas: Record<string, Schema>}}} */
const { paths, components } = JSON.parse(execFileSync(python, ["-c", OPENAPI], { encoding: "utf8" }));

writeFileSync(path.join(folder, "records.ts"), await records());
writeFileSync(path.join(folder, "operations.ts"), operations());

function records() {
  const names = Object.keys(components.schemas);
  // `Checkout-Input` and `Checkout-Output` come with one title.
  for (const [name, schema] of Object.entries(components.schemas)) schema.title = typeOf(name);
  const properties = Object.fromEntries(names.map((name) => [typeOf(name), { $ref: `#/components/schemas/${name}` }]));
  const options = { bannerComment: BANNER, additionalProperties: false, ignoreMinAndMaxItems: true };
  return compile({ type: "object", properties, components }, "Records", options);
}

function operations() {
  /** @type {Record<string, string[]>} */
  const groups = {};
  for (const [route, { post }] of Object.entries(paths)) {
    // The event stream and the webhooks are no operations.
    const [, noun, verb] = /^\/v1\/(\w+)\.(\w+)$/.exec(route) ?? [];
    if (noun && verb) (groups[noun] ??= []).push(method(noun, verb, post));
  }
  const members = Object.entries(groups).map(([noun, each]) => `  readonly ${noun} = {\n${each.join("")}  };\n`);
  return `${BANNER}

import type { CallOptions, Link } from "../link.js";
import type * as records from "./records.js";

export class Operations {
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
  }

${members.join("\n")}}
`;
}

/**
 * @param {string} noun
 * @param {string} verb
 * @param {Operation} operation
 */
function method(noun, verb, { description, parameters, requestBody, responses }) {
  const [takes, gives] = [schemaOf(requestBody), schemaOf(responses[200])];
  const name = verb.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const fields = `fields: records.${typeOf(takes)}${components.schemas[takes]?.required ? "" : " = {}"}`;
  const kind = parameters.some((each) => each.name === "Idempotency-Key") ? "write" : "read";
  return `    /** ${description.trim().replace(/\s+/g, " ").replaceAll("*/", "*\\/")} */
    ${name}: (${fields}, options?: CallOptions): Promise<records.${typeOf(gives)}> =>
      this.#link.${kind}("${noun}.${verb}", fields, options),
`;
}

/** @param {Body} body */
function schemaOf(body) {
  return path.posix.basename(body.content["application/json"].schema.$ref);
}

/** @param {string} schema */
function typeOf(schema) {
  return schema.replace("-", "");
}
