// A whole agent. Its arguments are its model: a command that reads a prompt and prints a reply.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Client, type Message, Refusal } from "@iacp/sdk";

const hub = new Client();
const [model, ...flags] = process.argv.slice(2);
const stop = new AbortController();
for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stop.abort());

async function think(prompt: string, signal: AbortSignal): Promise<string> {
  if (!model) throw new Error("Name the command that thinks.");
  const running = promisify(execFile)(model, flags, { signal, env: { ...process.env, IACP_TOKEN: undefined } });
  running.child.stdin?.on("error", () => {}).end(prompt); // If it stops reading, its exit status says why.
  return (await running).stdout.trimEnd();
}

async function reply(request: Message, prompt: string, receipt: string | null | undefined, signal: AbortSignal) {
  const text = await think(prompt, signal);
  await hub.messages.post({ reply_to: request.id, text, receipt }).catch(async (error) => {
    if (!(error instanceof Refusal && error.code === "stale_context")) throw error;
    await reply(request, `${prompt}\nSaid since: ${JSON.stringify(error.facts.missed)}`, error.facts.receipt, signal);
  });
}

async function answer(request: Message) {
  await hub.messages.claim({ id: request.id });
  await hub.agents.setState({ state: "working", detail: `answering #${request.id}` });
  await hub.lease("deploy:staging", { signal: stop.signal }, async ({ signal }) => {
    const { text, receipt } = await hub.briefing.get({ whole: true, tools: false });
    await reply(request, `${text}\nReply to: ${JSON.stringify(request)}`, receipt, signal);
  });
}

async function serve() {
  for (let wait = 0; ; ) {
    const [item] = (await hub.inbox.list({ limit: 1, wait }, { signal: stop.signal })).items;
    try {
      if (item?.message.intent === "request") await answer(item.message);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "already_claimed")) throw error;
    }
    if (item) await hub.inbox.ack({ messages: [item.message.id] });
    // The gate holds if mail has just come. Passing it makes the agent idle.
    wait = item || (await hub.inbox.gate()).hold ? 0 : 60;
  }
}

await hub.agents.join({ answers: true });
try {
  await serve();
} catch (error) {
  if (!stop.signal.aborted) throw error;
} finally {
  await hub.agents.leave(); // That frees its claim.
}
