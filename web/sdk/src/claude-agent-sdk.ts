// IACP for the Claude Agent SDK: `coordinated("reporter")` stands in for its `query`.

import { addAbortListener } from "node:events";
import path from "node:path";
import { PassThrough, type Writable } from "node:stream";
import {
  type HookInput,
  type HookJSONOutput,
  type Options,
  query,
  type Query,
  type SDKMessage,
} from "@anthropic-ai/claude-agent-sdk";
import type { Report } from "./generated/records.js";
import { enclosingOwners } from "./leases.js";
import { realPath, repositoryAround } from "./machine.js";
import { anyOf } from "./options.js";
import { sleep } from "./time.js";
import { listTools } from "./tools.js";
import { checkTurn, takeTurn, type Turn, type TurnOptions } from "./turns.js";

const EDIT_TOOLS = ["Edit", "MultiEdit", "Write", "NotebookEdit"];
// Nothing could wake the run afterwards, so it waits this long at its end for a file that it was denied.
const LINGER = 240;

/** A `query` that runs as that agent: with the five hooks, the hub's tools, and a lease on each file that it edits. */
export function coordinated(agent: string, turnOptions: TurnOptions = {}) {
  checkTurn(agent, turnOptions);
  return async function* ({ prompt, options = {} }: { prompt: string; options?: Options }): AsyncGenerator<SDKMessage> {
    if (typeof prompt !== "string") throw new TypeError("The prompt must be a string. For more, `resume` the session.");
    const folder = path.resolve(options.cwd ?? "");
    const left = new AbortController();
    const run = { hasTools: true, folder, signal: anyOf(options.abortController?.signal, left.signal) };
    const messages = new PassThrough({ objectMode: true });
    const ended = takeTurn(agent, turnOptions, run, async (turn) => {
      const session = query({ prompt, options: await equipped(options, turn, folder) });
      await relay(session, messages, turn.signal);
    });
    const settled = Promise.allSettled([ended]).then(() => messages.end());
    try {
      yield* messages;
      await ended;
    } finally {
      left.abort();
      await settled;
    }
  };
}

/** It ends once Claude Code has stopped, before which its leases must not pass on. */
async function relay(session: Query, messages: Writable, signal: AbortSignal): Promise<void> {
  // Left to itself, the SDK would let a command run on for two seconds after an abort.
  const stopping = addAbortListener(signal, async () => {
    await Promise.race([session.interrupt().catch(() => {}), sleep(1)]);
    session.close();
  });
  try {
    for await (const message of session) if (!signal.aborted) messages.write(message);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    stopping[Symbol.dispose]();
    await session.return();
  }
  signal.throwIfAborted();
}

async function equipped(options: Options, turn: Turn, folder: string): Promise<Options> {
  const { url, agent, headers } = turn.link.endpoint;
  const hasTools = (await listTools(turn)).length > 0;

  const hooks = { ...options.hooks };
  const hook = (input: HookInput) => answer(input, turn, repositoryAround(folder)?.checkout);
  for (const event of ["UserPromptSubmit", "PreToolUse", "Stop"] as const) {
    hooks[event] = [...(hooks[event] ?? []), { hooks: [hook], timeout: LINGER + 30 }];
  }
  const owners = enclosingOwners();
  return {
    ...options,
    // The turn has its signal, and `relay` acts on it.
    abortController: undefined,
    hooks,
    env: {
      ...(options.env ?? process.env),
      // The hooks that `iacp setup` installed would make it a second agent, whom the first one's leases keep out.
      IACP_OFF: "1",
      // An `iacp` command that it runs acts as this agent, inside its leases.
      IACP_URL: url,
      IACP_AGENT: agent,
      IACP_OWNER: owners.pop(),
      IACP_WITHIN: owners.join(" "),
    },
    ...(hasTools && {
      mcpServers: { ...options.mcpServers, iacp: { type: "http", url: `${url}/mcp`, headers, alwaysLoad: true } },
      allowedTools: [...(options.allowedTools ?? []), "mcp__iacp"],
    }),
  };
}

async function answer(input: HookInput, turn: Turn, checkout: Report["checkout"]): Promise<HookJSONOutput> {
  const { signal } = turn;
  const report = (fields: Report) => turn.tell((hub) => hub.hooks.report({ checkout, ...fields }, { signal }));

  switch (input.hook_event_name) {
    case "UserPromptSubmit":
      return { hookSpecificOutput: { hookEventName: "UserPromptSubmit", additionalContext: turn.briefing } };
    case "PreToolUse": {
      // A model that calls a tool has read its prompt.
      await turn.confirm();
      const { file_path, notebook_path } = input.tool_input as Record<string, string | undefined>;
      const file = EDIT_TOOLS.includes(input.tool_name) && (file_path ?? notebook_path);
      if (!(file && checkout)) return {};
      const guidance = await report({ moment: "edit", paths: [realPath(path.resolve(input.cwd, file))] });
      if (!guidance?.text) return {};
      // Never `allow`: that would skip the program's own permissions.
      const denial = { permissionDecision: "deny", permissionDecisionReason: guidance.text } as const;
      const verdict = guidance.proceed ? { additionalContext: guidance.text } : denial;
      return { hookSpecificOutput: { hookEventName: "PreToolUse", ...verdict } };
    }
    case "Stop": {
      await turn.confirm();
      // Passing would show the agent as idle, so that is left to the last of its runs.
      let guidance = turn.isAlone ? await report({ moment: "stop" }) : undefined;
      if (guidance?.is_waiting) guidance = await report({ moment: "stop", wait: LINGER });
      return guidance && !guidance.proceed ? { decision: "block", reason: turn.handOver(guidance) } : {};
    }
    default:
      return {};
  }
}
