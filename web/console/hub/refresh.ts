// An event is a hint, and the lists are the truth: it marks them stale, and they are read again in batches.

import type { Query } from "@tanstack/react-query";
import type { Operation } from "./calls";
import { queries } from "./queries";

const NOW: Operation[] = ["agents.statuses", "attention.get"];
const INSIGHTS: Operation[] = ["timeline.get", "bottlenecks.get"];

const MAIL: Operation[] = ["messages.history", "messages.search", "inbox.deliveries", "inbox.list"];

// By an event's noun, or by its whole type.
const STALE_AFTER: Record<string, Operation[]> = {
  agent: ["agents.list", ...NOW, "channels.list", "timeline.get"],
  "agent.joined": MAIL,
  "agent.left": MAIL,
  message: [...MAIL, "channels.list", ...NOW, "bottlenecks.get"],
  inbox: [...MAIL, ...NOW, "bottlenecks.get"],
  request: [...MAIL, "summary.get"],
  lease: ["leases.list", "leases.get", ...NOW, ...INSIGHTS],
  task: ["tasks.list", ...NOW, "summary.get"],
  pause: [...NOW, "summary.get"],
  conflict: ["conflicts.list", "attention.get"],
  file: ["changes.list"],
  note: ["notes.list"],
};

const stale = new Set<Operation>();
const refreshing = new Set<Operation>();

export function refreshAfter(eventType: string) {
  for (const name of [eventType.split(".")[0]!, eventType]) STALE_AFTER[name]?.forEach(refresh);
}

export function refreshEverything() {
  new Set(Object.values(STALE_AFTER).flat()).forEach(refresh);
}

async function refresh(operation: Operation) {
  stale.add(operation);
  if (refreshing.has(operation)) return;
  refreshing.add(operation);
  const predicate = (query: Query) => query.queryKey[0] === operation;
  while (stale.has(operation)) {
    // A read that is under way may have begun before the event, so it does not count.
    await queries.refetchQueries({ predicate, fetchStatus: "fetching" }, { cancelRefetch: false });
    stale.delete(operation);
    const began = performance.now();
    await queries.invalidateQueries({ predicate });
    // A slow answer earns a longer rest, so that watching a busy hub does not slow it.
    const rest = Math.max(INSIGHTS.includes(operation) ? 2000 : 500, 4 * (performance.now() - began));
    await new Promise((resolve) => setTimeout(resolve, Math.min(rest, 10_000)));
  }
  refreshing.delete(operation);
}
