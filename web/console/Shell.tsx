// What surrounds every view: the way between them, the state of the connection, and who is signed in.

import { useEffect } from "react";
import { Alerts } from "./Alerts";
import { Bottlenecks } from "./bottlenecks/Bottlenecks";
import { Chat } from "./chat/Chat";
import { signOut } from "./hub/calls";
import { useAttention, useRead } from "./hub/queries";
import type { Session } from "./hub/session";
import { useStream } from "./hub/stream";
import icon from "./icon.svg";
import { Now } from "./now/Now";
import { go, link, useRoute } from "./route";
import { Tasks } from "./tasks/Tasks";
import { Timeline } from "./timeline/Timeline";

const VIEWS = [
  { name: "now", title: "Now", View: Now },
  { name: "chat", title: "Chat", View: Chat },
  { name: "timeline", title: "Timeline", View: Timeline },
  { name: "bottlenecks", title: "Bottlenecks", View: Bottlenecks },
  { name: "tasks", title: "Tasks", View: Tasks },
] as const;

const CONNECTIONS = { connecting: "Connecting", live: "Live", disconnected: "Disconnected" };

export function Shell({ session }: { session: Session }) {
  const { token, secret } = session;
  const connection = useStream(secret);
  const { view } = useRoute();
  const current = VIEWS.find(({ name }) => name === view) ?? VIEWS[0];
  const needs = useAttention().data?.needs.filter((need) => need.is_yours) ?? [];
  const pauses = useRead("agents.statuses", { limit: 1000 }).data?.pauses ?? [];
  const mine = needs.length;

  useEffect(() => {
    document.title = `${mine ? `(${mine}) ` : ""}${current.title} · IACP`;
    return () => void (document.title = "IACP");
  }, [mine, current]);

  useEffect(() => {
    addEventListener("keydown", shortcut);
    return () => removeEventListener("keydown", shortcut);
  }, []);

  return (
    <div className="shell">
      <header>
        <span className="brand">
          <img src={icon} alt="" width={20} height={20} />
          <b>IACP</b>
          <span className="muted clipped">{token.workspace}</span>
        </span>
        <nav aria-label="Views">
          {VIEWS.map(({ name, title }, index) => (
            <a key={name} href={link(name)} aria-current={name === current.name} aria-keyshortcuts={`${index + 1}`}>
              {title}
              {name === "now" && mine > 0 && <span className="badge">{mine}</span>}
            </a>
          ))}
        </nav>
        <output className={`dot ${connection}`}>{CONNECTIONS[connection]}</output>
        <span className="muted clipped me">
          {token.name}
          {token.role === "viewer" && " (read-only)"}
        </span>
        <Alerts needs={needs} />
        <button className="plain" onClick={() => signOut(session)}>
          Sign out
        </button>
      </header>
      {connection === "disconnected" && (
        <p className="banner" role="alert">
          The hub is out of reach, so this may be out of date. It will catch up by itself.
        </p>
      )}
      {pauses.map((pause) => (
        <p key={pause.id} className="banner">
          <b>Paused.</b> <bdi>{pause.text}</bdi>
        </p>
      ))}
      <main key={current.name} className={current.name}>
        <current.View />
      </main>
    </div>
  );
}

function shortcut(event: KeyboardEvent) {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const view = VIEWS[Number(event.key) - 1];
  if (view) go(view.name);
  if (event.key === "/") {
    event.preventDefault();
    document.querySelector<HTMLElement>("[type=search]")?.focus();
  }
}
