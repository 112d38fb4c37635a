// Time in the protocol's unit, seconds, on a monotonic clock.

import { setTimeout as delay } from "node:timers/promises";

export function now(): number {
  return performance.now() / 1000;
}

/** If it is aborted, it throws the signal's own reason. */
export async function sleep(seconds: number, signal?: AbortSignal): Promise<void> {
  await delay(1000 * seconds, undefined, { signal }).catch(() => signal?.throwIfAborted());
}
