// The event stream, which resumes where it was cut.

import { unavailable } from "./errors.js";
import { Operations } from "./generated/operations.js";
import type { Event } from "./generated/records.js";
import { Backoff, type Link } from "./link.js";
import { anyOf } from "./options.js";

// The hub sends a sign of life every 15 seconds.
const SILENCE_MS = 45_000;
const PATIENCE = 120;

export async function* follow(link: Link, after?: number, signal?: AbortSignal): AsyncGenerator<Event, void> {
  after ??= (await new Operations(link).agents.list({ limit: 1 }, { signal })).seq;
  let backoff = new Backoff(PATIENCE);
  for (;;) {
    try {
      for await (const line of linesOf(link, `/v1/events?after=${after}`, signal)) {
        signal?.throwIfAborted();
        backoff = new Backoff(PATIENCE);
        if (!line.startsWith("data:")) continue;
        const event: Event = JSON.parse(line.slice("data:".length));
        after = event.seq;
        yield event;
      }
    } catch (error) {
      await backoff.after(error, signal);
    }
  }
}

/** Only whole lines. However the stream ends, that is an error. */
async function* linesOf(link: Link, path: string, signal?: AbortSignal): AsyncGenerator<string, never> {
  const over = new AbortController();
  const silence = setTimeout(() => over.abort(), SILENCE_MS).unref();
  try {
    const { body, headers } = await link.open(path, { signal: anyOf(signal, over.signal) });
    const { url } = link.endpoint;
    if (!body || !headers.get("Content-Type")?.startsWith("text/event-stream")) {
      throw unavailable(url, "gave no answer of IACP's");
    }
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ""; ; silence.refresh()) {
      const chunk = await reader.read().catch(() => undefined);
      if (!chunk || chunk.done) throw unavailable(url, "closed the event stream");
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop() ?? "";
      yield* lines;
    }
  } finally {
    clearTimeout(silence);
    over.abort();
  }
}
