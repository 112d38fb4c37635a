// One message, with what became of it.

import { useLayoutEffect, useRef } from "react";
import type { Message } from "../generated";
import { useMe } from "../hub/session";
import { Choices } from "../parts/decisions";
import { Markdown } from "../parts/Markdown";
import { count, Who, withoutHost } from "../parts/names";
import { timeOfDay } from "../parts/time";
import { link, replyTo } from "../route";
import type { Posted, Source } from "./conversation";
import { useSeen } from "./seen";

interface PostProps extends Posted {
  loaded: Message[];
  source: Source;
  isSought: boolean;
}

export function focusReply() {
  document.querySelector<HTMLElement>(".thread textarea")?.focus();
}

export function Post({ message, open, progress, asksMe, loaded, source, isSought }: PostProps) {
  const { name, canWrite } = useMe();
  const element = useRef<HTMLElement>(null);
  const mine = open.filter((each) => each.owner === name);
  useSeen(element, message, canWrite && mine.some((each) => each.status === "unread"));
  useLayoutEffect(() => {
    if (isSought) element.current?.scrollIntoView({ block: "center" });
  }, [isSought]);

  const replies = loaded.filter((each) => each.thread === message.id && each !== message);
  const answer = progress?.answer;
  const isReply = message.thread !== message.id;
  const root = "channel" in source && isReply ? loaded.find((each) => each.id === message.thread) : undefined;
  const query = "query" in source ? source.query : undefined;
  const thread = link("chat", { channel: message.channel, thread: message.thread, at: query && message.id, q: query });
  return (
    <article ref={element} className={mine.length ? "post for-me" : "post"} aria-current={isSought}>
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
        {canWrite && asksMe && (
          <a className="to-thread" href={replyTo(message)} onClick={focusReply}>
            Reply
          </a>
        )}
      </header>
      {message.deleted ? <p className="muted">This message was deleted.</p> : <Markdown text={message.text} />}
      {message.options.length > 0 && (
        <div className="decisions">
          <Choices question={message} isOpen={canWrite && asksMe && !answer} chosen={answer?.choice} />
        </div>
      )}
      {answer && !answer.choice && (
        <p className="context clipped">
          Answer of {answer.sender}: <bdi>{answer.deleted ? "(deleted)" : answer.text.slice(0, 200)}</bdi>
        </p>
      )}
      <Recipients message={message} open={open} progress={progress} />
    </article>
  );
}

function Recipients({ message, open, progress }: Omit<Posted, "asksMe">) {
  const fates = progress?.fates ?? [];
  const offers = open.filter((each) => each.offer && !fates.some(({ recipient }) => recipient === each.owner)).length;
  if (!fates.length && !offers) return null;
  // A request that was closed with no answer is not done.
  const closed = message.intent === "inform" || progress?.answer ? "done" : "";
  return (
    <ul className="recipients" aria-label="Recipients">
      {fates.map(({ recipient, text }) => {
        const status = open.find((each) => each.owner === recipient || each.role === recipient)?.status ?? closed;
        return (
          <li key={recipient} className={`dot ${status}`}>
            {recipient}: {text}
          </li>
        );
      })}
      {message.to.length > fates.length && <li>and {message.to.length - fates.length} more</li>}
      {offers > 0 && <li className="dot unread">offered to {count(offers, "agent")}</li>}
    </ul>
  );
}
