// How a press becomes one action on the server, and a report to the model.

import type { Report, ViewState } from "./generated";
import type { Host } from "./host";
import { isSettled } from "./results";
import { type Failure, SIGNED_OUT, type Source, type Store } from "./store";

const NO_ANSWER = "No answer came, so this may not have gone through. It is safe to try again.";
const UNANSWERED: Report = {
  text: "The user acted in the widget, and no answer came from the app. The widget offers a retry, so wait for the user.",
  by: "context",
};
const REFUSED: Report = { text: "The user acted in the widget, and it failed. The widget shows why.", by: "context" };
const NOT_SIGNED_IN: Report = {
  text: "The user acted in the widget, and nothing was done, because they are signed out. They must sign in again.",
  by: "context",
};

interface Press {
  on: ViewState;
  event: string;
  data: object;
  source?: Source;
}

interface Answer {
  state?: ViewState;
  failure?: Failure;
  ignored?: string;
}

/**
 * Presses are sent one at a time, because only its answer says whether one settled the view. So the second click on
 * "Pay" finds the view settled and is dropped, and the second on "Add" is sent.
 */
export class Actor {
  #queue: Press[] = [];
  #source?: Source;
  /** The id of each press that got no answer, by what it said. The same id cannot act twice. */
  readonly #unanswered = new Map<string, string>();

  constructor(
    private readonly host: Host,
    private readonly store: Store,
  ) {}

  act(event: string, data: object): void {
    const { state } = this.store.get();
    if (!state) return;
    if (this.#queue.push({ on: state, event, data, source: this.#source }) === 1) void this.#drain();
  }

  /** Runs a button's handler, so that what it sends is known to be that button's. */
  from(source: Source, handle: () => void): void {
    this.#source = source;
    try {
      handle();
    } finally {
      this.#source = undefined;
    }
  }

  /** With no button to press again, a retry could only send what was there before the edit. */
  noteEdit(): void {
    const { state, failure } = this.store.get();
    if (state && failure?.retry && !failure.source?.isConnected) {
      this.store.set({ failure: { ...failure, retry: undefined } });
    }
  }

  async #drain(): Promise<void> {
    for (const press of this.#queue) {
      if (!this.#isShown(press.on) || isSettled(this.store.get().state)) continue;
      this.store.set({ pending: press, failure: null, ignored: null });
      const { state, failure, ignored = null } = await this.#send(press);
      if (!this.#isShown(press.on)) continue;
      this.store.set({ state: state ?? this.store.get().state, failure: failure ?? null, ignored });
      // What was pressed after it was pressed without knowing that it failed.
      if (failure) break;
    }
    this.#queue = [];
    this.store.set({ pending: null });
  }

  /** A result that arrives late puts its own view in the place of a guess. */
  #isShown(state: ViewState): boolean {
    return this.store.get().state?.id === state.id;
  }

  async #send({ on, event, data, source }: Press): Promise<Answer> {
    const tool = on.actions[event];
    if (!tool) return { failure: { detail: `The app has no action for "${event}".`, source } };
    // Pressing the button again sends what the user sees now, which may not be what they sent.
    const retry = () => (source?.isConnected ? source.click() : this.act(event, data));
    const said = JSON.stringify([on.id, event, data]);
    const id = this.#unanswered.get(said) ?? randomId();
    this.#unanswered.set(said, id);

    const reply = await this.host.call(tool, { view: on.id, proof: on.proof, action_id: id, event: data });
    if (reply?.isSignedOut) {
      void this.host.tellModel(NOT_SIGNED_IN);
      return { failure: { detail: SIGNED_OUT, source } };
    }
    if (reply?.isError && reply.detail && !isSettled(reply.state)) {
      // A busy app has not looked at it, and may still be running the first try.
      if (reply.code !== "busy") this.#unanswered.delete(said);
      void this.host.tellModel(reply.state?.report ?? REFUSED);
      const failure = { detail: reply.detail, input: reply.input, retry: reply.canRetry ? retry : undefined, source };
      return { state: reply.state, failure };
    }
    const wasStripped = reply && !reply.isError && !reply.state;
    const state = (wasStripped ? await this.host.openView(on.id) : reply)?.state;
    if (state) {
      this.#unanswered.delete(said);
      if (state.report) void this.host.tellModel(state.report);
      return { state, ignored: reply?.code === "ignored" ? reply.detail : undefined };
    }
    // The app's verdict is unknown, even if the host sent an error of its own.
    void this.host.tellModel(UNANSWERED);
    return { failure: { detail: NO_ANSWER, retry, source } };
  }
}

/** A sandboxed frame may lack `crypto.randomUUID`. */
function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
