// An agent for one job. Its arguments are the job, and its model: a command that reads a prompt and prints a reply.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Client, coordinated } from "@iacp/sdk";

const [job, model, ...flags] = process.argv.slice(2);
if (!job || !model) throw new Error("Give the job, and the command that thinks.");
const agent = process.env.IACP_AGENT ?? "helper";
const stop = new AbortController();
process.once("SIGINT", () => stop.abort());

// It waits for staging, is briefed, and thinks again if mail comes meanwhile. Losing the lease stops its model.
const work = coordinated(agent, { leases: ["deploy:staging"], detail: "deploying" }, async (prompt, { signal }) => {
  const running = promisify(execFile)(model, flags, { signal, env: { ...process.env, IACP_TOKEN: undefined } });
  running.child.stdin?.on("error", () => {}).end(prompt); // If it stops reading, its exit status says why.
  return (await running).stdout.trimEnd();
});

const text = await work(job, { signal: stop.signal });
await new Client({ agent }).messages.post({ text });
