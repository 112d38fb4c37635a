// The hub's time. This device's clock may be off, and every "for 4 min" would be off with it.

import { cell } from "../cell";
import { call } from "./calls";

let lead = 0;

export const clock = cell(Date.now());
const tick = () => clock.set(Date.now() + lead);
setInterval(tick, 1000);

/** A timeline ends at the hub's present. */
export async function synchronise() {
  const { start, seconds } = await call("timeline.get", { seconds: 1, limit: 1 });
  lead = Date.parse(start) + seconds * 1000 - Date.now();
  tick();
}
