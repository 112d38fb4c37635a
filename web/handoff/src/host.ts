// What a widget asks of its host. Nothing here throws: a host may refuse any request, or never answer it.

import type { App } from "@modelcontextprotocol/ext-apps";
import type { Report } from "./generated";
import { read, type Reading, readRefusal } from "./results";

const CONTEXT_TIMEOUT_MS = 2000;

export class Host {
  #remembered?: Record<string, unknown>;
  #saving = Promise.resolve();

  constructor(
    private readonly app: App,
    private readonly widget: string,
  ) {}

  /** Null means that no answer came, so the tool may or may not have run. */
  call(name: string, args: Record<string, unknown>): Promise<Reading | null> {
    return this.app.callServerTool({ name, arguments: args }).then(read, readRefusal);
  }

  /** Without an id, it is this widget's newest view in the conversation. */
  openView(id?: string): Promise<Reading | null> {
    return this.call("open_view", { widget: this.widget, ...(id && { view: id }) });
  }

  /** Only a nudge. The server has the decision, and its next result repeats it. */
  async tellModel({ text, by }: Report): Promise<void> {
    const content = [{ type: "text" as const, text }];
    await this.app.updateModelContext({ content }, { timeout: CONTEXT_TIMEOUT_MS }).catch(console.warn);
    if (by === "message") await this.app.sendMessage({ role: "user", content }).catch(console.warn);
  }

  /** Some hosts keep a little state for a widget across reloads. */
  remember(changes: Record<string, unknown>): void {
    const storage = this.app.getHostCapabilities()?.viewState;
    if (!storage || storage.readOnly) return;
    const state = (this.#remembered = { ...this.remembered(), ...changes });
    // One at a time, so that an older state cannot arrive last, and only the newest of those that waited.
    this.#saving = this.#saving.then(async () => {
      if (state === this.#remembered) await this.app.setViewState(state).catch(console.warn);
    });
  }

  remembered(): Record<string, unknown> {
    return this.#remembered ?? this.app.getHostContext()?.viewState ?? {};
  }

  rememberedView(): string | undefined {
    const id = this.remembered().view;
    return typeof id === "string" ? id : undefined;
  }
}
