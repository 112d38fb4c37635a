import type { Lane, Timeline } from "../generated";
import { Resources } from "../parts/names";
import { exactly } from "../parts/durations";
import { timeOfDay } from "../parts/time";
import { statesOf } from "./series";

interface StretchesProps {
  timeline: Timeline;
  lane: Lane;
  /** Seconds into the window. */
  from?: number;
  to?: number;
  most?: number;
}

/** A lane in words, the latest first. */
export function Stretches({ timeline, lane, from = 0, to = Infinity, most }: StretchesProps) {
  const stretches = [
    ...statesOf(lane).map((each) => ({ ...each, colour: each.label, verb: "" })),
    ...lane.holds.map((each) => ({ ...each, colour: "holding", verb: "held" })),
    ...lane.waits.map((each) => ({ ...each, colour: "waiting", verb: "waited for" })),
  ]
    .filter(({ start, end }) => start <= to && end >= from)
    .sort((a, b) => b.start - a.start)
    .slice(0, most);
  if (!stretches.length) return <p className="muted">offline</p>;
  return (
    <ul className="stretches">
      {stretches.map(({ start, end, label, count, colour, verb }, index) => (
        <li key={index}>
          <span className="muted">{timeOfDay(Date.parse(timeline.start) + start * 1000)}</span>
          <span className={`dot ${colour}`}>
            <span>
              {count > 1 && "mostly "}
              {verb} {verb ? <Resources names={[label]} /> : label}
            </span>
          </span>
          <span className="muted">
            {count > 1 && `${count} spans in `}
            {exactly(end - start)}
          </span>
        </li>
      ))}
    </ul>
  );
}
