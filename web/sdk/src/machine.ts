// What the `iacp` command has recorded on this machine. It is only read here; `local/home.py` describes it.

import { readFileSync, realpathSync } from "node:fs";
import { homedir, hostname } from "node:os";
import path from "node:path";
import { IacpError } from "./errors.js";

interface Login {
  agent_token?: string;
  host?: string;
}

interface Machine {
  host?: string;
  hub?: string | null;
  logins?: Record<string, Login>;
  repositories?: Record<string, { name: string; hub?: string }>;
}

/** A checkout of a repository that IACP is on in. Without a `hub`, it is on the local one. */
export interface Repository {
  checkout: { repo: string; root: string; branch?: string };
  hub?: string;
}

export function localHub(): Login & { url?: string } {
  return read("hub.json");
}

export function loginAt(url: string): Login {
  return machine().logins?.[url] ?? {};
}

/** Its repository's or, outside any, this machine's default. */
export function teamHubFor(folder: string): string | undefined {
  return (repositoryAround(folder) ?? machine()).hub ?? undefined;
}

/** The innermost, so that a submodule counts as part of its parent. */
export function repositoryAround(folder: string): Repository | undefined {
  const { repositories = {} } = machine();
  for (let root = realPath(folder); ; root = path.dirname(root)) {
    const git = path.resolve(root, firstLine(root, ".git").replace(/^gitdir: /, "") || ".git");
    const head = firstLine(git, "HEAD");
    const enabled = head && repositories[realPath(path.resolve(git, firstLine(git, "commondir")))];
    if (enabled) {
      // With reftable, HEAD names the branch `.invalid`.
      const branch = /^ref: refs\/heads\/([^.].*)/.exec(head)?.[1];
      return { checkout: { repo: enabled.name, root, branch }, hub: enabled.hub };
    }
    if (root === path.dirname(root)) return undefined;
  }
}

/** Past every symlink, also for a file that is yet to be made. */
export function realPath(file: string): string {
  try {
    return realpathSync(file);
  } catch {
    return path.join(realPath(path.dirname(file)), path.basename(file));
  }
}

/** This machine's name in identities. */
export function host(): string {
  const label = hostname().toLowerCase().replace(/\..*/, "");
  const name = label.replace(/[^\w.]/g, "-").replace(/^[._-]+|[._-]+$/g, "");
  return machine().host ?? (name && name !== "iacp" ? name.slice(0, 40) : "machine");
}

function machine(): Machine {
  return read("machine.json");
}

function read(name: string): object {
  const file = path.join(dataFolder(), name);
  try {
    // The decoder drops a byte-order mark.
    return { ...JSON.parse(new TextDecoder().decode(readFileSync(file))) };
  } catch (error) {
    // The parser's message is left out, since it quotes the file, which holds tokens.
    const { code = "it is not JSON" } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return {};
    throw new IacpError("not_set_up", `${file} cannot be read: ${code}.`, "Run `iacp doctor`.");
  }
}

function dataFolder(): string {
  const { IACP_HOME, XDG_DATA_HOME = "" } = process.env;
  if (IACP_HOME) return IACP_HOME.replace(/^~(?=\/|$)/, homedir);
  const usual = path.join(homedir(), process.platform === "darwin" ? "Library/Application Support" : ".local/share");
  return path.join(path.isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : usual, "iacp");
}

function firstLine(folder: string, name: string): string {
  try {
    return readFileSync(path.join(folder, name), "utf8").replace(/\n.*/s, "").trim();
  } catch {
    return "";
  }
}
