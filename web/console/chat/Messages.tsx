import type { ReactNode } from "react";
import { Pending } from "../parts/Panel";
import type { Conversation } from "./conversation";
import { Post } from "./Post";

interface MessagesProps {
  conversation: Conversation;
  /** The message to scroll to. */
  at?: number;
  /** Shown when there are none. */
  children: ReactNode;
}

export function Messages({ conversation: { source, posts, error, earlier }, at, children }: MessagesProps) {
  const isSearch = "query" in source;
  const loaded = posts?.map(({ message }) => message) ?? [];
  const more = posts && earlier && (
    <button className="plain more" disabled={earlier.isPending} onClick={earlier.read}>
      Show earlier messages
    </button>
  );
  return (
    <div className={isSearch ? "messages" : "messages newest-last"}>
      <div>
        {!posts && <Pending error={error} />}
        {posts?.length === 0 && children}
        {!isSearch && more}
        {posts?.map((each) => (
          <Post key={each.message.id} {...each} loaded={loaded} source={source} isSought={each.message.id === at} />
        ))}
        {isSearch && more}
      </div>
    </div>
  );
}
