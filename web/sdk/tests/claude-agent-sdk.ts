// An agent on the Claude Agent SDK. It prints its result.

import { coordinated } from "@iacp/sdk/claude-agent-sdk";

const [prompt = "", turn = ""] = process.argv.slice(2);
const query = coordinated("reporter@mac", JSON.parse(turn));

for await (const message of query({ prompt, options: { permissionMode: "acceptEdits", allowedTools: ["Bash"] } })) {
  if (message.type === "result" && message.subtype === "success") console.log(message.result);
}
