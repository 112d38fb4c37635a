// Every request to the hub.

import type { Api, OneToken, Problem } from "../generated";
import { forget, keep, session } from "./session";

export type Operation = Extract<keyof Api, `${string}.${string}`>;
export type Takes<O extends Operation> = Api[O]["takes"];
export type Gives<O extends Operation> = Api[O]["gives"];

const PATIENCE_MS = 30_000;

/** It fails with an error whose message can be shown as it is. */
export async function request(path: string, init: RequestInit, secret?: string): Promise<Response> {
  const headers = new Headers(init.headers);
  if (secret) headers.set("Authorization", `Bearer ${secret}`);
  const response = await fetch(path, { ...init, headers }).catch((cause: unknown) => {
    throw new Error("The hub cannot be reached.", { cause });
  });
  if (response.ok) return response;
  if (response.status === 401 && secret) forget(secret);
  // A proxy's error is no problem document.
  const problem: Problem | null = await response.json().catch(() => null);
  throw new Error(problem?.detail ? `${problem.detail} ${problem.next_step}` : `The hub answered ${response.status}.`);
}

async function post<T>(path: string, body: object, secret?: string, extra?: Record<string, string>): Promise<T> {
  const headers = { "Content-Type": "application/json", ...extra };
  const init = { method: "POST", headers, body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) };
  return (await request(path, init, secret)).json();
}

export function call<O extends Operation>(operation: O, body: Takes<O>, key?: string): Promise<Gives<O>> {
  return post(`/v1/${operation}`, body, session.get()?.secret, key ? { "Idempotency-Key": key } : {});
}

export async function signIn(code: string) {
  const replaced = session.get();
  const { token, secret } = await post<OneToken>("/sign-in", { code });
  keep({ token, secret: secret! });
  // Or each `iacp open` would leave a token in force that nobody holds. It may be dead already.
  if (replaced) await post("/sign-out", {}, replaced.secret).catch(() => {});
}

/** The browser forgets its token even if the hub is out of reach. */
export async function signOut(secret: string) {
  await post("/sign-out", {}, secret).catch(() => {});
  forget(secret);
}
