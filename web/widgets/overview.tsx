import { Button, Card, mount, Outcome, useWidget } from "@iacp/handoff";
import type { AgentLine, OverviewWidget, Row } from "./generated";
import { Reply } from "./parts/Reply";
import "./parts/widgets.css";

const AGENTS_UNFOLDED = 6;
const STATES = ["blocked", "paused", "waiting", "working", "idle"];

function Overview() {
  const { view, pending, act } = useWidget<OverviewWidget>();
  // A host may replay a view that an earlier release made, which lacks these.
  const { counts = {}, pauses = [] } = view;
  const open = view.rows.filter((row) => !row.outcome).length + view.more;
  const refresh = (
    <Button settles isBusy={pending?.event === "refreshed"} onClick={() => act("refreshed", {})}>
      Refresh
    </Button>
  );
  return (
    <Card title={headline(open, counts.blocked)} text={view.more ? `${view.more} not listed.` : undefined} actions={refresh}>
      {pauses.map((pause) => (
        <p key={pause} className="state paused">
          {pause}
        </p>
      ))}
      {view.rows.length > 0 && (
        <ol className="needs">
          {view.rows.map((row) => (
            <Need key={`${row.kind} ${row.id ?? (row.key || row.number)}`} row={row} />
          ))}
        </ol>
      )}
      <Agents agents={view.agents} counts={counts} />
    </Card>
  );
}

/** An agent can be blocked on another person, or on a lease that was left with its holder. */
function headline(open: number, blocked = 0): string {
  if (open) return `${open} ${open === 1 ? "thing needs" : "things need"} you`;
  if (blocked) return `${blocked} ${blocked === 1 ? "agent is" : "agents are"} blocked, but not on you`;
  return "Nothing needs you";
}

function Need({ row }: { row: Row }) {
  return (
    <li>
      {row.number ? <span className="number">{row.number}</span> : <span className="number new">new</span>}
      <div>
        <p className={row.is_cut ? "title cut" : "title"}>{row.title}</p>
        <p className="muted">{row.detail}</p>
        {row.in_line?.length > 0 && <p className="muted">In line: {row.in_line.join(", ")}</p>}
        {row.outcome ? <Outcome>{row.outcome}</Outcome> : row.id !== null && <Decide row={row} id={row.id} />}
      </div>
    </li>
  );
}

function Decide({ row, id }: { row: Row; id: number }) {
  const { pending, act } = useWidget<OverviewWidget>();
  if (row.is_cut) {
    const isBusy = pending?.event === "unfolded" && pending.data.question === id;
    return (
      <div className="choices">
        <Button settles isBusy={isBusy} onClick={() => act("unfolded", { question: id })}>
          Read all of it
        </Button>
      </div>
    );
  }
  if (row.kind === "question") {
    return (
      <Reply
        question={id}
        revision={row.shows?.revision}
        options={row.options}
        pending={pending?.event === "answered" ? pending.data : null}
        onAnswer={(answer) => act("answered", answer)}
      />
    );
  }
  const revoking = pending?.event === "settled" && pending.data.lease === id ? pending.data.revoke : null;
  const settle = (revoke: boolean) => () => act("settled", { lease: id, revoke, waiters: row.shows?.waiters });
  return (
    <div className="choices">
      <Button settles isBusy={revoking === false} onClick={settle(false)}>
        Leave it
      </Button>
      <Button className="risky" settles isBusy={revoking === true} onClick={settle(true)}>
        Revoke for the waiter
      </Button>
    </div>
  );
}

function Agents({ agents, counts }: { agents: AgentLine[]; counts: Record<string, number> }) {
  if (!agents.length) return <p className="muted">No agent is here. Run iacp setup in a repository, and open one.</p>;
  const tally = STATES.filter((state) => counts[state]).map((state) => `${counts[state]} ${state}`);
  const unlisted = Object.values(counts).reduce((sum, count) => sum + count, 0) - agents.length;
  return (
    <details open={agents.length <= AGENTS_UNFOLDED}>
      <summary>Agents: {tally.join(", ")}</summary>
      <ul className="agents">
        {agents.map((agent) => (
          <li key={agent.id}>
            <b>{agent.id}</b>
            <span className={`state ${agent.state}`}>
              {agent.state} {agent.since}
            </span>
            <span className="muted">{[agent.where, agent.detail].filter(Boolean).join(" · ")}</span>
          </li>
        ))}
        {unlisted > 0 && <li className="muted">and {unlisted} more</li>}
      </ul>
    </details>
  );
}

mount(Overview);
