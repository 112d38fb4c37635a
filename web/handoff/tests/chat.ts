// A widget's session on the real App, joined to the real AppBridge. Each test answers the widget's calls itself.

import { type CallToolResult, InMemoryTransport } from "@modelcontextprotocol/client";
import { App, type McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import { AppBridge } from "@modelcontextprotocol/ext-apps/app-bridge";
import { onTestFinished, vi } from "vitest";
import type { ViewState } from "../src/generated";
import { Session } from "../src/session";

type Fields = Record<string, unknown>;

interface Call {
  name: string;
  args: Record<string, unknown>;
  answer: (result: CallToolResult) => Promise<void>;
  drop: () => Promise<void>;
}

export function viewState(id: string, changes: Partial<ViewState> = {}): ViewState {
  const actions = { paid: "pay", added: "add" };
  return {
    id,
    widget: "basket",
    view: { outcome: null },
    actions,
    proof: "p",
    decision: null,
    report: null,
    is_replaced: false,
    ...changes,
  };
}

export function settled(id: string, changes: Partial<ViewState> = {}): ViewState {
  return viewState(id, { view: { outcome: "Paid" }, decision: { event: "paid", data: {} }, ...changes });
}

export function result(state?: ViewState, output = {}): CallToolResult {
  const structuredContent = { agent_directions: {}, output, ...(state && { view: state.id }) };
  const content = [{ type: "text" as const, text: JSON.stringify(structuredContent) }];
  return { content, structuredContent, ...(state && { _meta: { "iacp/view": state } }) };
}

export function error(output: { code: string; detail: string } & Fields, state?: ViewState): CallToolResult {
  return { ...result(state, output), isError: true };
}

export function stripped(whole: CallToolResult): CallToolResult {
  return { ...whole, _meta: { "host/own": true } };
}

/** Moves the fake clock, and lets every message that is under way arrive. */
export async function pass(milliseconds = 0): Promise<void> {
  await vi.advanceTimersByTimeAsync(milliseconds);
}

export async function openChat(hostContext: McpUiHostContext = { viewState: null }) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());
  const capabilities = { serverTools: {}, message: {}, updateModelContext: {}, viewState: { maxBytes: 1000 } };
  const bridge = new AppBridge(null, { name: "chat", version: "1" }, capabilities, { hostContext });
  const calls: Call[] = [];
  const told = { context: [] as unknown[], messages: [] as unknown[] };
  const saved: unknown[] = [];
  const texts = (content: object[] = []) => content.map((block) => "text" in block && block.text);

  bridge.oncalltool = ({ name, arguments: args = {} }) =>
    new Promise((resolve, reject) => {
      const answer = async (reply: CallToolResult) => pass(void resolve(reply));
      const drop = async () => pass(void reject(new Error("The connection was lost.")));
      calls.push({ name, args, answer, drop });
    });
  bridge.onupdatemodelcontext = async ({ content }) => (told.context.push(...texts(content)), {});
  bridge.onmessage = async ({ content }) => (told.messages.push(...texts(content)), {});
  bridge.onsetviewstate = async ({ state }) => (saved.push(state), {});

  const session = new Session(new App({ name: "basket", version: "1" }, {}, { autoResize: false }), "basket");
  const [hostEnd, widgetEnd] = InMemoryTransport.createLinkedPair();
  await bridge.connect(hostEnd);
  await session.connect(widgetEnd);
  await pass();

  return {
    bridge,
    calls,
    told,
    saved,
    shown: session.store.get,
    deliver: async (delivered: CallToolResult) => pass(void (await bridge.sendToolResult(delivered))),
    press: async (event: string, data = {}) => pass(void session.actor.act(event, data)),
    edit: () => session.actor.noteEdit(),
    retry: async () => pass(void session.store.get().failure!.retry!()),
    /** Takes the oldest call that the test has not looked at. */
    next(): Call {
      const call = calls.shift();
      if (!call) throw new Error("The widget made no call.");
      return call;
    },
  };
}
