import { useState } from "react";
import type { AgentStatus } from "../generated";
import { useRead } from "../hub/queries";
import { Who, withoutHost } from "../parts/names";
import { Empty, Folded, Panel, Pending } from "../parts/Panel";
import { Span } from "../parts/time";
import { Details } from "./Details";

export function Agents() {
  const [filter, setFilter] = useState("");
  const { data, error } = useRead("agents.statuses", { limit: 1000 });
  const all = data?.statuses ?? [];
  const found = all.filter((each) => matches(each, filter));
  const aside = data && all.length > 0 && (
    <>
      <Census counts={data.counts} />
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
      {!data && <Pending error={error} />}
      {data && !all.length && (
        <Empty title="No agent is here.">
          Run <code>iacp setup</code> in a repository and start a coding agent there, or try{" "}
          <code>iacp demo --console</code>.
        </Empty>
      )}
      {all.length > 0 && !found.length && <Empty title="No agent matches.">Try a name, a branch or a resource.</Empty>}
      <Folded items={found} first={50}>
        {(each) => <Row key={each.agent.id} status={each} />}
      </Folded>
    </Panel>
  );
}

function matches({ agent, name, state, where, doing, waits, holds }: AgentStatus, filter: string): boolean {
  const words = [agent.id, name, state, where, ...doing, ...waits.map((wait) => wait.text), holds];
  return words.join(" ").toLowerCase().includes(filter.trim().toLowerCase());
}

function Census({ counts }: { counts: Record<string, number> }) {
  return (
    <p className="legend">
      {Object.entries(counts).map(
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

function Row({ status }: { status: AgentStatus }) {
  const { agent, state, since, is_on_you: isOnYou, where, doing, waits, holds, mail } = status;
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <button className="agent" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <span className="lines">
          <Who id={agent.id} />
          <bdi className="where muted" title={where}>
            {withoutHost(where) || "no repository"}
          </bdi>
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
          {[...waits.map((wait) => wait.text), ...doing].slice(0, 3).map((line, index) => (
            <bdi key={line} className={`${index ? "muted" : ""} ${index < waits.length ? "whole" : ""}`} title={line}>
              {line}
            </bdi>
          ))}
        </span>
        <span className="lines holds">
          {holds && (
            <span className="whole">
              <span className="muted">holds</span> <code>{holds}</code>
            </span>
          )}
        </span>
        <span className="mail muted">{mail}</span>
      </button>
      {isOpen && <Details agent={agent} />}
    </li>
  );
}
