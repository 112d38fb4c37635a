// How a press becomes one action on the server, and a report to the model.

import type { Report, ViewState } from "./generated";
import type { Host } from "./host";
import { isSettled } from "./results";
import type { Failure, Store } from "./store";

const NO_ANSWER = "No answer came, so this may not have gone through. It is safe to try again.";
const UNANSWERED: Report = {
  text: "The user acted in the widget, and no answer came from the app. The widget offers a retry, so wait for the user.",
  by: "context",
};
const REFUSED: Report = { text: "The user acted in the widget, and it failed. The widget shows why.", by: "context" };

interface Press {
  id: string;
  on: ViewState;
  event: string;
  data: object;
}

interface Answer {
  state?: ViewState;
  failure?: Failure;
}

/**
 * Presses are sent one at a time, because only its answer says whether one settled the view. So the second click on
 * "Pay" finds the view settled and is dropped, and the second on "Add" is sent.
 */
export class Actor {
  #queue: Press[] = [];

  constructor(
    private readonly host: Host,
    private readonly store: Store,
  ) {}

  act(event: string, data: object): void {
    const { state } = this.store.get();
    if (state) this.#enqueue({ id: randomId(), on: state, event, data });
  }

  #enqueue(press: Press): void {
    if (this.#queue.push(press) === 1) void this.#drain();
  }

  async #drain(): Promise<void> {
    for (const press of this.#queue) {
      if (!this.#isShown(press.on) || isSettled(this.store.get().state)) continue;
      this.store.set({ pending: press, failure: null });
      const { state, failure } = await this.#send(press);
      if (!this.#isShown(press.on)) continue;
      this.store.set({ state: state ?? this.store.get().state, failure: failure ?? null });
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

  async #send(press: Press): Promise<Answer> {
    const { id, on, event, data } = press;
    const tool = on.actions[event];
    if (!tool) return { failure: { detail: `The app has no action for "${event}".` } };

    const reply = await this.host.call(tool, { view: on.id, proof: on.proof, action_id: id, event: data });
    if (reply?.isError && reply.detail && !isSettled(reply.state)) {
      void this.host.tellModel(reply.state?.report ?? REFUSED);
      const failure = { detail: reply.detail, input: reply.input, retry: () => this.act(event, data) };
      return { state: reply.state, failure };
    }
    const wasStripped = reply && !reply.isError && !reply.state;
    const state = (wasStripped ? await this.host.openView(on.id) : reply)?.state;
    if (state) {
      if (state.report) void this.host.tellModel(state.report);
      return { state };
    }
    // The app's verdict is unknown, even if the host sent an error of its own. The same id cannot act twice.
    void this.host.tellModel(UNANSWERED);
    return { failure: { detail: NO_ANSWER, retry: () => this.#enqueue(press) } };
  }
}

/** A sandboxed frame may lack `crypto.randomUUID`. */
function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
