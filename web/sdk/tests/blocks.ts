// What only a block in JavaScript can do to its lease. Each prints what became of it.

import { once } from "node:events";
import { Client, type HeldLease } from "@iacp/sdk";

const client = new Client({ agent: "a@mac:1" });
const stop = new AbortController();

const BLOCKS: Record<string, (lease: HeldLease) => unknown> = {
  "blocks the event loop"(lease) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
    console.log("wrote with", lease.fence);
  },
  async "hides the loss"({ signal }) {
    console.log("held");
    await once(signal, "abort");
    throw new Error("The library was aborted.");
  },
  async "goes on after an abort"({ id }) {
    stop.abort();
    await client.notes.list();
    return (await client.leases.get({ id })).lease.status;
  },
};

const [name = "", ttl] = process.argv.slice(2);
const outcome = client.lease("db:orders", { ttl: Number(ttl), signal: stop.signal }, BLOCKS[name]!);
console.log(await outcome.catch((error) => `${error.name}: ${error.detail} (${error.cause?.message})`));
