// The address is `#/view?name=value`, so that every place can be linked to and the back button works.

import { cell } from "./cell";
import type { Message } from "./generated";

export type Params = Record<string, string | number | undefined>;

const hash = cell(location.hash);
addEventListener("hashchange", () => hash.set(location.hash));

export function useRoute() {
  const [view = "", query] = hash.useValue().slice("#/".length).split("?");
  return { view, params: new URLSearchParams(query) };
}

export function link(view: string, params: Params = {}): string {
  const given = Object.entries(params).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length ? `#/${view}?${new URLSearchParams(given)}` : `#/${view}`;
}

export function go(view: string, params?: Params) {
  location.hash = link(view, params);
}

export function threadOf({ channel, thread, id }: Message): string {
  return link("chat", { channel, thread, at: id });
}

export function replyTo({ channel, thread, id }: Message): string {
  return link("chat", { channel, thread, reply: id });
}
