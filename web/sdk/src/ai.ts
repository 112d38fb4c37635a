// IACP for the Vercel AI SDK: `coordinated("reporter", new ToolLoopAgent({ model }))`.

import {
  type Agent,
  dynamicTool,
  experimental_createSteering,
  jsonSchema,
  type ModelMessage,
  type Output,
  type StepResult,
  ToolLoopAgent,
  type ToolSet,
} from "ai";
import { anyOf } from "./options.js";
import { callTool, listTools } from "./tools.js";
import { checkTurn, takeTurn, type Turn, type TurnOptions } from "./turns.js";

// The briefing goes into no stored history, so no run remembers it.
interface Options extends Omit<TurnOptions, "remembers"> {
  /** Whether the model gets the hub's tools. By default it does. */
  tools?: boolean;
}

type Context = Record<string, unknown>;
// The adapter passes on the agent's own types without looking into them.
type AnyAgent = ToolLoopAgent<never, ToolSet, Context, Output.Output>;
type Call = Parameters<AnyAgent["stream"]>[0];

const CUT_SHORT = ["length", "content-filter", "interrupted"];

/** The same agent, with the five hooks around each `generate` and `stream`, and with the hub's tools. */
export function coordinated<C, T extends ToolSet, R extends Context, O extends Output.Output>(
  name: string,
  ...rest: [agent: ToolLoopAgent<C, T, R, O>] | [options: Options, agent: ToolLoopAgent<C, T, R, O>]
): Agent<C, T, R, O> {
  const [{ tools: hasTools = true, ...options }, given] = rest.length === 1 ? [{} as Options, ...rest] : rest;
  const agent = given as unknown as AnyAgent;
  checkTurn(name, options);

  function run<Result>(call: Call, work: (agent: AnyAgent, call: Call) => Promise<Result>): Promise<Result> {
    return takeTurn(name, options, { hasTools, signal: call.abortSignal }, async (turn) =>
      work(briefed(agent, turn, hasTools ? await toolsOf(turn) : {}), gated(call, turn)),
    );
  }

  const same: Pick<AnyAgent, keyof Agent> = {
    version: agent.version,
    id: agent.id,
    tools: agent.tools,
    generate: (call) => run(call, (agent, call) => agent.generate(call)),
    // The caller has the stream as soon as it begins, and the turn lasts until it ends, read or not.
    stream: (call) =>
      new Promise((resolve, reject) => {
        let fail = reject;
        run(call, async (agent, call) => {
          const result = await agent.stream(call);
          resolve(result);
          // A reader of text sees an aborted stream simply end.
          fail = (error) => process.emitWarning(String(error), "IacpWarning");
          await result.consumeStream();
        }).catch((error) => fail(error));
      }),
  };
  return same as unknown as Agent<C, T, R, O>;
}

/** Last of all, so that the agent's own `prepareCall` can drop neither the briefing nor the tools. */
function briefed({ settings }: AnyAgent, { briefing }: Turn, tools: ToolSet): AnyAgent {
  return new ToolLoopAgent({
    ...settings,
    async prepareCall(given) {
      const { prompt, messages, ...call } = (await settings.prepareCall?.(given)) ?? given;
      const history = typeof prompt === "string" ? [said(prompt)] : (prompt ?? messages ?? []);
      const place = Math.max(0, history.findLastIndex(({ role }) => role === "user"));
      return {
        ...call,
        messages: briefing ? history.toSpliced(place, 0, said(briefing)) : history,
        tools: { ...tools, ...call.tools },
        activeTools: call.activeTools && [...Object.keys(tools), ...call.activeTools],
      };
    },
  });
}

/** Mail that holds the agent is queued as a message, for which the loop takes another step. */
function gated(call: Call, turn: Turn): Call {
  const steering = call.experimental_steering ?? experimental_createSteering();
  const failed = new AbortController();

  async function afterStep({ finishReason, toolCalls }: StepResult<ToolSet>): Promise<void> {
    if (finishReason === "error") return;
    await turn.confirm();
    const isFinishing = !CUT_SHORT.includes(finishReason) && toolCalls.every((each) => each.providerExecuted);
    const mail = isFinishing && (await turn.gate());
    if (mail) void steering.queue(mail);
  }

  return {
    ...call,
    abortSignal: anyOf(turn.signal, failed.signal),
    experimental_steering: steering,
    async onStepEnd(step) {
      // The loop ignores what a callback throws.
      await afterStep(step).catch((error) => failed.abort(error));
      await (call.onStepEnd ?? call.onStepFinish)?.(step);
    },
  };
}

async function toolsOf(turn: Turn): Promise<ToolSet> {
  const tools = (await listTools(turn)).map(({ name, description, inputSchema }) => [
    `iacp_${name}`,
    dynamicTool({
      description,
      inputSchema: jsonSchema(inputSchema),
      async execute(input, { abortSignal }) {
        // A model that calls a tool has read its prompt.
        await turn.confirm();
        return callTool(turn.link, name, Object(input), abortSignal);
      },
    }),
  ]);
  return Object.fromEntries(tools);
}

function said(text: string): ModelMessage {
  return { role: "user", content: text };
}
