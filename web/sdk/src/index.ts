// IACP for TypeScript programs. The adapters are `@iacp/sdk/ai` and `@iacp/sdk/claude-agent-sdk`.

export { Client } from "./client.js";
export { coordinated } from "./coordinated.js";
export { HubUnavailable, IacpError, LeaseDenied, LeaseLost, Refusal } from "./errors.js";
export type { Agent, Event, Item, Lease, Message, Note, Task } from "./generated/records.js";
export type { HeldLease } from "./renewal.js";
