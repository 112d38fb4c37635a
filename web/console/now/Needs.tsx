// What is stuck until a person acts, in the hub's order, each with the means to settle it.

import type { Need } from "../generated";
import { useAttention } from "../hub/queries";
import { Cancel, Choices, Dismiss, Revoke, Uphold } from "../parts/decisions";
import { Markdown } from "../parts/Markdown";
import { Empty, Folded, Panel, Pending } from "../parts/Panel";
import { Span } from "../parts/time";
import { threadOf } from "../route";

const KINDS = { question: "Question", conflict: "Conflict", agent: "Agent", task: "Task" };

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
  return (
    <li key={need.key} className="entry need">
      <p className="kind">
        <span className={need.is_yours ? "tag urgent" : "tag"}>{KINDS[need.kind]}</span>
        <Span since={need.since} />
      </p>
      <div>
        {need.message && need.kind === "question" ? <Markdown text={need.message.text} /> : <bdi>{need.title}</bdi>}
        <p className="muted" title={need.holds_up.join("\n")}>
          <bdi>{need.detail}</bdi>
        </p>
        {(need.kind === "agent" || need.task?.dispatch) && <Markdown text={need.next_step} />}
      </div>
      <div className="decisions">{decisions(need)}</div>
    </li>
  );
}

function decisions({ kind, message, lease, task }: Need) {
  if (message && kind !== "question") return <Dismiss message={message}>Dismiss</Dismiss>;
  if (message) {
    return (
      <>
        <Choices question={message} />
        <a className="button quiet" href={threadOf(message)}>
          Reply
        </a>
        {!message.options.length && <Dismiss message={message}>Dismiss</Dismiss>}
      </>
    );
  }
  if (lease) {
    return (
      <>
        <Uphold lease={lease} />
        <Revoke lease={lease} />
      </>
    );
  }
  return task && <Cancel task={task} />;
}
