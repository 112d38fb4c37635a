// What components read and write. An answer is cached under its operation's name, by which events make it stale.

import { QueryClient, useMutation, useQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { call, type Gives, type Operation, type Takes } from "./calls";
import { session } from "./session";

export const queries = new QueryClient({
  defaultOptions: {
    // A hub on this machine needs no network. Windows of time move on with no event, hence the interval.
    queries: { networkMode: "always", retry: false, refetchOnWindowFocus: false, refetchInterval: 15_000 },
    mutations: { networkMode: "always" },
  },
});

// The next person may be in another workspace.
session.subscribe(() => queries.clear());

export function useRead<O extends Operation>(operation: O, body: Takes<O>) {
  return useQuery({ queryKey: [operation, body], queryFn: () => call(operation, body) });
}

/** It goes on in a hidden tab, whose title gives the count. */
export function useAttention() {
  const queryFn = () => call("attention.get", {});
  return useQuery({ queryKey: ["attention.get"], queryFn, refetchIntervalInBackground: true });
}

type Listing = "agents.list" | "notes.list" | "tasks.list";

function useAll<O extends Listing, T>(operation: O, body: Takes<O>, itemsOf: (page: Gives<O>) => T[]) {
  const queryFn = async () => {
    const items: T[] = [];
    let cursor: string | null = null;
    do {
      const page: Gives<O> = await call(operation, { ...body, limit: 1000, cursor });
      items.push(...itemsOf(page));
      cursor = page.next;
    } while (cursor);
    return items;
  };
  return useQuery({ queryKey: [operation, body], queryFn });
}

export const useAgents = () => useAll("agents.list", {}, (page) => page.agents);
export const useNotes = () => useAll("notes.list", {}, (page) => page.notes);
export const useOpenTasks = () =>
  useAll("tasks.list", { statuses: ["waiting", "ready", "claimed"] }, (page) => page.tasks);
export const useEndedTasks = () =>
  useAll("tasks.list", { statuses: ["done", "failed", "cancelled"] }, (page) => page.tasks);

/** Trying the same write again uses the same idempotency key, in case only its answer was lost. */
export function useWrite<O extends Operation>(operation: O) {
  const attempt = useRef<{ body: string; key: string }>(null);
  return useMutation({
    async mutationFn(given: Takes<O>) {
      const body = JSON.stringify(given);
      if (attempt.current?.body !== body) attempt.current = { body, key: newKey() };
      const answer = await call(operation, given, attempt.current.key);
      attempt.current = null;
      return answer;
    },
    // A refusal often means that the page is behind.
    onSettled: () => void queries.invalidateQueries(),
  });
}

/** `randomUUID` is missing from a page that another machine serves over plain HTTP. */
function newKey(): string {
  return [Date.now(), ...crypto.getRandomValues(new Uint32Array(3))].join("-");
}
