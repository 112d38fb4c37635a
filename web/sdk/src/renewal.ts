// A lease that is held: it is renewed, and its loss aborts a signal.

import { LeaseLost, mayPass, Refusal } from "./errors.js";
import { Operations } from "./generated/operations.js";
import type { Lease, Previous } from "./generated/records.js";
import type { Link } from "./link.js";
import { anyOf } from "./options.js";
import { now, sleep } from "./time.js";

// A revocation is noticed this soon. Checking costs the hub no commit; renewing does.
const CHECK_EVERY = 1;
const OVERDUE = "It could not be renewed in time.";

/** What a lease block is given. */
export interface HeldLease {
  readonly id: number;
  /** Pass it to all that the block does. It aborts with `LeaseLost`, or with the signal that the block was given. */
  readonly signal: AbortSignal;
  /** Send it with each write. Reading it throws `LeaseLost` once the lease is lost. */
  readonly fence: number;
  /** Who held it while this one waited, why, and their note. */
  readonly previous: Previous | null;
  /** Set it to leave a word for whoever is next. */
  note: string;
}

export class Renewer {
  readonly held: HeldLease;
  readonly #lease: Lease;
  readonly #lost = new AbortController();
  readonly #stopped = new AbortController();
  #validUntil = 0;
  #expiry: NodeJS.Timeout | undefined;

  /** Keeps a lease that was granted no earlier than `askedAt`. */
  constructor(link: Link, lease: Lease, askedAt: number, signal?: AbortSignal) {
    // No call may outlast the lease by much, or there would be no second try.
    const hub = new Operations(link.impatient(Math.min(link.timeout, lease.ttl / 3)));
    const check = () => this.check();
    this.#lease = lease;
    this.held = {
      id: lease.id,
      signal: anyOf(signal, this.#lost.signal),
      get fence() {
        check();
        return lease.fence ?? 0;
      },
      previous: lease.previous,
      note: "",
    };
    this.#extend(askedAt + lease.expires_in);
    void this.#run(hub);
  }

  /** Throws once the lease is lost. It looks at the clock too, since a blocked event loop runs no timer. */
  check(): void {
    if (!this.#stopped.signal.aborted && now() >= this.#validUntil) this.lose(OVERDUE);
    this.#lost.signal.throwIfAborted();
  }

  /** What a block that failed should throw. Libraries answer an abort with errors of their own, which hide the loss. */
  blame(error: unknown): unknown {
    const loss: LeaseLost | undefined = this.#lost.signal.reason;
    return !loss || loss === error ? error : new LeaseLost(loss.code, loss.detail, loss.nextStep, { cause: error });
  }

  lose(why: string): void {
    const detail = `The lease on ${this.#lease.resources.join(", ")} is lost. ${why}`;
    this.stop();
    this.#lost.abort(new LeaseLost("lease_lost", detail, "Check that nobody else's work clashed with this."));
  }

  stop(): void {
    clearTimeout(this.#expiry);
    this.#stopped.abort();
  }

  /** The timer is apart from the calls, so that a hub that hangs cannot put off the loss. */
  #extend(until: number): void {
    clearTimeout(this.#expiry);
    this.#validUntil = until;
    this.#expiry = setTimeout(() => this.lose(OVERDUE), 1000 * (until - now()));
  }

  async #run(hub: Operations): Promise<void> {
    const { signal } = this.#stopped;
    while (!signal.aborted) {
      try {
        await sleep(Math.min(CHECK_EVERY, this.#lease.ttl / 4), signal);
        await this.#lookAfter(hub, signal);
      } catch (error) {
        // After any other failure it tries again, for as long as the lease lasts.
        if (error instanceof Refusal && !mayPass(error) && !signal.aborted) this.lose(error.detail);
      }
    }
  }

  async #lookAfter(hub: Operations, signal: AbortSignal): Promise<void> {
    const { id, resources, fence, ttl } = this.#lease;
    const sentAt = now();
    if (this.#validUntil - sentAt >= (ttl * 2) / 3) {
      const { valid } = await hub.leases.check({ resource: resources[0] ?? "", fence: fence ?? 0 }, { signal });
      if (valid) return;
    }
    const { lease } = await hub.leases.renew({ id }, { signal });
    signal.throwIfAborted();
    this.#extend(sentAt + lease.expires_in);
  }
}
