// Follows the hub's events, and says whether the page is up to date.

import { createParser } from "eventsource-parser";
import { useEffect, useState } from "react";
import { cell } from "../cell";
import type { Event } from "../generated";
import { request } from "./calls";
import { synchronise } from "./clock";
import { refreshAfter, refreshEverything } from "./refresh";

export type Connection = "connecting" | "live" | "disconnected";

// The hub sends a comment every 15 seconds.
const SILENCE_MS = 45_000;
const LONGEST_PAUSE_MS = 4000;

const visible = cell(!document.hidden);
document.addEventListener("visibilitychange", () => visible.set(!document.hidden));
export const useIsVisible = visible.useValue;

/** A browser opens six connections to a host at most, so a hidden tab gives up its stream. */
export function useStream(secret: string): Connection {
  const [connection, setConnection] = useState<Connection>("connecting");
  const isVisible = useIsVisible();
  useEffect(() => {
    if (!isVisible) return;
    const stop = new AbortController();
    void follow(secret, stop.signal, setConnection);
    return () => stop.abort();
  }, [secret, isVisible]);
  return connection;
}

async function follow(secret: string, stopped: AbortSignal, report: (connection: Connection) => void) {
  let pause = 250;
  const onOpen = () => {
    pause = 250;
    report("live");
    // Listing afresh costs the same however much was missed, and needs no cursor that could expire.
    refreshEverything();
  };
  while (!stopped.aborted) {
    // However it ends, the remedy is the same.
    await listen(secret, stopped, onOpen).catch(() => {});
    if (stopped.aborted) return;
    report("disconnected");
    await new Promise((resolve) => setTimeout(resolve, pause));
    pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
  }
}

async function listen(secret: string, stopped: AbortSignal, onOpen: () => void) {
  const silent = new AbortController();
  const watch = () => setTimeout(() => silent.abort(), SILENCE_MS);
  let watchdog = watch();
  try {
    const { body } = await request("/v1/events", { signal: AbortSignal.any([stopped, silent.signal]) }, secret);
    await synchronise();
    onOpen();
    const parser = createParser({ onEvent: ({ data }) => refreshAfter((JSON.parse(data) as Event).type) });
    const reader = body!.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = watch();
      parser.feed(chunk.value);
    }
  } finally {
    clearTimeout(watchdog);
    silent.abort();
  }
}
