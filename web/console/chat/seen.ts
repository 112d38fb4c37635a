// Tells the hub that a person has seen a message, once it has been on their screen, so that its sender can see so.

import { type RefObject, useEffect } from "react";
import type { Message } from "../generated";
import { call } from "../hub/calls";
import { useIsVisible } from "../hub/stream";

// What only scrolls past has not been seen.
const GLANCE_MS = 500;
// Of a message that is taller than this, so much will do.
const ENOUGH_PIXELS = 160;
const STEPS = Array.from({ length: 21 }, (_, step) => step / 20);

export function useSeen(element: RefObject<HTMLElement | null>, { id, revision }: Message, isUnread: boolean) {
  const isVisible = useIsVisible();
  useEffect(() => {
    if (!isUnread || !isVisible) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const notice = (entries: IntersectionObserverEntry[]) => {
      const { intersectionRatio, intersectionRect } = entries.at(-1)!;
      clearTimeout(timer);
      if (intersectionRatio < 0.75 && intersectionRect.height < ENOUGH_PIXELS) return;
      // If it is lost, the mail merely stays unread.
      timer = setTimeout(() => confirm(id, revision).catch(() => {}), GLANCE_MS);
    };
    const observer = new IntersectionObserver(notice, { threshold: STEPS });
    observer.observe(element.current!);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }, [element, id, revision, isUnread, isVisible]);
}

/** A page's receipt stands for the whole page, so this asks for the message's own. */
async function confirm(id: number, revision: number) {
  const { messages, receipt } = await call("messages.history", { id });
  if (receipt && messages[0]?.revision === revision) await call("receipts.confirm", { receipt });
}
