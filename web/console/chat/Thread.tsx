// A thread, and a reply that answers only what its writer was shown.

import { useEffect } from "react";
import { clock } from "../hub/clock";
import { useRead } from "../hub/queries";
import { useMe } from "../hub/session";
import { useDraft } from "../parts/drafts";
import { Empty } from "../parts/Panel";
import { Composer } from "./Composer";
import { type Posted, useConversation } from "./conversation";
import { Messages } from "./Messages";
import { focusReply } from "./Post";

interface ThreadProps {
  thread: number;
  /** The message to open it at, and the one whose Reply was pressed. */
  at?: number;
  chosen?: number;
  takesReplies: boolean;
  closed: string;
}

export function Thread({ thread, at, chosen, takesReplies, closed }: ThreadProps) {
  const { canWrite } = useMe();
  // A reply may answer any open request here, so none of them is left on an earlier page.
  const inbox = useRead("inbox.list", { limit: 1000 });
  const asked = (inbox.data?.items ?? []).flatMap(({ message }) =>
    message.thread === thread && message.intent === "request" ? [message.id] : [],
  );
  const sought = chosen ?? at;
  const conversation = useConversation({ thread }, Math.min(sought ?? Infinity, ...asked));
  const { posts } = conversation;
  return (
    <section className="pane thread" aria-label="Thread">
      <header>
        <h2>Thread #{thread}</h2>
        <a href={closed}>Close</a>
      </header>
      <Messages conversation={conversation} at={sought}>
        <Empty title="This thread is empty.">Its messages were deleted.</Empty>
      </Messages>
      {canWrite && takesReplies && posts && !inbox.isPending && <Reply thread={thread} chosen={chosen} posts={posts} />}
    </section>
  );
}

type Aim = { reply_to: number; revision?: number; as_of?: number };

/** As the hub reads a reply: to the message chosen, else to a request that began the thread, else to its only one. */
function aimOf(thread: number, posts: Posted[], chosen = thread, me?: string): Aim {
  const parent = posts.find(({ message }) => message.id === chosen)?.message;
  const isToThread = chosen === thread && !(parent?.intent === "request" && parent.sender !== me);
  const [meant, ...others] = posts.filter(({ message, asksMe }) => asksMe && (isToThread || message === parent));
  if (meant && !others.length) return { reply_to: meant.message.id, revision: meant.message.revision };
  return { reply_to: chosen, as_of: clock.get() / 1000 };
}

function Reply({ thread, chosen, posts }: { thread: number; chosen?: number; posts: Posted[] }) {
  const { name } = useMe();
  const [draft, change] = useDraft<{ text: string; aim?: Aim; chosen?: number }>(`thread ${thread}`, { text: "" });
  useEffect(() => {
    if (chosen) focusReply();
  }, [chosen]);

  // Whoever types looks at the keys, so the aim is what was on screen at the first of them.
  const wanted = chosen ?? (draft.text ? draft.chosen : undefined);
  const aim = (wanted === draft.chosen && draft.aim) || aimOf(thread, posts, wanted, name);
  const parent = posts.find(({ message }) => message.id === aim.reply_to)?.message;
  const isAnswer = aim.revision !== undefined;
  return (
    <Composer
      label="Reply"
      placeholder={isAnswer ? "Your answer" : "Reply in this thread"}
      message={{ ...aim, text: draft.text }}
      onWrite={(text) => change({ text, chosen: wanted, aim: text ? aim : undefined })}
      onOutdated={() => change({ chosen: aim.reply_to, aim: undefined })}
    >
      {parent && (isAnswer || parent.id !== thread) && (
        <p className="aim muted clipped">
          {isAnswer ? "Answers" : "Replies to"} {parent.sender}: <bdi>{parent.text.slice(0, 200)}</bdi>
        </p>
      )}
    </Composer>
  );
}
