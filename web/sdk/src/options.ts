// Options are checked at run time too, for JavaScript and for objects that are built elsewhere.

/** A misspelt `leases` must not mean running with none. */
export function checkNames<T extends object>(given: T, known: readonly (keyof T & string)[]): void {
  const unknown = Object.keys(given).find((name) => !(known as readonly string[]).includes(name));
  if (unknown) throw new TypeError(`There is no option \`${unknown}\`. There are ${known.join(", ")}.`);
}

/** It aborts with the first of those that are given. */
export function anyOf(...signals: (AbortSignal | undefined)[]): AbortSignal {
  return AbortSignal.any(signals.filter((each) => each !== undefined));
}
