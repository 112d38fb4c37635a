import { useSyncExternalStore } from "react";
import { clock } from "../hub/clock";

/** In its two largest units, such as "4 min 5 s". A `rough` one keeps still: under an hour it has only one. */
export function duration(seconds: number, rough = false): string {
  const whole = Math.max(0, Math.round(seconds));
  const both = (unit: number, name: string, lesser: number, lesserName: string) => {
    const rest = Math.floor((whole % unit) / lesser);
    return `${Math.floor(whole / unit)} ${name}${rest ? ` ${rest} ${lesserName}` : ""}`;
  };
  if (whole >= 86_400) return both(86_400, "d", 3600, "h");
  if (whole >= 3600) return both(3600, "h", 60, "min");
  if (whole >= 60) return rough ? `${Math.floor(whole / 60)} min` : both(60, "min", 1, "s");
  return !rough && seconds > 0 && seconds < 0.5 ? "<1 s" : `${whole} s`;
}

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
  const words = () => duration((sign * (clock.get() - Date.parse(at))) / 1000, true);
  return <time dateTime={at}>{useSyncExternalStore(clock.subscribe, words)}</time>;
}
