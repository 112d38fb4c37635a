/** From a tool's input schema to a form's fields, and from what was typed to arguments. */

import type { Tool } from "@modelcontextprotocol/client";
import type { Fields } from "./backend";

interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
}

export interface Field {
  name: string;
  description?: string;
  hint: string;
  isText: boolean;
  isRequired: boolean;
  choices?: string[];
}

const ADDED_BY_HOST = new Set(["action_id", "conversation"]);

export function fieldsOf({ inputSchema }: Tool): Field[] {
  return Object.entries((inputSchema.properties ?? {}) as Record<string, Schema>).map(([name, whole]) => {
    const kinds = whole.anyOf?.filter((kind) => kind.type !== "null") ?? [];
    const schema = { ...(kinds.length === 1 ? kinds[0] : {}), ...whole };
    const isText = schema.type === "string";
    const choices = schema.type === "boolean" ? [true, false] : schema.enum;
    return {
      name,
      description: schema.description,
      hint: hintOf(name, schema),
      isText,
      isRequired: (inputSchema.required?.includes(name) ?? false) && !ADDED_BY_HOST.has(name),
      choices: choices?.map((choice) => (isText ? String(choice) : JSON.stringify(choice))),
    };
  });
}

/** An empty field is left out. What is not JSON goes as text, so that the tool's own refusal can be seen. */
export function argumentsOf(fields: Field[], form: FormData): Fields {
  const typed = fields.map((field) => ({ ...field, text: String(form.get(field.name) ?? "") }));
  return Object.fromEntries(
    typed.filter(({ text }) => text).map(({ name, isText, text }) => [name, isText ? text : parsed(text)]),
  );
}

function hintOf(name: string, schema: Schema) {
  if (ADDED_BY_HOST.has(name)) return "automatic";
  if (schema.default !== undefined && schema.default !== null) return JSON.stringify(schema.default);
  return schema.type === "array" || schema.type === "object" ? `JSON ${schema.type}` : (schema.type ?? "JSON");
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
