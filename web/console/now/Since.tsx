// What happened while the person was away, in the hub's words. What is still open is the rest of the view.

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../hub/calls";
import { Empty, Folded, Panel, Pending } from "../parts/Panel";
import { PERIODS } from "../parts/Period";
import { timeOfDay } from "../parts/time";
import { useLeftAt } from "./absence";

const HEADINGS = [
  ["finished", "Finished"],
  ["decided", "Decided"],
  ["failed", "Failed"],
] as const;
const LONGEST_SECONDS = 31 * 86_400;

export function Since() {
  const leftAt = useLeftAt();
  // 0 stands for the person's own absence.
  const [period, setPeriod] = useState(leftAt ? 0 : 3600);
  const away = () => Math.min(Math.max(1, (Date.now() - (leftAt ?? 0)) / 1000), LONGEST_SECONDS);
  const { data, error } = useQuery({
    queryKey: ["summary.get", period, leftAt],
    queryFn: () => call("summary.get", { seconds: period || away() }),
  });
  const choice = (
    <select aria-label="Period" value={period} onChange={(event) => setPeriod(Number(event.target.value))}>
      {leftAt && <option value={0}>Since {timeOfDay(leftAt)}</option>}
      {PERIODS.map(({ title, seconds }) => (
        <option key={seconds} value={seconds}>
          The last {title.toLowerCase()}
        </option>
      ))}
    </select>
  );
  return (
    <Panel title="Since I left" aside={choice}>
      {!data && <Pending error={error} />}
      {data && (
        <div className="columns happenings">
          {HEADINGS.map(([field, heading]) => (
            <section key={field} aria-label={heading}>
              <h3>{heading}</h3>
              {!data[field].length && <p className="muted">Nothing.</p>}
              <Folded items={[...data[field].entries()].toReversed()} first={6}>
                {([index, { at, text }]) => (
                  <li key={index} className="entry">
                    <bdi>{text}</bdi>
                    <time dateTime={at}>{timeOfDay(at)}</time>
                  </li>
                )}
              </Folded>
            </section>
          ))}
        </div>
      )}
      {data?.is_cut && <Empty title="The oldest is left out.">So much happened. Choose a shorter time.</Empty>}
    </Panel>
  );
}
