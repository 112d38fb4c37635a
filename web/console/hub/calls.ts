// Every request to the hub.

import type { Api, OneToken, Problem } from "../generated";
import { forget, keep, type Session, session } from "./session";

export type Operation = Extract<keyof Api, `${string}.${string}`>;
export type Takes<O extends Operation> = Api[O]["takes"];
export type Gives<O extends Operation> = Api[O]["gives"];

const PATIENCE_MS = 30_000;

export class Refusal extends Error {
  readonly code: string;

  constructor({ code, detail, next_step: nextStep }: Problem) {
    super(`${detail} ${nextStep}`);
    this.code = code;
  }
}

/** It fails with an error whose message can be shown as it is. */
export async function request(path: string, init: RequestInit, secret?: string): Promise<Response> {
  const headers = new Headers(init.headers);
  if (secret) headers.set("Authorization", `Bearer ${secret}`);
  const response = await fetch(path, { ...init, headers }).catch((cause: unknown) => {
    throw new Error("The hub cannot be reached.", { cause });
  });
  if (response.ok) return response;
  const current = session.get();
  if (response.status === 401 && current && current.secret === secret) forget(secret, whyRefused(current));
  // A proxy's error is no problem document.
  const problem: Problem | null = await response.json().catch(() => null);
  throw problem?.detail ? new Refusal(problem) : new Error(`The hub answered ${response.status}.`);
}

function whyRefused({ token }: Session): string {
  const hasExpired = token.expires_at !== null && Date.parse(token.expires_at) <= Date.now();
  return `You were signed out, because this browser's token ${hasExpired ? "has expired" : "was revoked"}.`;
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

/** The browser forgets its token even if the hub is out of reach, and then says that the token lives on. */
export async function signOut({ token, secret }: Session) {
  const hasEnded = await post("/sign-out", {}, secret).then(
    () => true,
    (error: Error) => error instanceof Refusal && error.code === "unauthorized",
  );
  const warning =
    "This browser has forgotten its token, but the hub could not be told, so the token is still valid. " +
    `An admin can end it: iacp token revoke ${token.id}`;
  forget(secret, hasEnded ? "" : warning);
}
