// Who is signed in. Every tab of this hub shares it through local storage.

import { cell } from "../cell";
import type { Token } from "../generated";

export interface Session {
  token: Token;
  secret: string;
}

const KEY = "iacp.session";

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
addEventListener("storage", () => session.set(stored()));

export function keep(next: Session) {
  localStorage.setItem(KEY, JSON.stringify(next));
  session.set(next);
}

/** Another tab may have signed in anew since that secret was sent. */
export function forget(secret: string) {
  if (stored()?.secret === secret) localStorage.removeItem(KEY);
  session.set(stored());
}

export function useMe() {
  const token = useSession()?.token;
  return { name: token?.name, canWrite: token?.role === "person" || token?.role === "admin" };
}
