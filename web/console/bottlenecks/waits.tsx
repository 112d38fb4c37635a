// What waits at this moment: agents for leases, tasks for each other, and requests for an answer.

import type { Blockage, Item } from "../generated";
import { useOpenTasks, useRead } from "../hub/queries";
import { Resources, Who } from "../parts/names";
import { Empty, Folded, Panel, Pending } from "../parts/Panel";
import { Span } from "../parts/time";
import { threadOf } from "../route";
import { OPEN, standing } from "../tasks/standing";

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
  const tasks = data?.toSorted((a, b) => OPEN.indexOf(a.status) - OPEN.indexOf(b.status)) ?? [];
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
              <p className="muted">{standing(task, tasks)}</p>
            </div>
            <Span since={task.created_at} />
          </li>
        )}
      </Folded>
    </Panel>
  );
}

export function Unanswered({ items }: { items: Item[] }) {
  const progress = useRead("inbox.deliveries", { messages: items.map((item) => item.message_id) }).data?.progress;
  const fateOf = ({ message_id: id, role, owner }: Item) =>
    progress?.find((each) => each.message_id === id)?.fates.find((each) => each.recipient === (role ?? owner))?.text;
  return (
    <Panel title="Unanswered requests">
      {!items.length && <Empty title="No request is open.">One stays here until it is answered or dismissed.</Empty>}
      <Folded items={items} first={UNFOLDED}>
        {(item) => (
          <li key={item.id}>
            <a className="entry" href={threadOf(item.message)}>
              <span className="lines">
                <bdi>{item.message.text}</bdi>
                <span className="muted whole">
                  {item.message.sender} to {item.offer ? "any agent" : item.owner}
                  {fateOf(item) && ` · ${fateOf(item)}`}
                </span>
              </span>
              <Span since={item.message.at} />
            </a>
          </li>
        )}
      </Folded>
    </Panel>
  );
}
