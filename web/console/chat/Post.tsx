// One message, with what became of it.

import type { Delivery, Message } from "../generated";
import { useMe } from "../hub/session";
import { Choices } from "../parts/decisions";
import { Markdown } from "../parts/Markdown";
import { count, Who, withoutHost } from "../parts/names";
import { timeOfDay } from "../parts/time";
import { link } from "../route";
import type { Source } from "./source";

interface PostProps {
  message: Message;
  /** The inboxes in which it is still open. */
  open: Delivery[];
  loaded: Message[];
  source: Source;
}

export function Post({ message, open, loaded, source }: PostProps) {
  const { name, canWrite } = useMe();
  const replies = loaded.filter((each) => each.thread === message.id && each !== message);
  const answer = loaded.find((each) => each.reply_to === message.id && each.choice !== null);
  const isForMe = open.some((each) => each.owner === name);
  const mayChoose = canWrite && !answer && (isForMe || (!message.to.length && message.sender !== name));
  const isReply = message.thread !== message.id;
  const root = "channel" in source && isReply ? loaded.find((each) => each.id === message.thread) : undefined;
  const query = "query" in source ? source.query : undefined;
  const thread = link("chat", { channel: message.channel, thread: message.thread, q: query });
  return (
    <article className={isForMe ? "post for-me" : "post"}>
      {root && (
        <a className="context muted clipped" href={thread}>
          ↳ {root.sender}: {root.text.slice(0, 200)}
        </a>
      )}
      <header>
        <Who id={message.sender} />
        {message.via && <span className="muted">via {message.via}</span>}
        {message.intent === "request" && <span className="tag">{message.options.length ? "question" : "request"}</span>}
        <time className="muted" dateTime={message.at}>
          {timeOfDay(message.at)}
          {message.edited_at && " (edited)"}
        </time>
        {query && <span className="muted"># {withoutHost(message.channel)}</span>}
        {!("thread" in source) && (
          <a className="to-thread" href={thread}>
            {query || !replies.length ? "Thread" : `${replies.length} ${replies.length === 1 ? "reply" : "replies"}`}
          </a>
        )}
      </header>
      {message.deleted ? <p className="muted">This message was deleted.</p> : <Markdown text={message.text} />}
      {message.options.length > 0 && (
        <div className="decisions">
          {mayChoose ? (
            <Choices question={message} />
          ) : (
            message.options.map((option) => (
              <bdi key={option} className={option === answer?.choice ? "tag chosen" : "tag"}>
                {option === answer?.choice && "✓ "}
                {option}
              </bdi>
            ))
          )}
        </div>
      )}
      <Recipients message={message} open={open} />
    </article>
  );
}

function Recipients({ message, open }: Pick<PostProps, "message" | "open">) {
  const offers = open.filter((each) => each.offer && !message.to.includes(each.owner)).length;
  if (!message.to.length && !offers) return null;
  // A request stays open until it is dealt with. Other mail closes once it is shown.
  const closed = message.intent === "request" ? "handled" : "seen";
  return (
    <ul className="recipients" aria-label="Recipients">
      {message.to.map((name) => {
        const status = open.find((each) => each.owner === name || each.role === name)?.status ?? "done";
        return (
          <li key={name} className={`dot ${status}`}>
            {name}: {{ unread: "not seen", shown: "seen", done: closed }[status]}
          </li>
        );
      })}
      {offers > 0 && <li className="dot unread">offered to {count(offers, "agent")}</li>}
    </ul>
  );
}
