export type Source = { channel: string } | { thread: number } | { query: string };
