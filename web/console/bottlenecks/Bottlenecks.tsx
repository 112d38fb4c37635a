import "./bottlenecks.css";
import { useRead } from "../hub/queries";
import { Panel, Pending } from "../parts/Panel";
import { Periods, usePeriod } from "../parts/Period";
import { Ranking } from "./Ranking";
import { Blockages, Tasks, Unanswered } from "./waits";

export function Bottlenecks() {
  const { data, error } = useRead("bottlenecks.get", { seconds: usePeriod().seconds });
  return (
    <>
      <Panel title="Time lost to waiting" aside={<Periods />}>
        {data ? <Ranking resources={data.resources} total={data.total} /> : <Pending error={error} />}
      </Panel>
      {data && (
        <div className="columns">
          <Blockages blockages={data.blockages} />
          <Tasks />
          <Unanswered items={data.unanswered} />
        </div>
      )}
    </>
  );
}
