// The way to a hub: one request, and calls that are retried under one idempotency key.

import { randomBytes } from "node:crypto";
import { type Endpoint, locate, type Whereabouts } from "./endpoint.js";
import { HubUnavailable, IacpError, Refusal, unavailable } from "./errors.js";
import type { Problem } from "./generated/records.js";
import { anyOf } from "./options.js";
import { now, sleep } from "./time.js";

export interface Settings extends Whereabouts {
  /** Seconds for each try, plus the call's own `wait`. By default 10. */
  timeout?: number;
  /** Seconds of further tries, under the same idempotency key. By default 5. */
  patience?: number;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** Give your own to repeat a call safely after `HubUnavailable`, or from another process. */
  idempotencyKey?: string;
}

export const LONGEST_WAIT = 300;
// Many proxies cut a request that is silent for a minute.
const LONGEST_SILENCE = 50;
// In seconds, the most that a timer can count.
const LONGEST_TIMER = 2_000_000;

type Json = Record<string, unknown>;

/** For each operation that can wait: whether an answer says "nothing yet". */
const IS_PENDING: Record<string, (answer: Json) => unknown> = {
  "agents.await_wake": ({ present, wake }) => present && !wake,
  "hooks.report": ({ is_waiting }) => is_waiting,
  "inbox.list": ({ items }) => Array.isArray(items) && items.length === 0,
  "leases.acquire": ({ status }) => status === "queued",
  "messages.ask": ({ status }) => status === "waiting",
};

export class Link {
  readonly #settings: Settings;
  // Kept, so that retries and renewals find the same hub wherever the program goes.
  readonly #folder: string;
  #endpoint: Endpoint | undefined;

  constructor(settings: Settings, folder = process.cwd()) {
    this.#settings = settings;
    this.#folder = folder;
    this.#endpoint = locate(settings, folder);
  }

  get endpoint(): Endpoint {
    return (this.#endpoint ??= locate(this.#settings, this.#folder));
  }

  get timeout(): number {
    return this.#settings.timeout ?? 10;
  }

  /** The same hub, with one try for each call. */
  impatient(timeout = this.timeout): Link {
    return new Link({ ...this.#settings, timeout, patience: 0 }, this.#folder);
  }

  read<T>(operation: string, fields: object, { signal }: CallOptions = {}): Promise<T> {
    return this.#call(operation, fields, {}, signal) as Promise<T>;
  }

  write<T>(operation: string, fields: object, { signal, idempotencyKey = newKey() }: CallOptions = {}): Promise<T> {
    return this.#call(operation, fields, { "Idempotency-Key": idempotencyKey }, signal) as Promise<T>;
  }

  /** One try. `wait` is for how long the hub may hold its answer back. */
  async post(path: string, body: object, headers: Record<string, string>, wait: number, signal?: AbortSignal) {
    const overdue = new AbortController();
    const request = {
      method: "POST",
      headers: { ...headers, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: anyOf(signal, overdue.signal),
    };
    const timer = setTimeout(() => overdue.abort(), 1000 * Math.min(this.timeout + wait, LONGEST_TIMER));
    try {
      const answer = await jsonOf(await this.open(path, request));
      if (answer) return answer;
      throw unavailable(this.endpoint.url, overdue.signal.aborted ? "does not answer" : "gave no answer of IACP's");
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  /** The response, if it is a success. */
  async open(path: string, request: RequestInit & { headers?: Record<string, string> }): Promise<Response> {
    const { url, headers: own } = this.endpoint;
    // Made first, so that a header which HTTP cannot carry is not taken for an outage.
    const headers = new Headers({ ...own, ...request.headers });
    try {
      const response = await fetch(url + path, { ...request, headers, redirect: "manual" });
      if (response.ok) return response;
      throw failure(url, response.status, await jsonOf(response));
    } catch (error) {
      // A local hub may come back on another port.
      this.#endpoint = undefined;
      throw error instanceof IacpError ? error : unavailable(url, "does not answer", { cause: error });
    }
  }

  /** A long wait goes in equal parts. They are one request under one key, so the hub acts on it once. */
  async #call(operation: string, fields: object, headers: Record<string, string>, signal?: AbortSignal) {
    const { parts, part, wait } = inParts(fields);
    for (let left = parts - 1; ; left--) {
      const due = now() + 0.99 * wait;
      const answer = await this.#retried(() => this.post(`/v1/${operation}`, part, headers, wait, signal), signal);
      // Only a hub that is closing says "nothing yet" before it is due.
      if (!left || !IS_PENDING[operation]?.(answer) || now() < due) return answer;
    }
  }

  async #retried<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const backoff = new Backoff(this.#settings.patience ?? 5);
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        await backoff.after(error, signal);
      }
    }
  }
}

/** Pauses that grow, for `patience` seconds from the first. */
export class Backoff {
  readonly #patience: number;
  #until: number | undefined;
  #pause = 0.05;

  constructor(patience: number) {
    this.#patience = patience;
  }

  /** Throws the error, unless another try may mend it. */
  async after(error: unknown, signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    this.#until ??= now() + this.#patience;
    const isBusy = error instanceof Refusal && (error.status === 429 || error.status === 503);
    if (!(isBusy || error instanceof HubUnavailable) || now() + this.#pause > this.#until) throw error;
    await sleep(this.#pause, signal);
    this.#pause = Math.min(2 * this.#pause, 1);
  }
}

/** Fields with a long `wait`, as several `parts` that no proxy cuts. One that the hub will refuse stays as it is. */
export function inParts(fields: { wait?: unknown }): { parts: number; part: object; wait: number } {
  const { wait } = fields;
  if (typeof wait !== "number" || !(wait > 0 && wait <= LONGEST_WAIT)) return { parts: 1, part: fields, wait: 0 };
  const parts = Math.ceil(wait / LONGEST_SILENCE);
  return { parts, part: { ...fields, wait: wait / parts }, wait: wait / parts };
}

/** The hub appends such keys to its index, where random ones would be scattered through it. */
export function newKey(): string {
  return (BigInt(Date.now()) * 1_000_000n).toString(16).padStart(16, "0") + randomBytes(8).toString("hex");
}

async function jsonOf(response: Response): Promise<Json | undefined> {
  const body = await response.json().catch(() => undefined);
  return body && typeof body === "object" ? (body as Json) : undefined;
}

function failure(url: string, status: number, answer: Json = {}): IacpError {
  const { title: _, ...body } = answer;
  if (![body.code, body.detail, body.next_step].every((each) => typeof each === "string")) {
    return unavailable(url, `answered HTTP ${status}`);
  }
  const problem = { ...body, status } as Problem;
  if (problem.code === "not_found" && problem.detail.startsWith("There is no operation")) {
    problem.next_step = "The hub is older than this program. Upgrade it; for a local one, run `iacp stop`.";
  }
  return new Refusal(problem);
}
