// The stretch of time that a view looks back over, kept in the address.

import { link, useRoute } from "../route";

export const PERIODS = [
  { name: "10m", title: "10 min", seconds: 600 },
  { name: "1h", title: "Hour", seconds: 3600 },
  { name: "1d", title: "Day", seconds: 86_400 },
  { name: "7d", title: "Week", seconds: 604_800 },
] as const;

export function usePeriod() {
  const { params } = useRoute();
  return PERIODS.find(({ name }) => name === params.get("over")) ?? PERIODS[1];
}

export function Periods() {
  const { view } = useRoute();
  const current = usePeriod();
  return (
    <nav className="segments" aria-label="Period">
      {PERIODS.map((period) => (
        <a key={period.name} href={link(view, { over: period.name })} aria-current={period === current}>
          {period.title}
        </a>
      ))}
    </nav>
  );
}
