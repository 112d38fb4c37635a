/** Three panes: side by side, or one at a time in a narrow window. */

import { useEffect, useState } from "react";
import { send, shownInTranscript, useSnapshot } from "./backend";
import { Composer } from "./Composer";
import { ModelView } from "./ModelView";
import { Sidebar } from "./Sidebar";
import { useTheme } from "./theme";
import { Transcript } from "./Transcript";

const PANES = { host: "Host", chat: "Chat", model: "Model's view" };

export function Page() {
  const { snapshot, problem } = useSnapshot();
  const [theme, setTheme] = useTheme();
  const [shown, show] = useState("chat");
  // The author comes back here from changing the app.
  useEffect(() => {
    const relist = () => void send("relist", {}).catch(shownInTranscript);
    relist();
    addEventListener("focus", relist);
    return () => removeEventListener("focus", relist);
  }, []);
  const alert = problem && <p role="alert">{problem}</p>;
  if (!snapshot) return alert;

  return (
    <div className="page" data-pane={shown}>
      <nav aria-label="Panes">
        {Object.entries(PANES).map(([pane, title]) => (
          <button key={pane} aria-pressed={pane === shown} onClick={() => show(pane)}>
            {title}
          </button>
        ))}
      </nav>
      <Sidebar snapshot={snapshot} theme={theme} onTheme={setTheme} />
      <main>
        {alert}
        {snapshot.crash && <pre role="alert">{snapshot.crash}</pre>}
        <Transcript snapshot={snapshot} theme={theme} />
        <Composer snapshot={snapshot} />
      </main>
      <ModelView snapshot={snapshot} />
    </div>
  );
}
