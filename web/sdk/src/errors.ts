// What can go wrong between a program and its hub: a stable code, what happened, and what to do next.

import type { Problem } from "./generated/records.js";

/** Something that IACP could not do. `nextStep` never holds text that another member wrote. */
export class IacpError extends Error {
  override name = "IacpError";
  readonly code: string;
  readonly detail: string;
  readonly nextStep: string;

  constructor(code: string, detail: string, nextStep: string, options?: ErrorOptions) {
    super(`${detail} ${nextStep}`.trimEnd(), options);
    this.code = code;
    this.detail = detail;
    this.nextStep = nextStep;
  }
}

/** The hub said no, and changed nothing. `facts` holds what comes only with some codes. */
export class Refusal extends IacpError {
  override name = "Refusal";
  readonly status: number;
  readonly facts: Pick<Problem, "candidates" | "cycle" | "missed" | "receipt" | "responder"> & Record<string, unknown>;

  constructor({ status, code, detail, next_step, ...facts }: Problem) {
    super(code, detail, next_step);
    this.status = status;
    this.facts = facts;
  }
}

/** No answer came from a hub. A write may or may not have happened. */
export class HubUnavailable extends IacpError {
  override name = "HubUnavailable";
}

/** A lease was not granted in the time allowed. `detail` says who has it. */
export class LeaseDenied extends IacpError {
  override name = "LeaseDenied";
}

/** A lease ended while its block ran, so another holder may have been at work too. */
export class LeaseLost extends IacpError {
  override name = "LeaseLost";
}

export function unavailable(url: string, why: string, options?: ErrorOptions): HubUnavailable {
  if (!url) {
    return new HubUnavailable("hub_unavailable", "No hub has run on this machine.", "Start one with `iacp serve`.");
  }
  const nextStep = "Check that it is running; `iacp serve` starts one.";
  return new HubUnavailable("hub_unavailable", `The hub at ${url} ${why}.`, nextStep, options);
}

/** Whether it says nothing about the call itself, so that the same one may succeed later. */
export function mayPass(error: unknown): boolean {
  return error instanceof HubUnavailable || (error instanceof Refusal && (error.status === 429 || error.status >= 500));
}

/** For `catch`, where there is nothing to do about a hub that fails. Any other error is thrown on. */
export function letPass(error: unknown): undefined {
  if (!(error instanceof IacpError)) throw error;
}
