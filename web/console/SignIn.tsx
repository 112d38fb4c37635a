import { useState } from "react";
import { cell } from "./cell";
import { signIn } from "./hub/calls";
import { useFarewell } from "./hub/session";
import icon from "./icon.svg";
import { Failure } from "./parts/Panel";

const signingIn = cell<{ isPending?: true; error?: Error }>({});
export const useSigningIn = signingIn.useValue;

function attempt(code: string) {
  signingIn.set({ isPending: true });
  signIn(code).then(
    () => signingIn.set({}),
    (error: Error) => signingIn.set({ error }),
  );
}

/** `iacp open` puts a code in the fragment, which no server sees. It must not stay in the history either. */
export function signInFromAddress() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code === null) return;
  location.replace("#/now");
  attempt(code);
}

export function SignIn() {
  const { isPending, error } = useSigningIn();
  const [code, setCode] = useState("");
  const farewell = useFarewell();
  return (
    <main className="sign-in">
      <form
        className="card"
        onSubmit={(event) => {
          event.preventDefault();
          attempt(code.trim());
        }}
      >
        <img src={icon} alt="" width={32} height={32} />
        <div>
          <h1>Sign in to IACP</h1>
          <p className="muted">
            Run <code>iacp open</code> in a terminal. On another device, enter the code that <code>iacp code</code>{" "}
            prints.
          </p>
        </div>
        {farewell && !isPending && <output className="warning">{farewell}</output>}
        <div className="field">
          <label htmlFor="code">Code</label>
          <input
            id="code"
            required
            placeholder="XXXX-XXXX-XXXX"
            autoComplete="one-time-code"
            autoCapitalize="characters"
            spellCheck={false}
            value={code}
            onChange={(event) => setCode(event.target.value)}
          />
        </div>
        <Failure error={error} />
        <button className="button primary" disabled={isPending} aria-busy={isPending}>
          Sign in
        </button>
      </form>
    </main>
  );
}
