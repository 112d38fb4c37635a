// Joins the hub's lists into what each agent is doing, the stuck ones first.

import type { Agent, Blockage, Lease, MailCount, Need, Task } from "../generated";

export interface Standing {
  agent: Agent;
  /** An agent that has a place in line is `waiting`, whatever else it does meanwhile. */
  state: Agent["state"] | "waiting";
  since: string;
  isOnYou: boolean;
  holds: Lease[];
  waits: { lease: Lease; behind?: string }[];
  tasks: Task[];
  mail?: MailCount;
}

export interface Lists {
  agents: Agent[];
  leases: Lease[];
  tasks: Task[];
  needs: Need[];
  blockages: Blockage[];
  counts: Record<string, MailCount>;
}

export const STATES = ["blocked", "waiting", "working", "idle"] as const;

export function standings({ agents, leases, tasks, needs, blockages, counts }: Lists): Standing[] {
  // A conflict can also end by itself. These cannot.
  const onYou = new Set(needs.flatMap((need) => (need.is_yours && need.kind !== "conflict" ? need.holds_up : [])));
  const behind = new Map(blockages.map(({ waiter, holders }) => [waiter.id, holders[0]?.holder]));
  const leasesOf = grouped(leases, (lease) => lease.holder);
  const tasksOf = grouped(tasks, (task) => task.claimant);

  function standing(agent: Agent): Standing {
    const own = leasesOf.get(agent.id) ?? [];
    const queued = own.filter((lease) => lease.status === "queued");
    return {
      agent,
      state: queued[0] ? "waiting" : agent.state,
      since: queued[0]?.requested_at ?? agent.since,
      isOnYou: onYou.has(agent.id),
      holds: own.filter((lease) => lease.status === "granted" && lease.kind !== "claim"),
      waits: queued.map((lease) => ({ lease, behind: behind.get(lease.id) })),
      tasks: tasksOf.get(agent.id) ?? [],
      mail: Object.hasOwn(counts, agent.id) ? counts[agent.id] : undefined,
    };
  }

  // The others are in order of name, so that rows keep still while agents take turns.
  const stuckSince = (each: Standing) => (isStuck(each) ? Date.parse(each.since) : Number.MAX_SAFE_INTEGER);
  return agents
    .map(standing)
    .sort((a, b) => +b.isOnYou - +a.isOnYou || stuckSince(a) - stuckSince(b) || (a.agent.id < b.agent.id ? -1 : 1));
}

function isStuck({ state }: Standing): boolean {
  return state === "blocked" || state === "waiting";
}

export function matches({ agent, state, holds, waits }: Standing, filter: string): boolean {
  const resources = [...holds, ...waits.map((wait) => wait.lease)].flatMap((lease) => lease.resources);
  const words = [agent.id, agent.role, agent.checkout?.repo, agent.checkout?.branch, agent.detail, state, ...resources];
  return words.join(" ").toLowerCase().includes(filter.trim().toLowerCase());
}

function grouped<T, K>(items: T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
