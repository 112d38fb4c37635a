import "./timeline.css";
import { useEffect, useRef, useState } from "react";
import type { Lane, Timeline as Answer } from "../generated";
import { useRead } from "../hub/queries";
import { Who, withoutHost } from "../parts/names";
import { Empty, Panel, Pending } from "../parts/Panel";
import { Periods, usePeriod } from "../parts/Period";
import { Chart } from "./Chart";
import { AXIS_HEIGHT, LANE_HEIGHT, TRACKS } from "./series";
import { Stretches } from "./Stretches";

const LANES = 50;

export function Timeline() {
  const { seconds } = usePeriod();
  const aside = (
    <>
      <p className="legend">
        {TRACKS.map(({ name, title }) => (
          <span key={name} className={`dot ${name}`}>
            {title}
          </span>
        ))}
      </p>
      <Periods />
    </>
  );
  return (
    <Panel title="Timeline" aside={aside}>
      <Pages key={seconds} seconds={seconds} />
    </Panel>
  );
}

function Pages({ seconds }: { seconds: number }) {
  const [cursors, setCursors] = useState<string[]>([]);
  const { data, error } = useRead("timeline.get", { seconds, limit: LANES, cursor: cursors.at(-1) });
  if (!data) return <Pending error={error} />;
  const { next, lanes } = data;
  return (
    <>
      {(next || cursors.length > 0) && (
        <div className="pager">
          <span className="muted">
            Agents {cursors.length * LANES + 1} to {cursors.length * LANES + lanes.length}
          </span>
          <button className="button" disabled={!cursors.length} onClick={() => setCursors(cursors.slice(0, -1))}>
            Previous
          </button>
          <button className="button" disabled={!next} onClick={() => next && setCursors([...cursors, next])}>
            Next
          </button>
        </div>
      )}
      {lanes.length ? (
        <Lanes timeline={data} />
      ) : (
        <Empty title="No agent was here in this period.">
          Choose a longer one, or run <code>iacp setup</code> in a repository and start a coding agent there.
        </Empty>
      )}
    </>
  );
}

function Lanes({ timeline }: { timeline: Answer }) {
  const statuses = useRead("agents.statuses", { limit: 1000 }).data?.statuses;
  const present = new Map(statuses?.map(({ agent, where }) => [agent.id, withoutHost(where) || "no repository"]));
  const [chosen, choose] = useState<string>();
  const lane = timeline.lanes.find((each) => each.agent === chosen);
  return (
    <div className="lanes">
      <ul className="list" style={{ paddingTop: AXIS_HEIGHT }}>
        {timeline.lanes.map(({ agent: id }) => {
          return (
            <li key={id} style={{ height: LANE_HEIGHT }}>
              <button className="lines" aria-haspopup="dialog" onClick={() => choose(id)}>
                <Who id={id} />
                <bdi className="where muted">{present.get(id) ?? "offline"}</bdi>
              </button>
            </li>
          );
        })}
      </ul>
      <Chart timeline={timeline} />
      {lane && <InWords timeline={timeline} lane={lane} onClose={() => choose(undefined)} />}
    </div>
  );
}

/** What the chart shows, for a keyboard or a screen reader. */
function InWords({ timeline, lane, onClose }: { timeline: Answer; lane: Lane; onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className="panel" aria-label={lane.agent} onClose={onClose}>
      <header>
        <Who id={lane.agent} />
        <button className="plain" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </header>
      <Stretches timeline={timeline} lane={lane} />
    </dialog>
  );
}
