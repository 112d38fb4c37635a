// A press counts for the button that was aimed at, and for nothing that takes its place.

import { useEffect, useState } from "react";

const SETTLING_MS = 1000;

let last: { button: Element; place: DOMRect; at: number } | undefined;

export function notePress(button: Element) {
  last = { button, place: button.getBoundingClientRect(), at: performance.now() };
}

/** The page moves with the hub, so no layout can promise what is under the pointer at a second click. */
function dropStrayClick(event: MouseEvent) {
  // A click made with the keyboard counts 0, and has no place.
  if (!last || !event.detail) return;
  const { left, right, top, bottom } = last.place;
  const isThere = event.clientX >= left && event.clientX <= right && event.clientY >= top && event.clientY <= bottom;
  const isOnAnother = !last.button.contains(event.target as Node) && performance.now() - last.at < SETTLING_MS;
  if (!isThere || !(event.detail > 1 || isOnAnother)) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", dropStrayClick, { capture: true });

/** True for a moment after `shown` changes: a hand that was on its way has decided on what was there before. */
export function useHasJustChanged(shown: string): boolean {
  const [settled, setSettled] = useState(shown);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(shown), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return settled !== shown;
}
