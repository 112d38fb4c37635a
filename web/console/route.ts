// The address is `#/view?name=value`, so that every place can be linked to and the back button works.

import { cell } from "./cell";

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

export function threadOf({ channel, thread }: { channel: string; thread: number }): string {
  return link("chat", { channel, thread });
}
