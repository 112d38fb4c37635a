// The buttons with which a person settles something. A viewer sees none of them.

import { useState } from "react";
import type { Lease, Message, Task } from "../generated";
import { useWrite } from "../hub/queries";
import { useMe } from "../hub/session";
import { Failure } from "./Panel";

interface ActionProps {
  write: { isPending: boolean; error: Error | null };
  onClick: () => void;
  /** For what cannot be undone: the words on the button for a second click. */
  confirm?: string;
  children: string;
}

function Action({ write, onClick, confirm, children }: ActionProps) {
  const [isArmed, setArmed] = useState(false);
  if (!useMe().canWrite) return null;
  return (
    <>
      <button
        className={isArmed ? "button danger" : "button"}
        disabled={write.isPending}
        onBlur={() => setArmed(false)}
        onClick={confirm && !isArmed ? () => setArmed(true) : onClick}
      >
        {isArmed ? confirm : children}
      </button>
      <Failure error={write.error} />
    </>
  );
}

export function Choices({ question }: { question: Message }) {
  const post = useWrite("messages.post");
  return question.options.map((choice) => (
    <Action
      key={choice}
      write={{ isPending: post.isPending, error: post.variables?.choice === choice ? post.error : null }}
      onClick={() => post.mutate({ reply_to: question.id, choice })}
    >
      {choice}
    </Action>
  ));
}

export function Dismiss({ message, children }: { message: Message; children: string }) {
  const ack = useWrite("inbox.ack");
  return (
    <Action write={ack} onClick={() => ack.mutate({ messages: [message.id] })}>
      {children}
    </Action>
  );
}

export function Uphold({ lease }: { lease: Lease }) {
  const uphold = useWrite("leases.uphold");
  return (
    <Action write={uphold} onClick={() => uphold.mutate({ id: lease.id })}>
      Leave it
    </Action>
  );
}

export function Revoke({ lease }: { lease: Lease }) {
  const revoke = useWrite("leases.revoke");
  return (
    <Action write={revoke} confirm="Revoke it now" onClick={() => revoke.mutate({ id: lease.id })}>
      Revoke
    </Action>
  );
}

export function Cancel({ task }: { task: Task }) {
  const finish = useWrite("tasks.finish");
  return (
    <Action write={finish} confirm="Cancel it now" onClick={() => finish.mutate({ id: task.id, status: "cancelled" })}>
      Cancel task
    </Action>
  );
}
