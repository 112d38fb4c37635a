// What a widget is showing. `lookup.ts` and `actions.ts` change it, and React reads it.

import type { ViewState } from "./generated";

/** The button that a press came from. */
export type Source = Pick<HTMLElement, "click" | "focus" | "isConnected">;

export interface Failure {
  /** Plain words for the user. */
  detail: string;
  /** The name of the field at fault. */
  input?: string;
  /** It is there only if trying again can help. */
  retry?: () => void;
  source?: Source;
}

export const SIGNED_OUT = "You are signed out. Sign in to this app again, in the chat's settings.";

export interface Snapshot {
  isLoading: boolean;
  state: ViewState | null;
  /** The action that awaits its answer. */
  pending: { event: string; data: object } | null;
  failure: Failure | null;
  /** Why the last press changed nothing. */
  ignored: string | null;
}

export const BLANK: Snapshot = { isLoading: false, state: null, pending: null, failure: null, ignored: null };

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
