/** The app's entry points, and the host's own settings. */

import type { McpUiTheme } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useState } from "react";
import { send, shownInTranscript, type Snapshot } from "./backend";

interface Props {
  snapshot: Snapshot;
  theme: McpUiTheme;
  onTheme: (theme: McpUiTheme) => void;
}

export function Sidebar({ snapshot, theme, onTheme }: Props) {
  const [problem, setProblem] = useState<string>();
  const report = (sent: Promise<unknown>) =>
    sent.then(
      () => setProblem(undefined),
      (error: Error) => setProblem(error.message),
    );
  const otherTheme = theme === "dark" ? "light" : "dark";

  return (
    <aside className="sidebar" aria-label="Host">
      <header>
        <h1>{snapshot.name}</h1>
        <small>{snapshot.url}</small>
      </header>
      <button onClick={() => report(send("new_conversation", {}))}>New conversation</button>
      <button onClick={() => onTheme(otherTheme)}>Use {otherTheme} theme</button>
      {problem && <p role="alert">{problem}</p>}
      {snapshot.sidebar.length > 0 && <h3>Open without the model</h3>}
      {snapshot.sidebar.map((tool) => (
        <button key={tool.name} onClick={() => send("open_from_sidebar", { tool: tool.name }).catch(shownInTranscript)}>
          {tool.title ?? tool.name}
        </button>
      ))}
      <h3>What real hosts do</h3>
      {snapshot.switches.map(({ fault, effect, is_on }) => (
        <label key={fault} className="switch">
          <input type="checkbox" checked={is_on} onChange={() => report(send("switch", { fault, is_on: !is_on }))} />
          <code>{fault}</code>
          <small>{effect}</small>
        </label>
      ))}
    </aside>
  );
}
