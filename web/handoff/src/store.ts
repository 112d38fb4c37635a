// What a widget is showing. `lookup.ts` and `actions.ts` change it, and React reads it.

import type { ViewState } from "./generated";

export interface Failure {
  /** Plain words for the user. */
  detail: string;
  /** The name of the field at fault. */
  input?: string;
  retry?: () => void;
}

export interface Snapshot {
  isLoading: boolean;
  state: ViewState | null;
  /** The action that awaits its answer. */
  pending: { event: string; data: object } | null;
  failure: Failure | null;
}

export const BLANK: Snapshot = { isLoading: false, state: null, pending: null, failure: null };

export class Store {
  #snapshot: Snapshot = { ...BLANK, isLoading: true };
  readonly #listeners = new Set<() => void>();

  readonly get = (): Snapshot => this.#snapshot;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  set(changes: Partial<Snapshot>): void {
    this.#snapshot = { ...this.#snapshot, ...changes };
    for (const listener of this.#listeners) listener();
  }
}
