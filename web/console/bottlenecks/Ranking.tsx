// Resources by the time that agents lost to them, with what became of their leases.

import { useState } from "react";
import type { Contention } from "../generated";
import { Resources } from "../parts/names";
import { Empty } from "../parts/Panel";
import { exactly } from "../parts/durations";

const UNFOLDED = 8;

const COUNTS = [
  ["waiting", "Waiting now"],
  ["granted", "Granted"],
  ["denied", "Denied"],
  ["expired", "Expired"],
  ["preempted", "Pre-empted"],
] as const;

export function Ranking({ resources, total }: { resources: Contention[]; total: Contention }) {
  const [isWhole, setWhole] = useState(false);
  const [worst] = resources;
  if (!worst) {
    return (
      <Empty title="Nothing was leased in this period.">
        Choose a longer one. Agents lease the files that they edit, and whatever they ask for.
      </Empty>
    );
  }
  return (
    <>
      <dl className="totals">
        <div>
          <dt className="muted">Time lost</dt>
          <dd>{exactly(total.waited)}</dd>
        </div>
        {COUNTS.map(([field, title]) => (
          <div key={field}>
            <dt className="muted">{title}</dt>
            <dd>{total[field].toLocaleString()}</dd>
          </div>
        ))}
      </dl>
      <div className="ranking">
        <table>
          <thead>
            <tr>
              <th>Resource</th>
              <th>Time lost</th>
              <th className="number">Waits</th>
              {COUNTS.map(([field, title]) => (
                <th key={field} className="number">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {resources.slice(0, isWhole ? undefined : UNFOLDED).map((each) => (
              <tr key={each.resource}>
                <th scope="row">
                  <Resources names={[each.resource]} />
                </th>
                <td className="lost">
                  {exactly(each.waited)}
                  <i style={{ scale: `${each.waited / (worst.waited || 1)} 1` }} />
                </td>
                {[each.waits, ...COUNTS.map(([field]) => each[field])].map((number, column) => (
                  <td key={column} className={number ? "number" : "number none"}>
                    {number.toLocaleString()}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {!isWhole && resources.length > UNFOLDED && (
        <button className="plain more" onClick={() => setWhole(true)}>
          Show {resources.length - UNFOLDED} more
        </button>
      )}
    </>
  );
}
