// What the user has entered and not yet sent, kept so that it survives a reload.

import type { Host } from "./host";

type Values = Record<string, unknown>;

/**
 * The tab's storage is written at once, but a sandbox may have none, or a new one at each load. The host's lasts, but
 * not every host has one. So a draft goes to both.
 */
export class Drafts {
  readonly #ofView = new Map<string, Values>();

  constructor(private readonly host: Host) {}

  get(view: string, name: string): unknown {
    return this.#values(view)[name];
  }

  set(view: string, name: string, value: unknown): void {
    const values = { ...this.#values(view), [name]: value };
    this.#ofView.set(view, values);
    inTab((storage) => storage.setItem(key(view), JSON.stringify(values)));
    this.host.remember({ drafts: { [view]: values } });
  }

  #values(view: string): Values {
    return (
      this.#ofView.get(view) ??
      inTab((storage) => JSON.parse(storage.getItem(key(view)) ?? "null") as Values | null) ??
      (this.host.remembered().drafts as Record<string, Values> | undefined)?.[view] ??
      {}
    );
  }
}

function key(view: string): string {
  // The first part of a view's id opens its conversation.
  return `iacp-draft-${view.split(".").at(-1)}`;
}

function inTab<T>(work: (storage: Storage) => T): T | undefined {
  try {
    return work(sessionStorage);
  } catch {
    return undefined;
  }
}
