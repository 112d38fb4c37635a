// The buttons with which a person settles something. Each sends what was on screen, so that the hub can refuse it.

import type { Lease, Message, Task } from "../generated";
import { useWrite } from "../hub/queries";
import { Action, Outcome } from "./Action";

const isSpent = (write: { isPending: boolean; isSuccess: boolean }) => write.isPending || write.isSuccess;

interface ChoicesProps {
  question: Message;
  /** Unless it is, the options are only listed. A refusal outlasts that. */
  isOpen?: boolean;
  chosen?: string | null;
}

export function Choices({ question: { id, options, revision }, isOpen = true, chosen }: ChoicesProps) {
  const post = useWrite("messages.post");
  return (
    <>
      {options.map((choice) =>
        isOpen ? (
          <Action
            key={choice}
            shown={String(revision)}
            disabled={isSpent(post)}
            onPress={() => post.mutate({ reply_to: id, choice, revision })}
          >
            {choice}
          </Action>
        ) : (
          <bdi key={choice} className={choice === chosen ? "tag chosen" : "tag"}>
            {choice === chosen && "✓ "}
            {choice}
          </bdi>
        ),
      )}
      <Outcome error={post.error} warnings={post.data?.warnings}>
        {isOpen && post.data && `You answered: ${post.data.message.choice}`}
      </Outcome>
    </>
  );
}

export function Dismiss({ message, children }: { message: Message; children: string }) {
  const ack = useWrite("inbox.ack");
  const dismiss = () => ack.mutate({ messages: [message.id] });
  return (
    <>
      <Action shown={String(message.revision)} disabled={isSpent(ack)} onPress={dismiss}>
        {children}
      </Action>
      <Outcome error={ack.error} />
    </>
  );
}

/** It may be upheld only while someone waits for it. */
export function Verdict({ lease, waiters }: { lease: Lease; waiters: Lease[] }) {
  const [uphold, revoke] = [useWrite("leases.uphold"), useWrite("leases.revoke")];
  const verdict = { id: lease.id, waiters: waiters.map(({ id }) => id) };
  const shared = { shown: verdict.waiters.join(), disabled: uphold.isPending || isSpent(revoke) };
  const latest = uphold.submittedAt > revoke.submittedAt ? uphold : revoke;
  return (
    <>
      {waiters.length > 0 && (
        <Action {...shared} disabled={shared.disabled || !!lease.upheld_by} onPress={() => uphold.mutate(verdict)}>
          Leave it
        </Action>
      )}
      <Action {...shared} confirm="Revoke it now" onPress={() => revoke.mutate(verdict)}>
        Revoke
      </Action>
      <Outcome error={latest.error}>{latest.data?.text}</Outcome>
    </>
  );
}

export function InLine({ waiters }: { waiters: Lease[] }) {
  if (!waiters.length) return null;
  return <p className="muted">In line: {waiters.map(({ holder }) => holder).join(", ")}</p>;
}

export function Cancel({ task }: { task: Task }) {
  const finish = useWrite("tasks.finish");
  return (
    <>
      <Action
        shown={task.claimant ?? ""}
        disabled={isSpent(finish)}
        confirm="Cancel it now"
        onPress={() => finish.mutate({ id: task.id, status: "cancelled" })}
      >
        Cancel task
      </Action>
      <Outcome error={finish.error}>{finish.data && `Task ${task.id} is ${finish.data.task.status}.`}</Outcome>
    </>
  );
}
