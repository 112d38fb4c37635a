// The chart's options: a lane for each agent, with its state above and its leases below.

import type { CustomSeriesOption, EChartsOption } from "echarts";
import type { Lane, Stretch, Timeline } from "../generated";
import { tickLabel } from "../parts/time";

export const AXIS_HEIGHT = 28;
export const LANE_HEIGHT = 44;
const HALF_A_LABEL = 30;

/** An agent that joins at work was idle for no time. */
export const statesOf = (lane: Lane) => lane.states.filter((each) => each.end > each.start);

const state = (name: string) => (lane: Lane) => statesOf(lane).filter((each) => each.label === name);

/** Each is named after its colour's CSS variable. Later ones are drawn on top. */
export const TRACKS = [
  { name: "idle", title: "idle", top: 8, height: 16, of: state("idle") },
  { name: "working", title: "working", top: 8, height: 16, of: state("working") },
  { name: "blocked", title: "blocked", top: 8, height: 16, of: state("blocked") },
  { name: "holding", title: "holds a lease", top: 26, height: 5, of: (lane: Lane) => lane.holds },
  { name: "waiting", title: "waits for one", top: 32, height: 5, of: (lane: Lane) => lane.waits },
];

export function options({ start, seconds, lanes }: Timeline, width: number, style: CSSStyleDeclaration): EChartsOption {
  const colour = (name: string) => style.getPropertyValue(`--${name}`);
  const min = Date.parse(start);
  const max = min + seconds * 1000;
  const isNearEdge = (at: number) => (Math.min(at - min, max - at) / (max - min)) * width < HALF_A_LABEL;

  // One shape for a track of a lane. With one for each stretch, a busy page has tens of thousands.
  const series = TRACKS.map(
    (track): CustomSeriesOption => ({
      type: "custom",
      silent: true,
      data: lanes.map((_, index) => [min, index]),
      renderItem({ dataIndex }, api) {
        const x = (second: number) => api.coord([min + second * 1000, dataIndex])[0]!;
        const top = AXIS_HEIGHT + dataIndex * LANE_HEIGHT + track.top;
        const bar = ({ start, end }: Stretch) => {
          const left = Math.min(x(start), x(end) - 1.5);
          return `M${left.toFixed(1)} ${top}H${x(end).toFixed(1)}v${track.height}H${left.toFixed(1)}Z`;
        };
        const pathData = track.of(lanes[dataIndex]!).map(bar).join("");
        return pathData ? { type: "path", shape: { pathData }, style: { fill: colour(track.name) } } : undefined;
      },
    }),
  );
  return {
    animation: false,
    grid: { top: AXIS_HEIGHT, left: 0, right: 0, bottom: 0, outerBoundsMode: "none" },
    xAxis: {
      type: "time",
      position: "top",
      min,
      max,
      splitNumber: Math.max(2, Math.floor(width / 170)),
      axisLine: { show: false },
      axisLabel: {
        color: colour("label"),
        fontFamily: style.fontFamily,
        hideOverlap: true,
        formatter: (at: number) => (isNearEdge(at) ? "" : tickLabel(at)),
      },
      splitLine: { show: true, lineStyle: { color: colour("grid") } },
    },
    yAxis: { type: "category", show: false, inverse: true, data: lanes.map((_, index) => index) },
    series,
  };
}
