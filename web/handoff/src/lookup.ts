// How a widget finds its view: in its tool's result, where ChatGPT keeps that, or by asking the server.

import type { ViewState } from "./generated";
import type { Host } from "./host";
import { isSettled, keptByChatGpt, read } from "./results";
import { BLANK, SIGNED_OUT, type Store } from "./store";

export const PATIENCE_MS = 2000;
const NOT_LOADED = "This could not be loaded.";

export class Finder {
  /** Counts lookups, so that a slow one cannot undo a later one. */
  #lookup = 0;
  #timer?: ReturnType<typeof setTimeout>;
  /** Whether the host has said what belongs here. Until it has, the newest view is only a guess. */
  #isTold = false;

  constructor(
    private readonly host: Host,
    private readonly store: Store,
  ) {}

  /** Uses whatever the host has kept. A tool that is still running looks like a reload, so it waits before guessing. */
  look(): void {
    if (this.#isTold) return;
    const { state, viewId = this.host.rememberedView() } = keptByChatGpt();
    if (state) return this.#show(state);
    if (viewId) return this.#open(viewId);
    if (this.#lookup > 0) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#load(), PATIENCE_MS);
  }

  receive(result: unknown): void {
    const { state, viewId, isFromApp, isError, detail } = read(result);
    const kept = keptByChatGpt().state;
    if (state) this.#show(state);
    else if (kept && kept.id === viewId) this.#show(kept);
    else if (viewId) this.#open(viewId);
    else if (isError) this.showNothing(detail ?? "Something went wrong. Ask for it again.");
    else if (isFromApp) this.showNothing();
    else this.look();
  }

  /** It only ever closes the view: what is open must not change under the user's hand. */
  async recheck(): Promise<void> {
    const { state: shown } = this.store.get();
    if (!shown || isSettled(shown)) return;
    const state = (await this.host.openView(shown.id))?.state;
    const now = this.store.get();
    // A press that is under way, or has no answer yet, has a report to make of its own.
    const owesReport = !state?.is_replaced && (now.pending || now.failure?.retry);
    if (isSettled(state) && now.state?.id === shown.id && !owesReport) this.store.set({ state });
  }

  showNothing(because?: string): void {
    this.#stopGuessing();
    this.store.set({ ...BLANK, failure: because ? { detail: because } : null });
  }

  #show(state: ViewState): void {
    if (state.id !== this.store.get().state?.id) this.store.set({ ...BLANK, state });
    // After a reload hosts replay the original result, and the view may have been settled since.
    this.#open(state.id);
  }

  #open(id: string): void {
    this.#stopGuessing();
    this.host.remember({ view: id });
    void this.#load(id);
  }

  #stopGuessing(): void {
    this.#isTold = true;
    this.#lookup++;
    clearTimeout(this.#timer);
  }

  async #load(id?: string): Promise<void> {
    const lookup = ++this.#lookup;
    if (this.store.get().state?.id !== id || !id) this.store.set({ ...BLANK, isLoading: true });
    const shown = this.store.get().state;
    const reply = await this.host.openView(id);
    // An action's answer that came meanwhile is newer than this one.
    if (lookup !== this.#lookup || shown !== this.store.get().state) return;

    if (reply?.state) return this.store.set({ isLoading: false, state: reply.state });
    if (shown && (reply?.code !== "view_expired" || isSettled(shown))) return;
    // With no id, the view may be one that a slow call has yet to make.
    const canRetry = !reply?.isSignedOut && (!reply?.code || reply.canRetry || !id);
    const detail = reply?.isSignedOut ? SIGNED_OUT : (reply?.detail ?? NOT_LOADED);
    this.store.set({ ...BLANK, failure: { detail, retry: canRetry ? () => void this.#load(id) : undefined } });
  }
}
