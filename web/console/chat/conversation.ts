// The messages of a channel, a thread or a search, page by page, with what became of each.

import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { Delivery, Message, Progress } from "../generated";
import { call } from "../hub/calls";
import { useMe } from "../hub/session";

export type Source = { channel: string } | { thread: number } | { query: string };

export interface Posted {
  message: Message;
  /** The inboxes in which it is still open. */
  open: Delivery[];
  progress?: Progress;
  /** It is a request that this person can answer. */
  asksMe: boolean;
}

const PAGE = 40;

async function read(source: Source, cursor: string | null, me?: string) {
  const asked = { limit: PAGE, cursor };
  const page = await ("query" in source
    ? call("messages.search", { ...source, ...asked })
    : call("messages.history", { ...source, ...asked }));
  const fates = await call("inbox.deliveries", { messages: page.messages.map(({ id }) => id) });
  const posts = page.messages.map((message): Posted => {
    const open = fates.deliveries.filter((each) => each.message_id === message.id);
    const progress = fates.progress.find((each) => each.message_id === message.id);
    const isForAnyone = message.options.length > 0 && !message.to.length && message.sender !== me && !progress?.answer;
    const isForMe = message.intent === "request" && open.some((each) => each.owner === me);
    return { message, open, progress, asksMe: !message.deleted && (isForMe || isForAnyone) };
  });
  return { posts, next: page.next };
}

/** `posts` is missing until they reach back to the message `backTo`. */
export function useConversation(source: Source, backTo = Infinity) {
  const { name } = useMe();
  const isSearch = "query" in source;
  const { data, error, hasNextPage, fetchNextPage, isFetching, isFetchingNextPage } = useInfiniteQuery({
    queryKey: [isSearch ? "messages.search" : "messages.history", source],
    queryFn: ({ pageParam }) => read(source, pageParam, name),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.next,
    // Or coming back would read again every page that was ever opened.
    gcTime: 0,
  });
  const posts = (isSearch ? data?.pages : data?.pages.toReversed())?.flatMap((page) => page.posts);
  const isShort = hasNextPage && posts?.every(({ message }) => message.id > backTo);
  const pages = data?.pages.length;
  useEffect(() => {
    if (isShort && !isFetching && !error) void fetchNextPage();
  }, [isShort, isFetching, error, fetchNextPage, pages]);
  const earlier = hasNextPage ? { read: () => void fetchNextPage(), isPending: isFetchingNextPage } : null;
  return { source, posts: isShort ? undefined : posts, error, earlier };
}

export type Conversation = ReturnType<typeof useConversation>;
