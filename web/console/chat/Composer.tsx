// The box in which a person writes to a channel, or in a thread.

import type { ReactNode } from "react";
import { type Takes, Refusal } from "../hub/calls";
import { useWrite } from "../hub/queries";
import { Outcome } from "../parts/Action";

interface ComposerProps {
  label: string;
  placeholder: string;
  /** What Send would post. */
  message: Takes<"messages.post"> & { text: string };
  onWrite: (text: string) => void;
  /** What the message answers has changed, or has been answered. */
  onOutdated?: () => void;
  /** It says where the message goes. */
  children: ReactNode;
}

export function Composer({ label, placeholder, message, onWrite, onOutdated, children }: ComposerProps) {
  const post = useWrite("messages.post");
  const isReady = message.text.trim() && !post.isPending;
  const send = async () => {
    if (!isReady) return;
    try {
      await post.mutateAsync(message);
      onWrite("");
    } catch (error) {
      // It is shown below, and the text stays for another try.
      if (error instanceof Refusal && ["changed", "already_answered"].includes(error.code)) onOutdated?.();
    }
  };
  return (
    <div className="composer">
      <Outcome error={post.error} warnings={post.data?.warnings} />
      <textarea
        aria-label={label}
        placeholder={placeholder}
        rows={2}
        value={message.text}
        readOnly={post.isPending}
        onChange={(event) => onWrite(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          if (!event.repeat) void send();
        }}
      />
      <div>
        {children}
        <button className="button primary" disabled={!isReady} onClick={(event) => event.detail < 2 && void send()}>
          Send
        </button>
      </div>
    </div>
  );
}
