import { App, applyDocumentTheme, applyHostFonts, applyHostStyleVariables } from "@modelcontextprotocol/ext-apps";
import { Component, type ComponentType, type ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { FailureNotice } from "./blocks";
import { watchNeighbours } from "./neighbours";
import { Session } from "./session";
import { SessionContext, useSession } from "./useWidget";
import "./style.css";

/** Connects to the host, and renders the widget once it has a view. */
export function mount(Widget: ComponentType): void {
  // The server names the widget as it serves the page, since one file may serve several.
  const name = document.querySelector<HTMLMetaElement>('meta[name="iacp-widget"]')?.content ?? "widget";
  const app = new App({ name, version: "1" });
  const session = new Session(app, name);

  app.addEventListener("hostcontextchanged", () => followTheme(app));
  // On the window, so that React has heard of the edit before anything renders.
  addEventListener("input", () => session.actor.noteEdit());
  watchNeighbours(session);
  void session.connect().then(() => {
    followTheme(app);
    addEventListener("openai:set_globals", () => session.finder.look());
  });
  createRoot(document.body.appendChild(document.createElement("main"))).render(
    <SessionContext value={session}>
      <Root Widget={Widget} />
    </SessionContext>,
  );
}

function followTheme(app: App): void {
  const { theme, styles } = app.getHostContext() ?? {};
  if (theme) applyDocumentTheme(theme);
  if (styles?.variables) applyHostStyleVariables(styles.variables);
  if (styles?.css?.fonts) applyHostFonts(styles.css.fonts);
}

function Root({ Widget }: { Widget: ComponentType }) {
  const { state, isLoading, failure } = useSession();
  if (state) {
    return (
      <CrashGuard key={state.id}>
        <Widget />
      </CrashGuard>
    );
  }
  return (
    <>
      {isLoading && <output className="card skeleton" aria-label="Loading" />}
      <FailureNotice failure={failure} />
    </>
  );
}

/** A host may keep last week's widget and give it today's view. */
class CrashGuard extends Component<{ children: ReactNode }> {
  override state = { hasCrashed: false };

  static getDerivedStateFromError() {
    return { hasCrashed: true };
  }

  override render() {
    if (!this.state.hasCrashed) return this.props.children;
    return <FailureNotice failure={{ detail: "This could not be shown. Reload the page, or ask for it again." }} />;
  }
}
