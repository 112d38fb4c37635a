// The five hooks around any function that takes a prompt.

import { inspect } from "node:util";
import { checkTurn, takeTurn, type TurnOptions } from "./turns.js";

type Ask<T> = (prompt: string, run: { signal: AbortSignal }) => T | PromiseLike<T>;
type Coordinated<T> = (prompt: string, options?: { signal?: AbortSignal }) => Promise<T>;

const AGAIN = "Give your answer again, changed if this mail calls for it. Do not repeat work that is done.";
// What JSON leaves alone, yet could end a line, steer a terminal, hide text or open a prompt's own tag.
const ACTIVE = /[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]|<(?=[A-Za-z/!?|]| *\/)/gu;

/**
 * Runs a function as that agent: briefed, shown as working, holding its `leases`, and held at the gate.
 *
 * With the hub down it runs all the same, unless it has `leases`. Its `signal` aborts if those are lost.
 */
export function coordinated<T>(agent: string, ask: Ask<T>): Coordinated<T>;
export function coordinated<T>(agent: string, options: TurnOptions, ask: Ask<T>): Coordinated<T>;
export function coordinated<T>(agent: string, ...rest: [Ask<T>] | [TurnOptions, Ask<T>]): Coordinated<T> {
  const [options, ask]: [TurnOptions, Ask<T>] = rest.length === 1 ? [{}, ...rest] : rest;
  checkTurn(agent, options);
  return async (prompt, { signal } = {}) => {
    if (typeof prompt !== "string") throw new TypeError("The prompt must be a string.");
    return takeTurn(agent, options, { hasTools: false, signal }, async (turn) => {
      let said = turn.briefing ? [turn.briefing, prompt] : [prompt];
      for (;;) {
        const answer = await ask(said.join("\n\n"), { signal: turn.signal });
        const mail = await turn.gate();
        if (!mail) return answer;
        const soFar = options.remembers ? [] : [...said, `[IACP] You answered: ${quote(answer)}`];
        said = [...soFar, `${mail}\n${AGAIN}`];
      }
    });
  };
}

/** One JSON string on one line, as the hub quotes. */
function quote(answer: unknown): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const text = typeof answer === "string" ? answer : inspect(answer, { depth: 5, breakLength: Infinity });
  return JSON.stringify(text).replace(ACTIVE, (found) => found.replace(/./gs, escape));
}
