import type { App } from "@modelcontextprotocol/ext-apps";
import { createContext, use, useState, useSyncExternalStore } from "react";
import { isSettled } from "./results";
import type { Session } from "./session";
import type { Failure } from "./store";

/** The shape of each `...Widget` type in `generated.ts`. */
export interface WidgetType {
  view: { outcome: string | null };
  events: object;
}

interface AnyWidget extends WidgetType {
  events: Record<string, unknown>;
}

type EventName<W extends WidgetType> = keyof W["events"] & string;

/** One of a widget's events. Checking `event` narrows `data`. */
export type EventOf<W extends WidgetType> = { [E in EventName<W>]: { event: E; data: W["events"][E] } }[EventName<W>];

type FieldOf<Shape> = Shape extends unknown ? keyof Shape : never;
type ValueOf<Shape, Field> = Shape extends unknown ? (Field extends keyof Shape ? Shape[Field] : never) : never;

/** `Data`, if it has no field that `Shape` lacks. TypeScript allows those in a variable, a spread or an empty type. */
type Only<Data, Shape> = unknown extends Shape
  ? Data
  : Data extends readonly (infer Item)[]
    ? readonly Only<Item, ValueOf<Shape, number>>[]
    : Data extends object
      ? { [Field in keyof Data]: Field extends FieldOf<Shape> ? Only<Data[Field], ValueOf<Shape, Field>> : never }
      : Data;

export interface Widget<W extends WidgetType> {
  view: W["view"];
  isSettled: boolean;
  /** The event that settled the view, unless it is open or was settled from elsewhere. */
  decision: EventOf<W> | null;
  /** The event that awaits its answer. */
  pending: EventOf<W> | null;
  failure: Failure | null;
  /** Runs the app's action for an event. Each call is one action, until one settles the view or fails. */
  act: <E extends EventName<W>, Data extends W["events"][E] = W["events"][E]>(
    event: E,
    data: Data & NoInfer<Only<Data, W["events"][E]>>,
  ) => void;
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

/** Like `useState`, for something that the user enters: it survives a reload. The value must be JSON. */
export function useDraft<T>(name: string, initial: T): [T, (value: T) => void] {
  const { session, state } = useSession();
  if (!state) throw new Error("There is no view yet.");
  const [value, setValue] = useState(() => {
    const kept = session.drafts.get(state.id, name);
    return kept === undefined ? initial : (kept as T);
  });
  const keep = (next: T) => {
    setValue(next);
    session.drafts.set(state.id, name, next);
  };
  return [value, keep];
}
