// The five hooks around one run of an agent, as the `Turn` that the wrapper and the adapters are made of.

import { IacpError, mayPass } from "./errors.js";
import { Operations } from "./generated/operations.js";
import type { Briefing } from "./generated/records.js";
import { leased } from "./leases.js";
import { Link } from "./link.js";
import { anyOf, checkNames } from "./options.js";

export interface TurnOptions {
  /** What to hold for each run. */
  leases?: string[];
  /** For how many seconds to wait for them. By default, for ever. */
  wait?: number;
  /** What others see it doing. */
  detail?: string;
  role?: string;
  /** Those to be briefed on, besides `general`. */
  channels?: string[];
  /** It keeps its own conversation, so it is told only what is new. */
  remembers?: boolean;
  url?: string;
  token?: string;
}

/** What differs from one run to the next. `folder` is where it works, if not here. */
interface Run {
  hasTools: boolean;
  signal?: AbortSignal;
  folder?: string;
}

// What a hub that is down or hung can add to a run.
const TIMEOUT = 2;

const running = new Set<Turn>();

/** Before any run, so that a mistake shows where it was made. */
export function checkTurn(agent: string, options: TurnOptions): void {
  if (!agent || typeof agent !== "string") throw new TypeError('Name the agent first: coordinated("reporter", ...).');
  checkNames(options, ["leases", "wait", "detail", "role", "channels", "remembers", "url", "token"]);
}

export async function takeTurn<T>(agent: string, options: TurnOptions, run: Run, work: (turn: Turn) => Promise<T>) {
  const { url, token, role, channels, detail, wait, remembers } = options;
  const leases = [options.leases ?? []].flat();
  const link = new Link({ url, token, agent }, run.folder);
  const turn = new Turn(link.impatient(TIMEOUT), run);

  async function briefed(signal?: AbortSignal): Promise<T> {
    turn.signal = signal ?? turn.signal;
    // After the wait for its leases, during which much may have been said.
    const briefing = await turn.tell((hub) => hub.briefing.get({ whole: !remembers, tools: run.hasTools }));
    turn.briefing = turn.handOver(briefing);
    turn.signal.throwIfAborted();
    return work(turn);
  }

  turn.signal.throwIfAborted();
  running.add(turn);
  try {
    if (role || channels) await turn.tell((hub) => hub.agents.join({ role, channels }));
    await turn.tell((hub) => hub.agents.setState({ state: "working", detail }));
    if (!leases.length) return await briefed();
    return await leased(link, leases, { reason: detail, wait, signal: run.signal }, (held) => briefed(held.signal));
  } finally {
    running.delete(turn);
    // That shows it as idle, and frees the files that it has edited.
    if (turn.isAlone) await turn.tell((hub) => hub.hooks.report({ moment: "abort" }));
  }
}

/** Once the hub has failed to answer, the turn goes on without it. */
export class Turn {
  readonly link: Link;
  /** It aborts when the caller's does, or the turn's leases are lost. */
  signal: AbortSignal;
  briefing = "";
  isConnected = true;
  readonly #hub: Operations;
  readonly #who: string;
  readonly #hasTools: boolean;
  #receipt: string | null = null;
  #lastHold: string | null | undefined;

  constructor(link: Link, { hasTools, signal }: Run) {
    this.link = link;
    this.signal = anyOf(signal);
    this.#hub = new Operations(link);
    this.#who = `${link.endpoint.agent} ${link.endpoint.url} ${link.endpoint.headers.Authorization}`;
    this.#hasTools = hasTools;
  }

  /** Whether this process has no other run of its agent. */
  get isAlone(): boolean {
    return ![...running].some((other) => other !== this && other.#who === this.#who);
  }

  /** Say that the model has had the last text. Until then, a failed run loses no mail. */
  async confirm(): Promise<void> {
    const receipt = this.#receipt;
    this.#receipt = null;
    if (receipt) await this.tell((hub) => hub.receipts.confirm({ receipt }));
  }

  /** Mail that the agent must see before it finishes, or nothing if it may. */
  async gate(): Promise<string> {
    this.signal.throwIfAborted();
    await this.confirm();
    // Passing would show the agent as idle, so that is left to the last of its runs.
    while (this.isAlone) {
      const verdict = await this.tell((hub) => hub.inbox.gate({ tools: this.#hasTools }));
      if (!verdict?.hold) break;
      // Without tools it cannot answer a request, so a reminder would only cost another run.
      if (this.#hasTools || verdict.receipt !== this.#lastHold) {
        this.#lastHold = verdict.receipt;
        return this.handOver(verdict);
      }
    }
    return "";
  }

  handOver(answer: Briefing | undefined): string {
    this.#receipt = answer?.receipt ?? null;
    return answer?.text ?? "";
  }

  async tell<T>(call: (hub: Operations) => Promise<T>): Promise<T | undefined> {
    try {
      return this.isConnected ? await call(this.#hub) : undefined;
    } catch (error) {
      if (!(error instanceof IacpError && mayPass(error))) throw error;
      if (this.isConnected) process.emitWarning(`IACP is not protecting this run. ${error.detail}`, "IacpWarning");
      this.isConnected = false;
      return undefined;
    }
  }
}
