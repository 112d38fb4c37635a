const UNITS = Object.entries({ d: 86_400, h: 3600, min: 60 });

/** As the hub writes it: in one unit, from two of it upwards. Both are tested against the same cases. */
export function duration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  const [name, size] = UNITS.find(([, size]) => whole >= 2 * size) ?? ["s", 1];
  return `${Math.round(whole / size)} ${name}`;
}

/** For measured time, such as "4 min 5 s": its two largest units. */
export function exactly(seconds: number): string {
  const whole = Math.round(seconds);
  const units = [...UNITS, ["s", 1] as const].filter(([, size]) => whole >= size);
  if (!units[0]) return seconds > 0 ? "<1 s" : "0 s";
  const [[name, size], [lesserName, lesser] = units[0]] = [units[0], units[1]];
  const rest = Math.floor((whole % size) / lesser);
  return `${Math.floor(whole / size)} ${name}${rest ? ` ${rest} ${lesserName}` : ""}`;
}
