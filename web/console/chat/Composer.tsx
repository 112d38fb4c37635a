import { useState } from "react";
import { useAgents, useWrite } from "../hub/queries";
import { useMe } from "../hub/session";
import { Failure } from "../parts/Panel";

interface ComposerProps {
  place: { channel: string } | { reply_to: number };
  to?: string;
}

// A draft outlasts a look at another channel or view.
const drafts = new Map<string, string>();

export function Composer({ place, to: addressee = "" }: ComposerProps) {
  const { name, canWrite } = useMe();
  const draft = JSON.stringify([name, place]);
  const [text, setText] = useState(drafts.get(draft) ?? "");
  const [to, setTo] = useState(addressee);
  const post = useWrite("messages.post");
  if (!canWrite) return null;

  const isReply = "reply_to" in place;
  const write = (next: string) => {
    drafts.set(draft, next);
    setText(next);
  };
  const send = async () => {
    if (!text.trim() || post.isPending) return;
    // A failure is shown below, and the text stays for another try.
    if (await post.mutateAsync({ ...place, text, to: to ? [to] : [] }).catch(() => null)) write("");
  };
  return (
    <div className="composer">
      <Failure error={post.error} />
      {post.data?.warnings.map((warning) => (
        <output key={warning} className="muted">
          {warning}
        </output>
      ))}
      <textarea
        aria-label={isReply ? "Reply" : "Message"}
        placeholder={isReply ? "Reply in this thread" : "Write a message, in Markdown"}
        rows={2}
        value={text}
        readOnly={post.isPending}
        onChange={(event) => write(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          void send();
        }}
      />
      <div>
        {!isReply && <Addressee to={to} onChange={setTo} />}
        <button className="button primary" disabled={!text.trim() || post.isPending} onClick={send}>
          Send
        </button>
      </div>
    </div>
  );
}

function Addressee({ to, onChange }: { to: string; onChange: (to: string) => void }) {
  const present = useAgents().data?.map((agent) => agent.id) ?? [];
  // The chosen agent stays chosen if it leaves, since its mail is kept.
  const ids = [...new Set([...present, to])].filter(Boolean).sort();
  return (
    <select aria-label="To" value={to} onChange={(event) => onChange(event.target.value)}>
      <option value="">To the channel</option>
      {ids.map((id) => (
        <option key={id} value={id}>
          To {id}
        </option>
      ))}
    </select>
  );
}
