// IACP's plugin for OpenCode, which has no command hooks. It passes each session's events to a relay of that
// session's own, and carries out the answers. Whatever goes wrong here, the agent's work goes on.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const RELAY = null;
const LONGEST_LINGER = null;

const PATIENCE = 5;
const GUARDED = ["write", "edit", "apply_patch", "bash"];
const IS_HEADLESS = process.argv.includes("run") && !process.argv.some((word) => /^(-i|--interactive)$/.test(word));

// By id. A headless run that is held at its gate goes on in a new instance of the plugin, so all share these.
const sessions = new Map();
const parents = new Map();

/** `iacp mcp`, to which this is an MCP client. */
class Relay {
  isAlive = true;
  #child;
  #pending = new Map();
  #count = 0;

  constructor(directory, onWake) {
    this.#child = spawn(RELAY.command, RELAY.args, { cwd: directory, stdio: ["pipe", "pipe", "ignore"] });
    const die = () => {
      this.isAlive = false;
      for (const settle of this.#pending.values()) settle();
    };
    this.#child.on("error", die).on("close", die).stdin.on("error", die);
    createInterface({ input: this.#child.stdout }).on("line", (line) => {
      const { id, result, method, params } = JSON.parse(line);
      if (method === "wake") onWake(params.line);
      else this.#pending.get(id)?.(result);
    });
    void this.#request("initialize", { clientInfo: { name: "opencode" } }, PATIENCE);
  }

  async hook(payload, patience) {
    const call = { name: "hook", arguments: { client: "opencode", ...payload } };
    const result = await this.#request("tools/call", call, patience);
    if (!result) throw new Error("Its relay did not answer.");
    return JSON.parse(result.content[0].text);
  }

  close() {
    this.#child.stdin.end();
  }

  async #request(method, params, patience) {
    const id = ++this.#count;
    const { promise, resolve } = Promise.withResolvers();
    const timer = setTimeout(resolve, patience * 1000);
    this.#pending.set(id, resolve);
    this.#child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", method, params, id })}\n`);
    const result = await promise;
    clearTimeout(timer);
    this.#pending.delete(id);
    return result;
  }
}

/** A session with its subagents: one agent. */
class Session {
  isBrokenOff = false;
  /** The agent and model of its last prompt, which a turn that IACP starts must keep. */
  voice = {};
  /** Settles when the gate has let it go. */
  gate = null;
  #relay = null;
  #last = Promise.resolve();
  #hasFailed = false;

  constructor(id, client, directory) {
    Object.assign(this, { id, client, directory });
  }

  /** In order, since OpenCode does not wait for what a plugin does about an event. */
  report(event, fields = {}, patience = PATIENCE) {
    const payload = { hook_event_name: event, session_id: this.id, cwd: this.directory, ...fields };
    this.#last = this.#last.then(() => this.#ask(payload, patience));
    return this.#last;
  }

  /** OpenCode cannot be kept from ending a turn, so a held one is followed by another. */
  async stop() {
    for (;;) {
      const { refusal } = await this.report("session.idle", { is_broken_off: this.isBrokenOff }, LONGEST_LINGER + 10);
      if (!refusal) return;
      if (!(await this.#prompt(refusal))) this.isBrokenOff = true;
    }
  }

  async end() {
    sessions.delete(this.id);
    await this.report("dispose");
    this.#relay?.close();
  }

  async #ask(payload, patience) {
    try {
      if (!this.#relay?.isAlive) this.#relay = new Relay(this.directory, (line) => this.#prompt(line));
      const answer = await this.#relay.hook(payload, patience);
      if (answer.toast) this.#toast(answer.toast);
      return answer;
    } catch (error) {
      if (!this.#hasFailed) this.#toast(`IACP is not protecting this session. ${error.message} Run \`iacp doctor\`.`);
      this.#hasFailed = true;
      return {};
    }
  }

  /** Resolves when that turn is over, to whether there was one. */
  #prompt(text) {
    const request = { path: { id: this.id }, body: { ...this.voice, parts: [{ type: "text", text }] } };
    return this.client.session.prompt(request).then(({ error }) => !error, () => false);
  }

  #toast(message) {
    this.client.tui.showToast({ body: { message, variant: "info", duration: 15_000 } }).catch(() => {});
  }
}

async function server({ client, directory }) {
  /** The id of the session that this one is, or works for. */
  async function rootOf(id) {
    if (!parents.has(id)) {
      const found = await client.session.get({ path: { id } }).catch(() => ({}));
      parents.set(id, found.data?.parentID);
    }
    return parents.get(id) ? rootOf(parents.get(id)) : id;
  }

  async function find(id) {
    const root = await rootOf(id);
    if (!sessions.has(root)) sessions.set(root, new Session(root, client, directory));
    return { session: sessions.get(root), is_subagent: root !== id };
  }

  async function report(event, { sessionID, tool, callID, args }) {
    const { session, is_subagent } = await find(sessionID);
    return session.report(event, { tool, callID, args, is_subagent });
  }

  return {
    async config(config) {
      const ours = { type: "local", command: [RELAY.command, ...RELAY.args], timeout: 330_000 };
      config.mcp = { ...config.mcp, iacp: { ...ours, ...config.mcp?.iacp } };
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const { session, is_subagent } = await find(sessionID);
      if (is_subagent) return;
      const { agent, model } = message;
      session.voice = { agent, model, variant: model.variant };
      session.isBrokenOff = false;
      // Enough of it to tell IACP's own prompts from the person's.
      const prompt = parts.find(({ type }) => type === "text")?.text.slice(0, 100);
      const { context: text } = await session.report("chat.message", { prompt });
      // Parts are ordered by id.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}-iacp`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"(call, { args }) {
      if (call.tool.startsWith("iacp_")) {
        const { session, is_subagent } = await find(call.sessionID);
        args.iacp_caller = { session_id: session.id, is_subagent };
      } else if (GUARDED.includes(call.tool)) {
        const { refusal } = await report("tool.execute.before", { ...call, args });
        if (refusal) throw new Error(refusal);
      }
    },

    async "tool.execute.after"(call, result) {
      // A subagent's task that failed has no result.
      if (!result) return;
      const { context: text } = await report("tool.execute.after", call);
      if (text && result.content) result.content.push({ type: "text", text });
      else if (text) result.output += `\n\n${text}`;
    },

    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.OPENCODE_SESSION_ID = await rootOf(sessionID);
    },

    async event({ event: { type, properties } }) {
      const { sessionID, info, part } = properties;
      const session = sessions.get(sessionID);
      switch (type) {
        case "session.created":
          parents.set(info.id, info.parentID);
          return info.parentID || report(type, { sessionID: info.id });
        case "message.part.updated":
          return part.type === "tool" && part.state.status === "error" && report("tool.failed", part);
        case "permission.asked":
        case "question.asked":
          return report(type, { sessionID });
        case "session.compacted":
          // The error that the context is full ends no turn.
          if (session) session.isBrokenOff = false;
          return session?.report(type);
        case "session.error":
          return session && (session.isBrokenOff = true);
        case "session.idle":
          return session && (session.gate ??= session.stop().finally(() => (session.gate = null)));
        case "session.deleted":
          return sessions.get(info.id)?.end();
      }
    },

    async dispose() {
      const own = [...sessions.values()].filter((session) => session.client === client);
      // `opencode run` exits once its session is idle, but not before this returns.
      if (IS_HEADLESS) await Promise.all(own.map((session) => session.gate));
      await Promise.all(own.map((session) => session.end()));
    },
  };
}

export default { id: "iacp", server };
