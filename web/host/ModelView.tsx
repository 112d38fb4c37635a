/** Everything that the model is given, and nothing else. */

import { useLayoutEffect, useRef } from "react";
import type { Entry, Snapshot } from "./backend";
import { Json } from "./Json";

export function ModelView({ snapshot }: { snapshot: Snapshot }) {
  const seen = snapshot.entries.filter((entry) => entry.for_model !== undefined);
  const newest = seen.at(-1)?.id;
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    if (newest) list.current?.lastElementChild?.scrollIntoView({ block: "nearest" });
  }, [newest]);

  return (
    <aside className="model-view" aria-label="What the model sees">
      <h2>What the model sees</h2>
      {snapshot.instructions && (
        <figure>
          <figcaption>Instructions</figcaption>
          <pre>{snapshot.instructions}</pre>
        </figure>
      )}
      <h3>Tools</h3>
      {snapshot.offered.map((tool) => (
        <details key={tool.name}>
          <summary>
            <code>{tool.name}</code>
          </summary>
          <p>{tool.description}</p>
          <Json title="Input schema" value={tool.inputSchema} />
        </details>
      ))}
      <ol ref={list}>
        {seen.map((entry) => (
          <li key={entry.id}>
            <figure>
              <figcaption>{captionOf(entry)}</figcaption>
              <pre>{entry.for_model}</pre>
            </figure>
          </li>
        ))}
      </ol>
    </aside>
  );
}

function captionOf(entry: Entry) {
  if (entry.kind === "call") return `Result of ${entry.tool}`;
  if (entry.kind === "context") return entry.is_replaced ? "Widget context, since replaced" : "Widget context";
  return entry.kind === "message" ? "Widget message, as the user" : "User";
}
