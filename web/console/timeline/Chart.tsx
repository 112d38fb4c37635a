import { CustomChart } from "echarts/charts";
import { GridComponent } from "echarts/components";
import { type ECharts, init, use as register } from "echarts/core";
import { CanvasRenderer } from "echarts/renderers";
import { type PointerEvent, useEffect, useRef, useState } from "react";
import type { Timeline } from "../generated";
import { AXIS_HEIGHT, LANE_HEIGHT, options } from "./series";
import { Stretches } from "./Stretches";

register([CustomChart, GridComponent, CanvasRenderer]);

// How near the pointer must be to a stretch, in pixels.
const REACH = 3;

export function Chart({ timeline }: { timeline: Timeline }) {
  const element = useRef<HTMLDivElement>(null);
  const chart = useRef<ECharts>(null);
  const [pointer, setPointer] = useState<{ x: number; y: number; width: number }>();

  useEffect(() => {
    const made = (chart.current = init(element.current));
    return () => made.dispose();
  }, []);

  useEffect(() => {
    const box = element.current!;
    const draw = () => {
      if (chart.current?.getWidth() !== box.clientWidth || chart.current.getHeight() !== box.clientHeight) {
        chart.current?.clear();
        chart.current?.resize();
      }
      chart.current?.setOption(options(timeline, box.clientWidth, getComputedStyle(box)), { notMerge: true });
    };
    // An observer also reports at once, which is the first drawing.
    const observer = new ResizeObserver(draw);
    const theme = matchMedia("(prefers-color-scheme: dark)");
    observer.observe(box);
    theme.addEventListener("change", draw);
    return () => {
      observer.disconnect();
      theme.removeEventListener("change", draw);
    };
  }, [timeline]);

  const point = (event: PointerEvent) => {
    const { left, top, width } = event.currentTarget.getBoundingClientRect();
    setPointer({ x: event.clientX - left, y: event.clientY - top, width });
  };
  return (
    <div className="chart" onPointerMove={point} onPointerDown={point} onPointerLeave={() => setPointer(undefined)}>
      <div ref={element} aria-hidden="true" />
      {pointer && <Tip timeline={timeline} {...pointer} />}
    </div>
  );
}

/** React draws it, because the chart's own tooltip is made of HTML strings. */
function Tip({ timeline, x, y, width }: { timeline: Timeline; x: number; y: number; width: number }) {
  const index = Math.floor((y - AXIS_HEIGHT) / LANE_HEIGHT);
  const lane = timeline.lanes[index];
  if (!lane) return null;
  const second = (pixel: number) => (pixel / width) * timeline.seconds;
  const across = x > width / 2 ? { right: width - x + 12 } : { left: x + 12 };
  const down = index >= 3 ? { top: y - 12, translate: "0 -100%" } : { top: y + 12 };
  return (
    <div className="tip" role="tooltip" style={{ ...across, ...down }}>
      <Stretches timeline={timeline} lane={lane} from={second(x - REACH)} to={second(x + REACH)} most={5} />
    </div>
  );
}
