import { Button, Card, mount, Outcome, useWidget } from "@iacp/handoff";
import type { AgentLine, OverviewWidget, Row } from "./generated";
import { Reply } from "./parts/Reply";
import "./parts/widgets.css";

const AGENTS_UNFOLDED = 6;

function Overview() {
  const { view, pending, act } = useWidget<OverviewWidget>();
  const open = view.rows.filter((row) => !row.outcome).length + view.more;
  const title = open ? `${open} ${open === 1 ? "thing needs" : "things need"} you` : "Nothing needs you";
  const refresh = (
    <Button settles isBusy={pending?.event === "refreshed"} onClick={() => act("refreshed", {})}>
      Refresh
    </Button>
  );
  return (
    <Card title={title} text={view.more ? `The first ${view.rows.length} are listed.` : undefined} actions={refresh}>
      {view.pauses.map((pause) => (
        <p key={pause} className="state paused">
          {pause}
        </p>
      ))}
      {view.rows.length > 0 && (
        <ol className="needs">
          {view.rows.map((row) => (
            <Need key={`${row.kind} ${row.id ?? row.title}`} row={row} />
          ))}
        </ol>
      )}
      <Agents agents={view.agents} />
    </Card>
  );
}

function Need({ row }: { row: Row }) {
  return (
    <li>
      <span className="number">{row.number}</span>
      <div>
        <p className="title">{row.title}</p>
        <p className="muted">{row.detail}</p>
        {row.outcome ? <Outcome>{row.outcome}</Outcome> : row.id !== null && <Decide row={row} id={row.id} />}
      </div>
    </li>
  );
}

function Decide({ row, id }: { row: Row; id: number }) {
  const { pending, act } = useWidget<OverviewWidget>();
  if (row.kind === "question") {
    const answering = pending?.event === "answered" ? pending.data : null;
    return <Reply question={id} options={row.options} pending={answering} onAnswer={(data) => act("answered", data)} />;
  }
  const revoking = pending?.event === "settled" && pending.data.lease === id ? pending.data.revoke : null;
  const settle = (revoke: boolean) => () => act("settled", { lease: id, revoke });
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

function Agents({ agents }: { agents: AgentLine[] }) {
  if (!agents.length) return <p className="muted">No agent is here. Run iacp setup in a repository, and open one.</p>;
  const counts = ["blocked", "paused", "waiting", "working", "idle"]
    .map((state) => [agents.filter((agent) => agent.state === state).length, state])
    .filter(([count]) => count);
  return (
    <details open={agents.length <= AGENTS_UNFOLDED}>
      <summary>Agents: {counts.map((count) => count.join(" ")).join(", ")}</summary>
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
      </ul>
    </details>
  );
}

mount(Overview);
