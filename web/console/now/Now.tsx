import "./now.css";
import { useAttention, useNotes, useRead } from "../hub/queries";
import { Dismiss } from "../parts/decisions";
import { Markdown } from "../parts/Markdown";
import { Who } from "../parts/names";
import { Folded, Panel } from "../parts/Panel";
import { Span } from "../parts/time";
import { threadOf } from "../route";
import { Agents } from "./Agents";
import { Changes } from "./Changes";
import { Conflicts } from "./Conflicts";
import { Needs } from "./Needs";

export function Now() {
  return (
    <>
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
  if (!messages.length) return null;
  return (
    <Panel title="Your unread mail">
      <Folded items={messages} first={5}>
        {(message) => (
          <li key={message.id} className="entry">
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
          </li>
        )}
      </Folded>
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
