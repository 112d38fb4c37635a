// The messages of a channel, a thread or a search, page by page.

import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { call } from "../hub/calls";
import { useMe } from "../hub/session";
import { useIsVisible } from "../hub/stream";
import { Pending } from "../parts/Panel";
import { Post } from "./Post";
import type { Source } from "./source";

const PAGE = 40;

async function read(source: Source, cursor: string | null) {
  const asked = { limit: PAGE, cursor };
  const page = await ("query" in source
    ? call("messages.search", { ...source, ...asked })
    : call("messages.history", { ...source, ...asked }));
  const { deliveries } = await call("inbox.deliveries", { messages: page.messages.map(({ id }) => id) });
  return { messages: page.messages, receipt: page.receipt, next: page.next, deliveries };
}

/** `children` is shown when there are none. */
export function Messages({ source, children }: { source: Source; children: ReactNode }) {
  const isSearch = "query" in source;
  const { data, error, hasNextPage, fetchNextPage, isFetchingNextPage } = useInfiniteQuery({
    queryKey: [isSearch ? "messages.search" : "messages.history", source],
    queryFn: ({ pageParam }) => read(source, pageParam),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.next,
    // Or coming back would read again every page that was ever opened.
    gcTime: 0,
  });
  const pages = data?.pages ?? [];
  useConfirmation(pages);

  const messages = (isSearch ? pages : pages.toReversed()).flatMap((page) => page.messages);
  const deliveries = pages.flatMap((page) => page.deliveries);
  const earlier = hasNextPage && (
    <button className="plain more" disabled={isFetchingNextPage} onClick={() => fetchNextPage()}>
      Show earlier messages
    </button>
  );
  return (
    <div className={isSearch ? "messages" : "messages newest-last"}>
      <div>
        {!data && <Pending error={error} />}
        {data && !messages.length && children}
        {!isSearch && earlier}
        {messages.map((message) => (
          <Post
            key={message.id}
            message={message}
            open={deliveries.filter((each) => each.message_id === message.id)}
            loaded={messages}
            source={source}
          />
        ))}
        {isSearch && earlier}
      </div>
    </div>
  );
}

/** Tells the hub that the person has been shown their mail, so that its senders can see so. */
function useConfirmation(pages: Awaited<ReturnType<typeof read>>[]) {
  const { name, canWrite } = useMe();
  const isVisible = useIsVisible();
  const unread = pages.find((page) => page.deliveries.some((each) => each.owner === name && each.status === "unread"));
  const receipt = canWrite && isVisible ? unread?.receipt : null;
  useEffect(() => {
    // If it is lost, the mail merely stays unread.
    if (receipt) call("receipts.confirm", { receipt }).catch(() => {});
  }, [receipt]);
}
