// An agent on the Vercel AI SDK, whose model is at OPENAI_BASE_URL. It prints its result, or its error.

import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { coordinated } from "@iacp/sdk/ai";
import { isStepCount, jsonSchema, tool, ToolLoopAgent } from "ai";

const { how, mostSteps = 20, ...options } = JSON.parse(process.argv[2] ?? "");
const model = createOpenAICompatible({ name: "scripted", baseURL: process.env.OPENAI_BASE_URL ?? "" })("m");
const inputSchema = jsonSchema<object>({ type: "object" });
const work = tool({ inputSchema, execute: () => "drafted" });
const stopWhen = isStepCount(mostSteps);
const plain = new ToolLoopAgent({ model, stopWhen, tools: { work, unused: work }, activeTools: ["work"] });
const agent = coordinated("reporter@mac", options, plain);

let steps = 0;
const call = { prompt: "Write the report.", onStepEnd: () => void steps++ };
try {
  const result = how === "generate" ? await agent.generate(call) : await agent.stream(call);
  const read = how === "unread" ? {} : { text: await result.text, history: await result.responseMessages, steps };
  console.log(JSON.stringify(read));
} catch (error) {
  console.log(JSON.stringify({ error: (error as Error).name }));
}
