// An agent that adds a line to a file, under a lease. It reads and writes back, so a clash would lose a line.

import { readFile, writeFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { Client } from "@iacp/sdk";

const [agent, resource = "", file = "", line] = process.argv.slice(2);

await new Client({ agent }).lease(resource, { reason: "adding a line" }, async ({ signal }) => {
  await writeFile(file, `${await readFile(file, { encoding: "utf8", signal })}${line}\n`, { signal });
  await text(process.stdin);
});
