import { useState } from "react";
import { useAgents, useAttention, useLeases, useOpenTasks, useRead } from "../hub/queries";
import { Resources, Where, Who } from "../parts/names";
import { Empty, Folded, Panel, Pending } from "../parts/Panel";
import { Span } from "../parts/time";
import { Details } from "./Details";
import { matches, type Standing, standings, STATES } from "./standing";

const LEASES_NAMED = 2;

export function Agents() {
  const [filter, setFilter] = useState("");
  const agents = useAgents();
  const all = standings({
    agents: agents.data ?? [],
    leases: useLeases().data ?? [],
    tasks: useOpenTasks().data ?? [],
    needs: useAttention().data?.needs ?? [],
    // Only who waits now is wanted, so the window is the shortest.
    blockages: useRead("bottlenecks.get", { seconds: 1 }).data?.blockages ?? [],
    counts: useRead("inbox.counts", {}).data?.counts ?? {},
  });
  const found = all.filter((each) => matches(each, filter));
  const aside = all.length > 0 && (
    <>
      <Census all={all} />
      <input
        type="search"
        aria-label="Filter agents"
        placeholder="Filter"
        value={filter}
        onChange={(event) => setFilter(event.target.value)}
      />
    </>
  );
  return (
    <Panel title="Agents" aside={aside}>
      {!agents.data && <Pending error={agents.error} />}
      {agents.data?.length === 0 && (
        <Empty title="No agent is here.">
          Run <code>iacp setup</code> in a repository and start a coding agent there, or try{" "}
          <code>iacp demo --console</code>.
        </Empty>
      )}
      {all.length > 0 && !found.length && <Empty title="No agent matches.">Try a name, a branch or a resource.</Empty>}
      <Folded items={found} first={50}>
        {(each) => <Row key={each.agent.id} standing={each} />}
      </Folded>
    </Panel>
  );
}

function Census({ all }: { all: Standing[] }) {
  const counts = STATES.map((state) => [state, all.filter((each) => each.state === state).length] as const);
  return (
    <p className="legend">
      {counts.map(
        ([state, number]) =>
          number > 0 && (
            <span key={state} className={`dot ${state}`}>
              {number} {state}
            </span>
          ),
      )}
    </p>
  );
}

function Row({ standing }: { standing: Standing }) {
  const { agent, state, since, isOnYou, holds, waits, tasks, mail } = standing;
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <button className="agent" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <span className="lines">
          <Who id={agent.id} />
          <Where agent={agent} />
        </span>
        <span className="lines state">
          <span className={`dot ${state}`}>
            {state}
            {isOnYou && <span className="tag urgent">on you</span>}
          </span>
          <span className="muted">
            for <Span since={since} />
          </span>
        </span>
        <span className="lines doing">
          {waits.slice(0, LEASES_NAMED).map(({ lease, behind }) => (
            <span key={lease.id}>
              in line for <Resources names={lease.resources} />{" "}
              {behind && <span className="muted">behind {behind}</span>}
            </span>
          ))}
          {agent.detail && <bdi className={waits.length ? "muted" : undefined}>{agent.detail}</bdi>}
          {tasks[0] && (
            <span className="muted">
              task #{tasks[0].id} <bdi>{tasks[0].title}</bdi>
            </span>
          )}
        </span>
        <span className="lines holds">
          {holds.slice(0, LEASES_NAMED).map((lease) => (
            <span key={lease.id}>
              <span className="muted">holds</span> <Resources names={lease.resources} />
            </span>
          ))}
          {holds.length > LEASES_NAMED && <span className="muted">and {holds.length - LEASES_NAMED} more</span>}
        </span>
        <span className="mail muted">{mail && (mail.unread ? `${mail.unread} unread` : `${mail.open} to answer`)}</span>
      </button>
      {isOpen && <Details standing={standing} />}
    </li>
  );
}
