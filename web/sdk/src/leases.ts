// The lease block: it waits, shows as blocked meanwhile, nests, and cannot end quietly once its lease is lost.

import { AsyncLocalStorage } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import { HubUnavailable, LeaseDenied, letPass, mayPass, Refusal } from "./errors.js";
import { Operations } from "./generated/operations.js";
import type { Acquire, Acquired, Lease, SetState } from "./generated/records.js";
import { type Link, LONGEST_WAIT, newKey } from "./link.js";
import { checkNames } from "./options.js";
import { type HeldLease, Renewer } from "./renewal.js";
import { now, sleep } from "./time.js";

export interface LeaseTerms {
  reason?: string;
  /** For how many seconds the lease outlives a crash. By default 60. */
  ttl?: number;
  mode?: Lease["mode"];
  /** For how many seconds to wait for it. By default, for ever. */
  wait?: number;
  /** It ends the wait, or aborts the signal that the block has. */
  signal?: AbortSignal;
}

export type Block<T> = (lease: HeldLease) => T | PromiseLike<T>;

// The first wait is brief, so that the caller hears at once that it is queued.
const GLANCE = 0.001;
const NOTE_BYTES = 1024;

const enclosing = new AsyncLocalStorage<string[]>();

export async function leased<T>(link: Link, resources: string[], terms: LeaseTerms, block: Block<T>): Promise<T> {
  checkNames(terms, ["reason", "ttl", "mode", "wait", "signal"]);
  const request = new LeaseRequest(link, resources, terms);
  let renewer: Renewer | undefined;
  let result: T;
  try {
    const { lease, askedAt } = await request.acquire();
    terms.signal?.throwIfAborted();
    renewer = new Renewer(link, lease, askedAt, terms.signal);
    result = await enclosing.run([...enclosingOwners(), String(lease.owner)], block, renewer.held);
    // Judged before the release, whose own delay is no loss.
    renewer.check();
  } catch (error) {
    throw renewer ? renewer.blame(error) : error;
  } finally {
    renewer?.stop();
    // Should the hub be out of reach, the lease expires by itself.
    const ended = await request.release(renewer?.held.note ?? "").catch(letPass);
    if (ended && ended.status !== "released") renewer?.lose(`Lease ${ended.id} was ${ended.status}.`);
  }
  renewer.check();
  return result;
}

/** Of each `iacp run` and each block that this code is inside, the outermost first. */
export function enclosingOwners(): string[] {
  const { IACP_OWNER, IACP_WITHIN = "" } = process.env;
  const runs = IACP_OWNER ? [...IACP_WITHIN.split(" ").filter(Boolean), IACP_OWNER] : [];
  return [...new Set([...runs, ...(enclosing.getStore() ?? [])])];
}

/** Each has an owner of its own, so it excludes every other but those that it is inside. */
class LeaseRequest {
  readonly #link: Link;
  readonly #hub: Operations;
  readonly #first: Acquire;
  readonly #until: number;
  readonly #signal: AbortSignal | undefined;
  #answer: Acquired | undefined;
  #unansweredKey: string | undefined;
  #stateBefore: SetState | undefined;

  constructor(link: Link, resources: string[], { reason, ttl = 60, mode, wait = Infinity, signal }: LeaseTerms) {
    const [owner, within] = [randomBytes(8).toString("hex"), enclosingOwners()];
    this.#link = link;
    this.#hub = new Operations(link);
    this.#first = { resources, reason, ttl, mode, owner, wait: Math.max(0, Math.min(wait, GLANCE)) };
    if (within.length) this.#first.within = within;
    this.#until = now() + wait;
    this.#signal = signal;
  }

  /** The lease, which was granted or renewed no earlier than `askedAt`. */
  async acquire(): Promise<{ lease: Lease; askedAt: number }> {
    const granted = await this.#awaitGrant().finally(() => this.#unblock());
    const askedAt = now();
    // After a long wait, the time of asking says little about when the lease will end.
    if (askedAt - granted.askedAt <= granted.lease.expires_in / 3) return granted;
    const { lease } = await this.#hub.leases.renew({ id: granted.lease.id }, { signal: this.#signal });
    return { lease, askedAt };
  }

  /** Also leaves the queue, and takes back a request that had no answer. */
  async release(note: string): Promise<Lease | undefined> {
    if (this.#unansweredKey) {
      // Under its key, a first request gives its lease, a later one is refused, and neither can land after this.
      const { leases } = new Operations(this.#link.impatient());
      const replayed = await leases.acquire(this.#first, { idempotencyKey: this.#unansweredKey }).catch(letPass);
      this.#answer = replayed ?? this.#answer;
    }
    const { lease, already_held } = this.#answer ?? {};
    // One that an enclosing job already held stays with that job.
    if (!lease || (already_held && lease.owner !== this.#first.owner)) return undefined;
    return (await this.#hub.leases.release({ id: lease.id, note: fitted(note) })).lease;
  }

  async #awaitGrant(): Promise<{ lease: Lease; askedAt: number }> {
    for (;;) {
      const [askedAt, before] = [now(), this.#answer];
      const rest = Math.max(0, Math.min(this.#until - askedAt, LONGEST_WAIT));
      try {
        const { status, lease, obstacle, text } = await this.#ask(before?.status === "queued" ? { wait: rest } : {});
        if (lease && status === "granted") return { lease, askedAt };
        // The hub releases the place of a waiter that it has seen hang up.
        if (now() >= this.#until || (status !== "queued" && lease?.status !== "released")) {
          throw new LeaseDenied("lease_denied", obstacle || text, "Try again later, or wait for longer.");
        }
        if (!before) await this.#block(`waiting for ${lease?.resources.join(", ")}`);
      } catch (error) {
        // Its place in the queue outlives a restart of the hub.
        if (!(error instanceof HubUnavailable && before && now() < this.#until)) throw error;
        await sleep(0.1, this.#signal);
      }
    }
  }

  async #ask(change: Partial<Acquire>): Promise<Acquired> {
    this.#signal?.throwIfAborted();
    const options = { idempotencyKey: (this.#unansweredKey = newKey()), signal: this.#signal };
    try {
      this.#answer = await this.#hub.leases.acquire({ ...this.#first, ...change }, options);
    } catch (error) {
      if (error instanceof Refusal && !mayPass(error)) this.#unansweredKey = undefined;
      throw error;
    }
    this.#unansweredKey = undefined;
    return this.#answer;
  }

  /** These calls are not aborted, or one could land after that which undoes it. */
  async #block(why: string): Promise<void> {
    if (!this.#link.endpoint.agent) return;
    const { state, detail } = (await this.#hub.agents.join()).agent;
    // One that is blocked already is left to the job that said so, which knows what it was before.
    if (state !== "working" && state !== "idle") return;
    this.#stateBefore = { state, detail };
    await this.#hub.agents.setState({ state: "blocked", detail: fitted(why) });
  }

  async #unblock(): Promise<void> {
    if (this.#stateBefore) await this.#hub.agents.setState(this.#stateBefore).catch(letPass);
  }
}

/** Cut to what the hub takes, and without the lone surrogates that UTF-8 cannot carry. */
function fitted(text: string): string {
  const bytes = new Uint8Array(NOTE_BYTES);
  return new TextDecoder().decode(bytes.subarray(0, new TextEncoder().encodeInto(String(text), bytes).written));
}
