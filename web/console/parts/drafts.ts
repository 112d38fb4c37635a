// What a person has begun to write. All of it outlasts a look at another channel or view.

import { useState } from "react";
import { session } from "../hub/session";

const drafts = new Map<string, unknown>();

/** A component keeps to one `place`. */
export function useDraft<T extends object>(place: string, blank: T) {
  const token = session.get()?.token;
  const key = JSON.stringify([token?.workspace, token?.name, place]);
  const latest = () => (drafts.get(key) as T | undefined) ?? blank;
  const [draft, setDraft] = useState(latest);
  const change = (changes: Partial<T>) => {
    const next = { ...latest(), ...changes };
    drafts.set(key, next);
    setDraft(next);
  };
  return [draft, change] as const;
}
