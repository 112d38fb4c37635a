// What is stuck until a person acts, in the hub's order, each with the means to settle it.

import { useContext } from "react";
import type { Need } from "../generated";
import { useAttention } from "../hub/queries";
import { useMe } from "../hub/session";
import { Cancel, Choices, Dismiss, InLine, Verdict } from "../parts/decisions";
import { Markdown } from "../parts/Markdown";
import { Empty, Panel, Pending } from "../parts/Panel";
import { Clear, Row, Steady, useSteady } from "../parts/Steady";
import { Span } from "../parts/time";
import { replyTo, threadOf } from "../route";

const KINDS = { question: "Question", conflict: "Conflict", agent: "Agent", task: "Task" };

export function Needs() {
  const { data, error } = useAttention();
  const { canWrite } = useMe();
  const needs = data?.needs ?? [];
  // Nothing is a viewer's own, so it has one list, of everyone's.
  const isFirst = (need: Need) => need.is_yours || !canWrite;
  const first = useSteady(needs.filter(isFirst), (need) => need.key);
  const others = useSteady(needs.filter((need) => !isFirst(need)), (need) => need.key);
  const whom = canWrite ? "you" : "a person";
  const more = data?.more ? <span className="muted">{data.more} more come after these</span> : null;
  return (
    <>
      <Panel title={`Needs ${whom}`} aside={<>{!others.rows.length && more}<Clear list={first} /></>}>
        {!data && <Pending error={error} />}
        <Steady list={first} first={canWrite ? 5 : Infinity}>
          {(need) => <Entry need={need} />}
        </Steady>
        {data && !needs.some(isFirst) && (
          <Empty title={`Nothing needs ${whom}.`}>Questions and conflicts will show here.</Empty>
        )}
      </Panel>
      {others.rows.length > 0 && (
        <Panel title="Needs someone else" aside={<>{more}<Clear list={others} /></>}>
          <Steady list={others} first={3}>
            {(need) => <Entry need={need} />}
          </Steady>
        </Panel>
      )}
    </>
  );
}

function Entry({ need }: { need: Need }) {
  const { isOver } = useContext(Row);
  const question = need.kind === "question" ? need.message : null;
  return (
    <div className="entry need">
      <p className="kind">
        <span className={need.is_yours && !isOver ? "tag urgent" : "tag"}>{KINDS[need.kind]}</span>
        {isOver ? "settled" : <Span since={need.since} />}
      </p>
      <div>
        {question ? <Markdown text={question.text} /> : <bdi>{need.title}</bdi>}
        <p className="muted" title={need.holds_up.join("\n")}>
          <bdi>{need.detail}</bdi>
          {question?.edited_at && " (edited)"}
        </p>
        {need.waiters.length > 1 && <InLine waiters={need.waiters} />}
        {(need.kind === "agent" || need.task?.dispatch) && <Markdown text={need.next_step} />}
        {need.waits_for.length > 0 && (
          <p>
            Waits for <b>{need.waits_for.join(", ")}</b>
          </p>
        )}
      </div>
      <div className="decisions">
        <Decisions need={need} />
      </div>
    </div>
  );
}

function Decisions({ need: { kind, message, lease, waiters, task } }: { need: Need }) {
  const { canWrite } = useMe();
  if (message && kind !== "question") return <Dismiss message={message}>Dismiss</Dismiss>;
  if (message) {
    return (
      <>
        <Choices question={message} isOpen={canWrite} />
        <a className="button quiet" href={canWrite ? replyTo(message) : threadOf(message)}>
          {canWrite ? "Reply" : "Thread"}
        </a>
        {!message.options.length && <Dismiss message={message}>Dismiss</Dismiss>}
      </>
    );
  }
  if (lease) return <Verdict lease={lease} waiters={waiters} />;
  return task && <Cancel task={task} />;
}
