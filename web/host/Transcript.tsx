/** The conversation as its user sees it, with the calls that a real host would hide. */

import type { McpUiTheme } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useLayoutEffect, useState } from "react";
import type { Call, Entry, Remark, Snapshot } from "./backend";
import { Json } from "./Json";
import { Widget } from "./Widget";

const CALLERS = { model: "Model called", widget: "Widget called", sidebar: "Sidebar opened" };
const SOURCES: Partial<Record<Remark["kind"], string>> = { message: "Widget message", context: "Widget context" };

export function Transcript({ snapshot, theme }: { snapshot: Snapshot; theme: McpUiTheme }) {
  const newest = snapshot.entries.findLast(deservesScrolling)?.id;
  useLayoutEffect(() => {
    if (newest) document.getElementById(newest)?.scrollIntoView();
  }, [newest]);

  if (snapshot.entries.length === 0) {
    return (
      <div className="transcript empty">
        <h2>{snapshot.model ? `Chat with ${snapshot.model}` : "You are the model"}</h2>
        <p>{snapshot.model ? "Ask for something, or call a tool yourself." : "Pick a tool below, and call it."}</p>
      </div>
    );
  }
  return (
    <div className="transcript">
      <ol aria-label="Conversation">
        {snapshot.entries.map((entry) => (
          <li key={entry.id} id={entry.id}>
            {entry.kind === "call" ? <CallRow call={entry} theme={theme} /> : <RemarkRow remark={entry} />}
          </li>
        ))}
        {snapshot.is_answering && <li className="quiet">The model is answering…</li>}
      </ol>
    </div>
  );
}

/** A new widget, or what the person just did. Anything else could move a widget from under the pointer. */
function deservesScrolling(entry: Entry) {
  return entry.kind === "call" ? entry.has_widget || entry.is_by_hand : entry.kind === "user";
}

function CallRow({ call, theme }: { call: Call; theme: McpUiTheme }) {
  const [loads, setLoads] = useState(0);
  const { _meta: hidden, ...result } = call.result ?? {};
  return (
    <div className="call">
      <details>
        <summary>
          {CALLERS[call.by]} <code>{call.tool}</code>
          {call.times_sent > 1 && <span className="tag">sent twice</span>}
          {call.result?.isError && <span className="tag danger">error</span>}
          {!call.result && !call.failure && <span className="tag">running</span>}
        </summary>
        <Json title="Arguments" value={call.arguments} />
        {call.result && <Json title="Result" value={result} />}
        {hidden && <Json title="_meta, which the model never sees" value={hidden} />}
      </details>
      {call.failure && <p role="alert">{call.failure}</p>}
      {call.traceback && <pre role="alert">{call.traceback}</pre>}
      {call.has_widget && (
        <>
          <button className="link" onClick={() => setLoads(loads + 1)}>
            Reload widget
          </button>
          <Widget key={loads} id={call.id} theme={theme} />
        </>
      )}
    </div>
  );
}

function RemarkRow({ remark }: { remark: Remark }) {
  if (remark.kind === "problem") return <p role="alert">{remark.text}</p>;
  const source = SOURCES[remark.kind];
  return (
    <div className={`remark ${remark.kind}`}>
      {source && (
        <small>
          {source}
          {remark.is_dropped && <span className="tag danger">dropped</span>}
          {remark.is_replaced && <span className="tag">replaced</span>}
        </small>
      )}
      <p>{remark.text}</p>
    </div>
  );
}
