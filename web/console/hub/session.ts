// Who is signed in. Every tab of this hub shares it through local storage.

import { cell } from "../cell";
import type { Token } from "../generated";

export interface Session {
  token: Token;
  secret: string;
}

const KEY = "iacp.session";
const FAREWELL = "iacp.farewell";

function stored(): Session | null {
  try {
    const found: Partial<Session> | null = JSON.parse(localStorage.getItem(KEY) ?? "null");
    return found?.token && found.secret ? { token: found.token, secret: found.secret } : null;
  } catch {
    return null;
  }
}

export const session = cell(stored());
export const useSession = session.useValue;

/** Why nobody is signed in, unless that is as they wanted it. */
const farewell = cell(localStorage.getItem(FAREWELL));
export const useFarewell = farewell.useValue;

function load() {
  farewell.set(localStorage.getItem(FAREWELL));
  // Any other key's change must not look like a new session, which would empty the page.
  if (stored()?.secret !== session.get()?.secret) session.set(stored());
}

addEventListener("storage", load);

export function keep(next: Session) {
  localStorage.setItem(KEY, JSON.stringify(next));
  localStorage.removeItem(FAREWELL);
  load();
}

/** Another tab may have signed in anew since that secret was sent. */
export function forget(secret: string, why: string) {
  if ((stored()?.secret ?? secret) === secret) {
    localStorage.setItem(FAREWELL, why);
    localStorage.removeItem(KEY);
  }
  load();
}

export function useMe() {
  const token = useSession()?.token;
  const isAdmin = token?.role === "admin";
  return { name: token?.name, isAdmin, canWrite: isAdmin || token?.role === "person" };
}
