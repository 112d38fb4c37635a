import type { App } from "@modelcontextprotocol/ext-apps";
import { createContext, use, useSyncExternalStore } from "react";
import { isSettled } from "./results";
import type { Session } from "./session";
import type { Failure } from "./store";

/** The shape of each `...Widget` type in `generated.ts`. */
export interface WidgetType {
  view: { outcome: string | null };
  events: object;
}

interface AnyWidget extends WidgetType {
  events: Record<string, object>;
}

type EventName<W extends WidgetType> = keyof W["events"] & string;

/** One of a widget's events. Checking `event` narrows `data`. */
export type EventOf<W extends WidgetType> = { [E in EventName<W>]: { event: E; data: W["events"][E] } }[EventName<W>];

export interface Widget<W extends WidgetType> {
  view: W["view"];
  isSettled: boolean;
  /** The event that settled the view, unless it is open or was settled from elsewhere. */
  decision: EventOf<W> | null;
  /** The event that awaits its answer. */
  pending: EventOf<W> | null;
  failure: Failure | null;
  /** Runs the app's action for an event. Each call is one action, until one settles the view or fails. */
  act: <E extends EventName<W>>(event: E, data: W["events"][E]) => void;
  /** Whether the app has an action for an event. */
  can: (event: EventName<W>) => boolean;
  dismissFailure: () => void;
  /** The MCP Apps connection, for the rest: links, downloads, display modes. */
  app: App;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession() {
  const session = use(SessionContext);
  if (!session) throw new Error("Pass the widget's component to mount().");
  return { session, ...useSyncExternalStore(session.store.subscribe, session.store.get) };
}

/** The view that this widget shows, and the means to act on it. */
export function useWidget<W extends WidgetType = AnyWidget>(): Widget<W> {
  const { session, state, pending, failure } = useSession();
  if (!state) throw new Error("There is no view yet.");
  return {
    view: state.view as W["view"],
    isSettled: isSettled(state),
    decision: state.decision as EventOf<W> | null,
    pending: pending as EventOf<W> | null,
    failure: isSettled(state) ? null : failure,
    act: (event, data) => session.actor.act(event, data as object),
    can: (event) => event in state.actions,
    dismissFailure: () => session.store.set({ failure: null }),
    app: session.app,
  };
}
