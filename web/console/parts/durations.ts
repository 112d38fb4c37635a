const UNITS = Object.entries({ d: 86_400, h: 3600, min: 60 });

/** As the hub writes it: in one unit, from two of it upwards. Both are tested against the same cases. */
export function duration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  const [name, size] = UNITS.find(([, size]) => whole >= 2 * size) ?? ["s", 1];
  return `${Math.round(whole / size)} ${name}`;
}
