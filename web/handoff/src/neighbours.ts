// When a widget looks again whether its view is still open. No host tells it that another has taken its place.

import type { Session } from "./session";

export function watchNeighbours({ store, finder }: Session): void {
  const recheck = () => void finder.recheck();

  // An app's widgets usually share an origin, in this tab and in others. The message says nothing but "look".
  const channel = new BroadcastChannel("iacp-handoff");
  const announce = channel.postMessage.bind(channel, null);
  channel.addEventListener("message", recheck);
  let before = store.get();
  store.subscribe(() => {
    const now = store.get();
    if ((now.state && now.state.id !== before.state?.id) || (before.pending && !now.pending)) announce();
    before = now;
  });

  // Where they do not, it looks when the user comes back to it.
  document.addEventListener("visibilitychange", () => document.hidden || recheck());
  new IntersectionObserver((changes) => changes.at(-1)?.isIntersecting && recheck()).observe(document.documentElement);
}
