// Which hub a program calls and as whom: what it gives, else its environment, else what set-up recorded.

import { IacpError } from "./errors.js";
import { host, localHub, loginAt, teamHubFor } from "./machine.js";

export interface Whereabouts {
  /** By default `IACP_URL`, else the repository's hub, else this machine's. */
  url?: string;
  /** By default `IACP_TOKEN`, else this machine's token for its agents. */
  token?: string;
  /** An identity, or a bare name for `name@host:main`. Unless a `token` is given, by default `IACP_AGENT`. */
  agent?: string;
}

/** `url` is empty until the local hub has run. Without an `agent`, the token is a person's. */
export interface Endpoint {
  url: string;
  agent?: string;
  headers: Record<string, string>;
}

const IDENTITY = /^[a-z0-9][\w.-]{0,62}@[a-z0-9][\w.-]{0,62}:[a-z0-9][\w.-]{0,62}$/;

export function locate(given: Whereabouts, folder: string): Endpoint {
  const { IACP_URL, IACP_TOKEN, IACP_AGENT } = process.env;
  const name = given.agent || (given.token ? undefined : IACP_AGENT);
  // A coding agent may be running this program, and must not get its person's voice by that.
  if (!(name || given.token || IACP_TOKEN)) {
    throw notSetUp("It is not known whom to act as.", "Give an `agent`, or a person's `token`.");
  }
  const local = localHub();
  const url = checked((given.url || IACP_URL || teamHubFor(folder) || local.url || "").replace(/\/+$/, ""));
  // A token that is stored for one hub is never sent to another.
  const login = url === local.url ? local : loginAt(url);
  const token = (given.token || IACP_TOKEN || login.agent_token || "").trim();
  if (url && !token) {
    throw notSetUp(`There is no token for ${url}.`, `Run \`iacp login ${url} CODE\`, or set IACP_TOKEN.`);
  }
  // HTTP would fail on it in a way that looks like a hub that is down.
  if (/[^ -~]/.test(token)) throw notSetUp("The token has a character that no token has.", "Copy it again.");
  const agent = name ? inFull(name.toLowerCase(), login.host) : undefined;
  return { url, agent, headers: { Authorization: `Bearer ${token}`, ...(agent && { "IACP-Agent": agent }) } };
}

function checked(url: string): string {
  if (!url || (/^https?:\/\/[^@?#\s]+$/.test(url) && URL.canParse(url))) return url;
  const shown = JSON.stringify(url.replace(/[^/]*@/, "…@"));
  throw notSetUp(`The hub's address, ${shown}, is not a plain http or https URL.`, "Write it as https://HOST.");
}

function inFull(name: string, hostThere: string | undefined): string {
  const agent = name.includes(":") ? name : name.includes("@") ? `${name}:main` : `${name}@${hostThere ?? host()}:main`;
  if (IDENTITY.test(agent)) return agent;
  const nextStep = "Use name@host:instance, where each part is letters, digits, dots, hyphens and underscores.";
  throw new IacpError("bad_identity", `${JSON.stringify(agent)} is not an agent's identity.`, nextStep);
}

function notSetUp(detail: string, nextStep: string): IacpError {
  return new IacpError("not_set_up", detail, nextStep);
}
