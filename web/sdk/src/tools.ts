// The hub's agent tools, for frameworks to offer as their own. `/mcp` is sessionless, so a call is one request.

import { IacpError, letPass, unavailable } from "./errors.js";
import { inParts, type Link, LONGEST_WAIT } from "./link.js";
import type { Turn } from "./turns.js";

export interface HubTool {
  name: string;
  description: string;
  inputSchema: object;
}

interface Result {
  isError?: boolean;
  content?: unknown;
  structuredContent?: { output?: { status?: string; messages?: unknown[] } };
}

// A hub that has just started loads its MCP server behind the open API.
const LOADS_WITHIN = 15;
const WITHOUT_THE_HUB = "The hub cannot be used now. Go on, but not with what needs a lease.";

/** None at all if the hub is down. */
export async function listTools({ link, isConnected, signal }: Turn): Promise<HubTool[]> {
  if (!isConnected) return [];
  const listed = await ask<{ tools: HubTool[] }>(link, "tools/list", {}, LOADS_WITHIN, signal).catch(letPass);
  signal.throwIfAborted();
  return listed?.tools ?? [];
}

/** What the model is shown. A failure is a result too. */
export async function callTool(link: Link, name: string, input: object, signal?: AbortSignal): Promise<unknown> {
  const { parts, part } = inParts(input);
  try {
    for (let left = parts - 1; ; left--) {
      const result = await ask<Result>(link, "tools/call", { name, arguments: part }, LONGEST_WAIT, signal);
      if (!left || !isPending(name, result)) return result.structuredContent ?? result.content;
    }
  } catch (error) {
    if (!(error instanceof IacpError) || signal?.aborted) throw error;
    const directions = { assistant_instruction: WITHOUT_THE_HUB, reason: error.code };
    return { agent_directions: directions, output: { detail: error.detail } };
  }
}

function isPending(tool: string, { isError, structuredContent: { output } = {} }: Result): boolean {
  return !isError && (tool === "inbox" ? !output?.messages?.length : output?.status === "queued");
}

async function ask<T>(link: Link, method: string, params: object, wait: number, signal?: AbortSignal): Promise<T> {
  const headers = { Accept: "application/json, text/event-stream" };
  const { result } = await link.post("/mcp", { jsonrpc: "2.0", id: 1, method, params }, headers, wait, signal);
  if (!result) throw unavailable(link.endpoint.url, "does not serve its tools");
  return result as T;
}
