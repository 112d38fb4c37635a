import "./now.css";
import { useState } from "react";
import { useAttention, useNotes, useRead } from "../hub/queries";
import { Dismiss } from "../parts/decisions";
import { Markdown } from "../parts/Markdown";
import { Who } from "../parts/names";
import { Folded, Panel } from "../parts/Panel";
import { Clear, Steady, useSteady } from "../parts/Steady";
import { Span } from "../parts/time";
import { threadOf } from "../route";
import { Agents } from "./Agents";
import { Changes } from "./Changes";
import { Conflicts } from "./Conflicts";
import { Needs } from "./Needs";
import { Pausing } from "./Pausing";
import { Since } from "./Since";

export function Now() {
  const [looksBack, setLooksBack] = useState(false);
  return (
    <>
      <div className="controls">
        <button className="button" aria-expanded={looksBack} onClick={() => setLooksBack(!looksBack)}>
          Since I left
        </button>
        <Pausing />
      </div>
      {looksBack && <Since />}
      <Needs />
      <Agents />
      <Conflicts />
      <Changes />
      <div className="columns">
        <Mail />
        <Notes />
      </div>
    </>
  );
}

/** What is among the needs is left out. */
function Mail() {
  const items = useRead("inbox.list", { unread: true }).data?.items ?? [];
  const needed = useAttention().data?.needs.map((need) => need.message?.id) ?? [];
  const messages = items.map((item) => item.message).filter(({ id, intent }) => intent === "inform" && !needed.includes(id));
  const list = useSteady(messages, (message) => message.id);
  if (!list.rows.length) return null;
  return (
    <Panel title="Your unread mail" aside={<Clear list={list} />}>
      <Steady list={list} first={5}>
        {(message) => (
          <div className="entry unread">
            <div>
              <Who id={message.sender} />{" "}
              <a className="muted" href={threadOf(message)}>
                <Span since={message.at} /> ago
              </a>
              <Markdown text={message.text} />
            </div>
            <div className="decisions">
              <Dismiss message={message}>Mark as read</Dismiss>
            </div>
          </div>
        )}
      </Steady>
    </Panel>
  );
}

function Notes() {
  const notes = useNotes().data ?? [];
  if (!notes.length) return null;
  return (
    <Panel title="Notes">
      <Folded items={notes} first={10}>
        {(note) => (
          <li key={note.key} className="entry">
            <p>
              <code>{note.key}</code> <bdi>{note.value}</bdi>
            </p>
            <span className="muted">
              {note.author}, <Span since={note.at} /> ago
            </span>
          </li>
        )}
      </Folded>
    </Panel>
  );
}
