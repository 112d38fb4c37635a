// Where an open task stands, in words.

import type { Task } from "../generated";

export const OPEN: Task["status"][] = ["waiting", "ready", "claimed"];

/** Who has an open task, or what it waits for. `open` holds all the open ones. */
export function standing(task: Task, open: Task[]): string {
  if (task.status === "claimed") return `claimed by ${task.claimant}`;
  if (task.offered_to) return `offered to ${task.offered_to}`;
  const taker = task.assignee ?? (task.dispatch ? "the next idle agent" : "anyone");
  if (task.status === "ready") return `ready for ${taker} to claim`;
  const titleOf = (id: number) => open.find((each) => each.id === id)?.title ?? "(ended undone)";
  const named = (each: number | string) =>
    typeof each === "string" ? `${each} to be idle` : `#${each} ${titleOf(each)}`;
  return `waits for ${task.waits_for.map(named).join(", ")}, then goes to ${taker}`;
}
