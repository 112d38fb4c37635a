// One widget's life in a host, with nothing of React or the page in it.

import type { Transport } from "@modelcontextprotocol/client";
import type { App } from "@modelcontextprotocol/ext-apps";
import { Actor } from "./actions";
import { Drafts } from "./drafts";
import { Finder } from "./lookup";
import { Host } from "./host";
import { Store } from "./store";

export class Session {
  readonly store = new Store();
  readonly finder: Finder;
  readonly actor: Actor;
  readonly drafts: Drafts;

  constructor(
    readonly app: App,
    widget: string,
  ) {
    const host = new Host(app, widget);
    this.finder = new Finder(host, this.store);
    this.actor = new Actor(host, this.store);
    this.drafts = new Drafts(host);
    app.addEventListener("toolinputpartial", () => this.finder.look());
    app.addEventListener("toolinput", () => this.finder.look());
    app.addEventListener("toolresult", (result) => this.finder.receive(result));
    app.addEventListener("toolcancelled", () => this.finder.showNothing());
  }

  async connect(transport?: Transport): Promise<void> {
    try {
      await this.app.connect(transport);
    } catch {
      return this.finder.showNothing("This could not reach the chat. Reload the page to try again.");
    }
    this.finder.look();
  }
}
