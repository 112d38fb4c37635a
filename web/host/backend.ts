/** The host's Python half, which holds the conversation and makes every MCP call. See its commands.py. */

import type { CallToolResult, ContentBlock, ReadResourceResult, Tool } from "@modelcontextprotocol/client";
import type { McpUiResourceMeta } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useEffect, useState } from "react";

export type Fields = Record<string, unknown>;

export interface Call {
  kind: "call";
  id: string;
  by: "model" | "widget" | "sidebar";
  tool: string;
  arguments: Fields;
  is_by_hand: boolean;
  has_widget: boolean;
  times_sent: number;
  result?: CallToolResult;
  failure?: string;
  traceback?: string;
  for_model?: string;
}

export interface Remark {
  kind: "user" | "reply" | "message" | "context" | "problem";
  id: string;
  text: string;
  is_dropped: boolean;
  is_replaced: boolean;
  for_model?: string;
}

export type Entry = Call | Remark;

export interface Snapshot {
  version: number;
  name: string;
  url: string;
  model: string | null;
  is_answering: boolean;
  instructions: string;
  offered: Tool[];
  sidebar: Tool[];
  switches: { fault: string; effect: string; is_on: boolean }[];
  entries: Entry[];
  crash: string | null;
}

export interface LoadedWidget {
  html: string;
  settings: McpUiResourceMeta;
  tool: Tool;
  arguments: Fields;
  view_state: Fields | null;
}

interface Commands {
  watch(given: { after: number }): Snapshot;
  new_conversation(given: object): null;
  relist(given: object): null;
  switch(given: { fault: string; is_on: boolean }): null;
  say(given: { text: string }): null;
  call_for_model(given: { tool: string; arguments: Fields }): null;
  open_from_sidebar(given: { tool: string }): null;
  load_widget(given: { id: string }): LoadedWidget;
  opening_result(given: { id: string }): CallToolResult | null;
  call_for_widget(given: { tool: string; arguments: Fields }): CallToolResult;
  read_resource(given: { uri: string }): ReadResourceResult;
  follow_up(given: { id: string; kind: "message" | "context"; content: ContentBlock[]; structured?: unknown }): null;
  save_view_state(given: { id: string; state: Fields | null }): null;
}

const RECONNECT_MS = 2000;

export async function send<Name extends keyof Commands>(
  name: Name,
  given: Parameters<Commands[Name]>[0],
): Promise<ReturnType<Commands[Name]>> {
  const response = await fetch(`/commands/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${location.hash.slice(1)}` },
    body: JSON.stringify(given),
  }).catch(() => {
    throw new Error("The host does not answer. Is `iacp app dev` still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** For a call's promise: the conversation itself shows why it failed. */
export function shownInTranscript() {}

export function useSnapshot(): { snapshot?: Snapshot; problem?: string } {
  const [state, setState] = useState<{ snapshot?: Snapshot; problem?: string }>({});
  useEffect(() => {
    let isWatching = true;
    const watch = (after: number) => {
      if (!isWatching) return;
      send("watch", { after }).then(
        (snapshot) => {
          setState({ snapshot });
          watch(snapshot.version);
        },
        (error: Error) => {
          setState((last) => ({ ...last, problem: error.message }));
          setTimeout(watch, RECONNECT_MS, -1);
        },
      );
    };
    watch(-1);
    return () => {
      isWatching = false;
    };
  }, []);
  return state;
}
