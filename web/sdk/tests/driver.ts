// Takes the steps of a case of tests/sdk/test_both_languages.py, as tests/support/sdk_driver.py does in Python.

import { once } from "node:events";
import { createInterface } from "node:readline";
import { Client, coordinated, type HeldLease, IacpError, Refusal } from "@iacp/sdk";

type Step =
  | ["call", string, object]
  | ["events", number]
  | ["lease", string[], object, ...Step[]]
  | ["together", ...Step[]]
  | ["note", string]
  | ["pause"]
  | ["turn", object, string];

type Methods = Record<string, Record<string, (fields: object, options: object) => Promise<object>>>;

const [settings, ...steps] = JSON.parse(process.argv[2] ?? "");
const input = createInterface({ input: process.stdin });
const interrupted = new AbortController();
process.on("SIGINT", () => interrupted.abort(new DOMException("", "Cancelled")));

function say(kind: string, value: unknown = null) {
  console.log(JSON.stringify([kind, value]));
}

async function hear(signal: AbortSignal): Promise<string> {
  const [line] = await once(input, "line", { signal }).catch(() => {
    say("interrupted");
    throw signal.reason;
  });
  if (line === "fail") throw new DOMException("", "Failed");
  return line;
}

async function take(client: Client, step: Step, signal: AbortSignal, held?: HeldLease): Promise<unknown> {
  switch (step[0]) {
    case "call": {
      const [noun = "", verb = ""] = step[1].replace(/_(.)/g, (_, letter) => letter.toUpperCase()).split(".");
      return say("answer", await (client as unknown as Methods)[noun]![verb]!(step[2], { signal }));
    }
    case "events":
      for await (const event of client.events({ after: step[1], signal })) say("event", event);
      return;
    case "lease": {
      const [, resources, terms, ...inner] = step;
      return client.lease(resources, { ...terms, signal }, async (lease) => {
        say("held", { fence: lease.fence, previous: lease.previous });
        for (const each of inner) await take(client, each, lease.signal, lease);
      });
    }
    case "together":
      return Promise.all((step.slice(1) as Step[]).map((each) => take(client, each, signal, held)));
    case "note":
      return (held!.note = step[1]);
    case "pause":
      return hear(signal);
    case "turn": {
      const { agent, url, token } = settings;
      const run = coordinated(agent, { url, token, ...step[1] }, (prompt, { signal }) => {
        say("prompt", prompt);
        return hear(signal);
      });
      return say("answer", await run(step[2], { signal }));
    }
  }
}

try {
  const client = new Client(settings);
  for (const step of steps) await take(client, step, interrupted.signal);
  say("done");
} catch (error) {
  const told = error instanceof IacpError ? { code: error.code, detail: error.detail, next_step: error.nextStep } : {};
  say((error as Error).name, { ...told, ...(error instanceof Refusal && error.facts) });
}
input.close();
