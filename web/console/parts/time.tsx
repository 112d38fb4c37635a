import { useSyncExternalStore } from "react";
import { clock } from "../hub/clock";
import { duration } from "./durations";

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DATE = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/** For an axis, on which midnight stands for its day. */
export function tickLabel(at: number): string {
  return (at === new Date(at).setHours(0, 0, 0, 0) ? DATE : TIME).format(at);
}

export function timeOfDay(at: string | number): string {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? TIME.format(date) : `${DATE.format(date)}, ${TIME.format(date)}`;
}

/** The time since a moment, or `until` it. It is drawn again only when its words change. */
export function Span(props: { since: string } | { until: string }) {
  const [at, sign] = "since" in props ? [props.since, 1] : [props.until, -1];
  const words = () => duration((sign * (clock.get() - Date.parse(at))) / 1000);
  return <time dateTime={at}>{useSyncExternalStore(clock.subscribe, words)}</time>;
}
