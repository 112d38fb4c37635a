// A whole agent. Its arguments are its model: a command that reads a prompt and prints a reply.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import createClient from "openapi-fetch";
import type { Message, paths, Problem } from "./hub.js";

const { IACP_URL, IACP_TOKEN, IACP_AGENT, ...env } = process.env;
const [model, ...flags] = process.argv.slice(2);
if (!(IACP_URL && IACP_TOKEN && IACP_AGENT)) throw new Error("Set IACP_URL, IACP_TOKEN and IACP_AGENT.");
if (!model) throw new Error("Name the command that thinks.");
const headers = { Authorization: `Bearer ${IACP_TOKEN}`, "IACP-Agent": IACP_AGENT };
const { POST } = createClient<paths>({ baseUrl: IACP_URL, headers });

function must<T>({ data, error }: { data?: T; error?: Problem }): T {
  if (data === undefined) throw new Error("The hub refused.", { cause: error });
  return data;
}

async function think(prompt: string): Promise<string> {
  const running = promisify(execFile)(model, flags, { env });
  running.child.stdin?.on("error", () => {}).end(prompt); // If it stops reading, its exit status says why.
  return (await running).stdout.trimEnd();
}

async function answer(request: Message) {
  const claim = await POST("/v1/messages.claim", { body: { id: request.id } });
  if (claim.error?.code === "already_claimed") return;
  must(claim);
  must(await POST("/v1/agents.set_state", { body: { state: "working", detail: `answering #${request.id}` } }));
  let lease;
  do ({ lease } = must(await POST("/v1/leases.acquire", { body: { resources: ["deploy:staging"], wait: 60 } })));
  while (lease?.status !== "granted");

  let { text: prompt, receipt } = must(await POST("/v1/briefing.get", { body: { whole: true, tools: false } }));
  prompt += `\nReply to: ${JSON.stringify(request)}`;
  while (true) {
    const text = await think(prompt);
    if (receipt) must(await POST("/v1/receipts.confirm", { body: { receipt } }));
    const { data, error } = await POST("/v1/messages.post", { body: { reply_to: request.id, text } });
    if (data || error.code === "already_claimed") break;
    if (error.code !== "stale_context") must({ error });
    prompt += `\nSaid since: ${JSON.stringify(error.missed)}`;
    receipt = error.receipt ?? null;
  }
  must(await POST("/v1/leases.release", { body: { id: lease.id } }));
}

async function serve() {
  for (let wait = 0; ; ) {
    const [item] = must(await POST("/v1/inbox.list", { body: { limit: 1, wait } })).items;
    if (item?.message.intent === "request") await answer(item.message);
    if (item) must(await POST("/v1/inbox.ack", { body: { messages: [item.message.id] } }));
    // The gate holds if mail has just come. Passing it makes the agent idle.
    wait = item || must(await POST("/v1/inbox.gate", { body: {} })).hold ? 0 : 60;
  }
}

must(await POST("/v1/agents.join", { body: { answers: true } }));
await Promise.race([serve(), once(process, "SIGINT"), once(process, "SIGTERM")]).finally(
  () => POST("/v1/agents.leave", { body: {} }), // Leaving frees whatever it holds.
);
process.exit();
