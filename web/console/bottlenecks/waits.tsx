// What waits at this moment: agents for leases, tasks for each other, and requests for an answer.

import type { Blockage, Item, Task } from "../generated";
import { useOpenTasks } from "../hub/queries";
import { Resources, Who } from "../parts/names";
import { Empty, Folded, Panel, Pending } from "../parts/Panel";
import { Span } from "../parts/time";
import { threadOf } from "../route";

const UNFOLDED = 6;

export function Blockages({ blockages }: { blockages: Blockage[] }) {
  return (
    <Panel title="Who waits for whom">
      {!blockages.length && <Empty title="Nobody is in line.">An agent that queues for a lease will show here.</Empty>}
      <Folded items={blockages} first={UNFOLDED}>
        {({ waiter, holders }) => (
          <li key={waiter.id} className="entry">
            <div>
              <Who id={waiter.holder} /> waits for <Resources names={waiter.resources} />
              {holders.slice(0, 3).map((lease) => (
                <p key={lease.id} className="muted">
                  {lease.holder} {lease.status === "queued" ? "is ahead in line" : "holds it"}
                  {lease.reason && ": "}
                  <bdi>{lease.reason}</bdi>
                </p>
              ))}
            </div>
            <Span since={waiter.requested_at} />
          </li>
        )}
      </Folded>
    </Panel>
  );
}

export function Tasks() {
  const { data, error } = useOpenTasks();
  const byId = new Map(data?.map((task) => [task.id, task]));
  const order = ["waiting", "ready", "claimed"];
  const tasks = data?.toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status)) ?? [];
  return (
    <Panel title="Open tasks">
      {!data && <Pending error={error} />}
      {data?.length === 0 && (
        <Empty title="No task is open.">
          Make one with <code>iacp task create</code>.
        </Empty>
      )}
      <Folded items={tasks} first={UNFOLDED}>
        {(task) => (
          <li key={task.id} className="entry">
            <div>
              <span className="muted">#{task.id}</span> <b>{task.title}</b>
              <p className="muted">{awaited(task, byId)}</p>
            </div>
            <Span since={task.created_at} />
          </li>
        )}
      </Folded>
    </Panel>
  );
}

function awaited(task: Task, open: Map<number, Task>): string {
  if (task.status === "claimed") return `claimed by ${task.claimant}`;
  if (task.status === "ready") return `ready for ${task.assignee ?? "anyone"} to claim`;
  const named = (each: number | string) =>
    typeof each === "string" ? `${each} to be idle` : `#${each} ${open.get(each)?.title ?? "(ended undone)"}`;
  return `waits for ${task.waits_for.map(named).join(", ")}`;
}

export function Unanswered({ items }: { items: Item[] }) {
  return (
    <Panel title="Unanswered requests">
      {!items.length && <Empty title="No request is open.">One stays here until it is answered or dismissed.</Empty>}
      <Folded items={items} first={UNFOLDED}>
        {({ id, owner, offer, status, message }) => (
          <li key={id}>
            <a className="entry" href={threadOf(message)}>
              <span className="lines">
                <bdi>{message.text}</bdi>
                <span className="muted">
                  {message.sender} to {offer ? "any agent" : owner} · {status === "unread" ? "not seen" : "seen"}
                </span>
              </span>
              <Span since={message.at} />
            </a>
          </li>
        )}
      </Folded>
    </Panel>
  );
}
