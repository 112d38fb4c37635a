// What is stuck until a person acts, in the hub's order, each with the means to settle it.

import type { ReactNode } from "react";
import type { Need } from "../generated";
import { useAttention } from "../hub/queries";
import { Cancel, Choices, Dismiss, Revoke, Uphold } from "../parts/decisions";
import { Markdown } from "../parts/Markdown";
import { count, Resources, Where, Who } from "../parts/names";
import { Empty, Folded, Panel, Pending } from "../parts/Panel";
import { Span } from "../parts/time";
import { threadOf } from "../route";

const KINDS = { question: "Question", conflict: "Conflict", agent: "Terminal", task: "Task" };

export function Needs() {
  const { data, error } = useAttention();
  const mine = data?.needs.filter((need) => need.is_yours) ?? [];
  const others = data?.needs.filter((need) => !need.is_yours) ?? [];
  const more = data?.more ? <span className="muted">{data.more} more come after these</span> : null;
  return (
    <>
      <Panel title="Needs you" aside={others.length ? null : more}>
        {!data && <Pending error={error} />}
        {data && !mine.length && <Empty title="Nothing needs you.">Questions and conflicts will show here.</Empty>}
        <Folded items={mine} first={5}>
          {row}
        </Folded>
      </Panel>
      {others.length > 0 && (
        <Panel title="Needs someone else" aside={more}>
          <Folded items={others} first={3}>
            {row}
          </Folded>
        </Panel>
      )}
    </>
  );
}

function row(need: Need) {
  const subject = need.message ?? need.lease ?? need.agent ?? need.task;
  const [words, decisions] = told(need);
  return (
    <li key={`${need.kind} ${subject?.id}`} className="entry need">
      <p className="kind">
        <span className={need.is_yours ? "tag urgent" : "tag"}>{KINDS[need.kind]}</span>
        <Span since={need.since} />
      </p>
      <div>
        {words}
        {need.holds_up.length > 1 && (
          <p className="muted" title={need.holds_up.join("\n")}>
            Holds up {count(need.holds_up.length, "agent")}
          </p>
        )}
      </div>
      <div className="decisions">{decisions}</div>
    </li>
  );
}

function told({ message, lease, waiters, agent, task }: Need): [words: ReactNode, decisions?: ReactNode] {
  if (message) {
    return [
      <>
        <Who id={message.sender} /> asks
        <Markdown text={message.text} />
      </>,
      <>
        <Choices question={message} />
        <a className="button quiet" href={threadOf(message)}>
          Reply
        </a>
        {!message.options.length && <Dismiss message={message}>Dismiss</Dismiss>}
      </>,
    ];
  }
  if (lease) {
    return [
      <>
        <Who id={waiters[0]?.holder ?? ""} /> {waiters.length > 1 ? "and others wait" : "waits"} for{" "}
        <Resources names={lease.resources} />
        <p className="muted">
          {lease.holder} {lease.status === "queued" ? "is ahead in line" : "holds it"}
          {lease.reason && ": "}
          <bdi>{lease.reason}</bdi>
        </p>
      </>,
      <>
        <Uphold lease={lease} />
        <Revoke lease={lease} />
      </>,
    ];
  }
  if (agent) {
    return [
      <>
        <Who id={agent.id} /> waits for you in its terminal <Where agent={agent} />
        <p>{agent.detail}</p>
      </>,
    ];
  }
  if (!task) return [null];
  return [
    <>
      <b>
        #{task.id} <bdi>{task.title}</bdi>
      </b>{" "}
      cannot start
      <p className="muted">What it waits for has failed, was cancelled or has left.</p>
    </>,
    <Cancel key="cancel" task={task} />,
  ];
}
