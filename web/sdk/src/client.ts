// The client: the generated operations, the event stream and the lease block.

import { follow } from "./events.js";
import { Operations } from "./generated/operations.js";
import type { Event } from "./generated/records.js";
import { type Block, leased, type LeaseTerms } from "./leases.js";
import { Link, type Settings } from "./link.js";
import { checkNames } from "./options.js";

/**
 * A hub's operations as methods, such as `client.messages.post({ text: "Q3 was 4.2M." })`.
 *
 * To have something alone, use `lease`. A bare `leases.acquire` or `tasks.claim` succeeds for every process of one
 * identity, unless each gives an `owner` of its own.
 */
export class Client extends Operations {
  readonly #link: Link;

  constructor(settings: Settings = {}) {
    checkNames(settings, ["url", "token", "agent", "timeout", "patience"]);
    const link = new Link(settings);
    super(link);
    this.#link = link;
  }

  /** The identity that it acts as. A person has none. */
  get agent(): string | undefined {
    return this.#link.endpoint.agent;
  }

  /** Every event `after` that number, or from the first read on, with no gap or repeat across reconnections. */
  events(options: { after?: number; signal?: AbortSignal } = {}): AsyncGenerator<Event, void> {
    checkNames(options, ["after", "signal"]);
    return follow(this.#link, options.after, options.signal);
  }

  /** Waits for the lease, and keeps it until the block has settled. If it was lost, this throws `LeaseLost`. */
  lease<T>(resources: string | string[], block: Block<T>): Promise<T>;
  lease<T>(resources: string | string[], terms: LeaseTerms, block: Block<T>): Promise<T>;
  lease<T>(resources: string | string[], ...rest: [Block<T>] | [LeaseTerms, Block<T>]): Promise<T> {
    const [terms, block] = rest.length === 1 ? [{}, ...rest] : rest;
    return leased(this.#link, [resources].flat(), terms, block);
  }
}
