// All of one agent: its checkout, every lease, and its open mail.

import type { Agent, Lease } from "../generated";
import { useRead } from "../hub/queries";
import { useMe } from "../hub/session";
import { InLine, Verdict } from "../parts/decisions";
import { Who } from "../parts/names";
import { Folded, Pending } from "../parts/Panel";
import { Steady, useSteady } from "../parts/Steady";
import { Span } from "../parts/time";
import { link, threadOf } from "../route";

export function Details({ agent }: { agent: Agent }) {
  const inbox = useRead("inbox.list", { owner: agent.id });
  const { canWrite } = useMe();
  const { checkout } = agent;
  const own = useRead("leases.list", { holder: agent.id, limit: 1000 }).data?.leases;
  const leases = useSteady(own?.filter((lease) => lease.kind !== "claim") ?? [], (lease) => lease.id);
  const facts = {
    Repository: checkout?.repo,
    Branch: checkout?.branch,
    Folder: checkout?.root,
    Role: agent.role,
    Person: agent.person,
    Doing: agent.detail,
  };
  return (
    <div className="details">
      <div>
        <dl>
          {Object.entries(facts).map(([name, value]) => (
            <div key={name}>
              <dt className="muted">{name}</dt>
              <dd>{value || "–"}</dd>
            </div>
          ))}
        </dl>
        {canWrite && (
          <a className="button" href={link("chat", { channel: checkout?.repo, to: agent.id })}>
            Write to it
          </a>
        )}
      </div>
      <div>
        <h3>Leases</h3>
        {own && !leases.rows.length && <p className="muted">None.</p>}
        <Steady list={leases} first={5}>
          {(lease) => <Held lease={lease} />}
        </Steady>
      </div>
      <div>
        <h3>Open mail</h3>
        {!inbox.data && <Pending error={inbox.error} />}
        {inbox.data?.items.length === 0 && <p className="muted">None.</p>}
        <Folded items={inbox.data?.items ?? []} first={5}>
          {({ id, status, message }) => (
            <li key={id}>
              <a className="entry" href={threadOf(message)}>
                <span className="lines">
                  <Who id={message.sender} />
                  <bdi>{message.text.slice(0, 200)}</bdi>
                </span>
                <span className="muted">{status === "unread" ? "unread" : "seen"}</span>
              </a>
            </li>
          )}
        </Folded>
      </div>
    </div>
  );
}

function Held({ lease: listed }: { lease: Lease }) {
  const { lease = listed, waiters } = useRead("leases.get", { id: listed.id }).data ?? {};
  return (
    <div className="entry">
      <div>
        <code>{lease.resources.join(", ")}</code>
        <p className="muted">
          {lease.status === "queued" && <>in line for <Span since={lease.requested_at} /></>}
          {lease.status === "granted" && <>ends in <Span until={lease.expires_at} /></>}
          {lease.status !== "queued" && lease.status !== "granted" && lease.status}
          {lease.reason && ` · ${lease.reason}`}
        </p>
        <InLine waiters={waiters ?? []} />
      </div>
      <div className="decisions">
        {waiters && listed.status === "granted" && <Verdict lease={lease} waiters={waiters} />}
      </div>
    </div>
  );
}
