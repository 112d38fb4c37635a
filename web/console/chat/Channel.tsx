import { useAgents } from "../hub/queries";
import { useMe } from "../hub/session";
import { useDraft } from "../parts/drafts";
import { Empty } from "../parts/Panel";
import { Composer } from "./Composer";
import { useConversation } from "./conversation";
import { Messages } from "./Messages";

// The hub's own channel, in which nobody else writes.
export const NOTICES = "iacp";

/** A link may give the agent to write `to`. */
export function Channel({ channel, to }: { channel: string; to?: string }) {
  const { canWrite } = useMe();
  return (
    <section className="pane" aria-label="Channel">
      <header>
        <h2 className="clipped"># {channel}</h2>
      </header>
      <Messages conversation={useConversation({ channel })}>
        <Empty title="Nothing has been said here.">
          {channel === NOTICES ? "The hub's notices will show here." : "Name an agent to put a request to it."}
        </Empty>
      </Messages>
      {canWrite && channel !== NOTICES && <NewMessage channel={channel} linked={to} />}
    </section>
  );
}

function NewMessage({ channel, linked }: { channel: string; linked?: string }) {
  const [draft, change] = useDraft(`channel ${channel}`, { text: "", to: "", linked: undefined as string | undefined });
  // A link sets the addressee once. After that it is the draft's.
  const to = linked && linked !== draft.linked ? linked : draft.to;
  const present = useAgents().data?.map((agent) => agent.id) ?? [];
  // The chosen agent stays chosen if it leaves, since its mail is kept.
  const ids = [...new Set([...present, to])].filter(Boolean).sort();
  return (
    <Composer
      label="Message"
      placeholder="Write a message, in Markdown"
      message={{ channel, text: draft.text, to: to ? [to] : [] }}
      onWrite={(text) => change({ text, to, linked })}
    >
      <select aria-label="To" value={to} onChange={(event) => change({ to: event.target.value, linked })}>
        <option value="">To the channel</option>
        {ids.map((id) => (
          <option key={id} value={id}>
            To {id}
          </option>
        ))}
      </select>
    </Composer>
  );
}
