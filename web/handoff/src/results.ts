// Reading what a host hands over. Hosts replace, nest and drop parts of a result, so no shape is taken on trust.

import type { ViewState } from "./generated";

const VIEW_KEY = "iacp/view";
const PASSING = ["outcome_unknown", "internal_error", "busy"];
// The bridge has no code for a refused token, so a host's own words must do.
const UNAUTHORIZED = /\b401\b|unauthori[sz]ed|invalid_token/i;

/** What a widget needs from a tool's result. */
export interface Reading {
  /** Whether it has the shape that the app's tools give. */
  isFromApp: boolean;
  isError: boolean;
  state?: ViewState;
  viewId?: string;
  code?: string;
  detail?: string;
  input?: string;
  /** Whether the same call could go better another time. */
  canRetry: boolean;
  isSignedOut: boolean;
}

export function read(result: unknown): Reading {
  const words = text(at(result, "content", "0", "text")) ?? "";
  const body = at(result, "structuredContent") ?? parsed(words);
  const isFromApp = at(body, "agent_directions") !== undefined;
  const isError = at(result, "isError") === true;
  const code = text(at(body, "output", "code"));
  const isChallenged = at(result, "_meta", "mcp/www_authenticate") !== undefined;
  return {
    isFromApp,
    isError,
    state: stateIn(at(result, "_meta")),
    viewId: text(at(body, "view")),
    code,
    detail: text(at(body, "output", "detail")),
    input: text(at(body, "output", "input")),
    canRetry: PASSING.includes(code ?? "") || at(body, "output", "can_retry") === true,
    isSignedOut: isError && (isChallenged || (!isFromApp && UNAUTHORIZED.test(words))),
  };
}

/** A host's refusal to make a call. Null unless it says that the tool cannot have run. */
export function readRefusal(error: unknown): Reading | null {
  const reading = read({ isError: true, content: [{ text: at(error, "message") }] });
  return reading.isSignedOut ? reading : null;
}

/** ChatGPT may swap the `_meta` of the result that it delivers, and keeps the original on `window.openai`. */
export function keptByChatGpt(): Pick<Reading, "state" | "viewId"> {
  const kept = at(globalThis, "openai", "toolResponseMetadata");
  const places = [at(kept, "mcp_tool_result", "_meta"), at(kept, "call_tool_result", "_meta"), kept];
  return { state: places.map(stateIn).find(Boolean), viewId: text(at(globalThis, "openai", "toolOutput", "view")) };
}

export function isSettled(state: ViewState | null | undefined): boolean {
  return typeof state?.view.outcome === "string";
}

function stateIn(meta: unknown): ViewState | undefined {
  const state = at(meta, VIEW_KEY);
  const isWhole =
    ["id", "proof"].every((key) => text(at(state, key))) &&
    ["view", "actions"].every((key) => isObject(at(state, key)));
  return isWhole ? (state as ViewState) : undefined;
}

function at(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (isObject(inner) ? inner[key] : undefined), value);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function text(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
