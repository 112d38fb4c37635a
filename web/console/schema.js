// The part of the hub's OpenAPI document that the console uses, as the JSON schema of its types.

const USED = [
  "agents.list",
  "agents.pause",
  "agents.resume",
  "agents.statuses",
  "attention.get",
  "bottlenecks.get",
  "changes.list",
  "channels.list",
  "conflicts.list",
  "inbox.ack",
  "inbox.deliveries",
  "inbox.list",
  "leases.get",
  "leases.list",
  "leases.revoke",
  "leases.uphold",
  "messages.history",
  "messages.post",
  "messages.search",
  "notes.list",
  "receipts.confirm",
  "summary.get",
  "tasks.create",
  "tasks.finish",
  "tasks.get",
  "tasks.list",
  "timeline.get",
];

/**
 * @typedef {{content: {"application/json": {schema: object}}}} Body
 * @typedef {{post: {requestBody: Body, responses: {200: Body}}}} Path
 * @param {{paths: Record<string, Path>, components: object}} openapi
 */
export function operationsOf({ paths, components }) {
  const operations = USED.map((name) => {
    const operation = paths[`/v1/${name}`]?.post;
    if (!operation) throw new Error(`The hub has no operation ${name}.`);
    return [name, object({ takes: schemaOf(operation.requestBody), gives: schemaOf(operation.responses[200]) })];
  });
  const records = ["Event", "OneToken", "Problem"].map((name) => [name, { $ref: `#/components/schemas/${name}` }]);
  return { title: "Api", components, ...object(Object.fromEntries([...operations, ...records])) };
}

/** @param {Body} body */
function schemaOf(body) {
  return body.content["application/json"].schema;
}

/** @param {object} properties */
function object(properties) {
  return { type: "object", properties, required: Object.keys(properties) };
}
