// Stopping agents, and letting them go on.

import { useState } from "react";
import type { Takes } from "../hub/calls";
import { useRead, useWrite } from "../hub/queries";
import { useMe } from "../hub/session";
import { Action, Outcome } from "../parts/Action";
import { withoutHost } from "../parts/names";

type Scope = Takes<"agents.resume">;

export function Pausing() {
  const { name, canWrite, isAdmin } = useMe();
  const { statuses = [], pauses = [] } = useRead("agents.statuses", { limit: 1000 }).data ?? {};
  const [pause, resume] = [useWrite("agents.pause"), useWrite("agents.resume")];
  const [chosen, choose] = useState<[string, Scope]>(["My agents", {}]);
  const [reason, setReason] = useState("");
  if (!canWrite) return null;

  const agents = statuses.map(({ agent }) => agent).filter(({ person }) => isAdmin || person === name);
  const repos = agents.flatMap(({ checkout, person }) => (checkout && person === name ? [checkout.repo] : []));
  const scopes = new Map<string, Scope>([["My agents", {}]]);
  if (isAdmin) scopes.set("Everyone's agents", { everyone: true });
  for (const repo of repos.sort()) scopes.set(`My agents in ${withoutHost(repo)}`, { repo });
  for (const id of agents.map((agent) => agent.id).sort()) scopes.set(id, { agent: id });
  // The choice stays if its agent leaves, or a press would stop others.
  scopes.set(...chosen);

  const [title, scope] = chosen;
  const stop = () => pause.mutate({ ...scope, reason }, { onSuccess: () => setReason("") });
  const latest = pause.submittedAt > resume.submittedAt ? pause : resume;
  return (
    <div className="decisions pausing">
      <select
        aria-label="Whom to pause"
        value={title}
        onChange={({ target }) => choose([target.value, scopes.get(target.value)!])}
      >
        {[...scopes.keys()].map((each) => (
          <option key={each}>{each}</option>
        ))}
      </select>
      <input
        aria-label="Reason"
        placeholder="Reason"
        value={reason}
        onChange={({ target }) => setReason(target.value)}
      />
      <Action disabled={latest.isPending} onPress={stop}>
        Pause
      </Action>
      <Action disabled={latest.isPending || !pauses.length} onPress={() => resume.mutate(scope)}>
        Resume
      </Action>
      {/* What a pause says is in the banner, for as long as it is true. */}
      <Outcome error={latest.error}>{latest === resume && resume.data?.text}</Outcome>
    </div>
  );
}
