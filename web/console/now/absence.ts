// When the person last left this browser's console: the start of the latest long gap between their moves.

import { cell } from "../cell";

const SEEN = "iacp.seen";
const LEFT = "iacp.left";
const ABSENCE_MS = 5 * 60_000;
const PRECISION_MS = 1000;

const stored = (key: string) => Number(localStorage.getItem(key)) || null;

const left = cell(stored(LEFT));
export const useLeftAt = left.useValue;

function notePresence() {
  const [seen, now] = [stored(SEEN), Date.now()];
  if (seen && now - seen > ABSENCE_MS) localStorage.setItem(LEFT, String(seen));
  if (!seen || Math.abs(now - seen) > PRECISION_MS) localStorage.setItem(SEEN, String(now));
  left.set(stored(LEFT));
}

if (!document.hidden) notePresence();
for (const move of ["pointermove", "pointerdown", "keydown", "wheel"]) {
  addEventListener(move, notePresence, { passive: true });
}
