// A list in which a row keeps its place once one of its buttons is pressed, and so can say what came of that.

import { createContext, type ReactNode, useState } from "react";
import { Folded } from "./Panel";

/** A row `isOver` when the hub lists it no more. */
export const Row = createContext({ keep: () => {}, isOver: false });

interface Placed<T> {
  key: string | number;
  item: T;
  isOver: boolean;
}

export function useSteady<T>(items: T[], keyOf: (item: T) => string | number) {
  const [kept, setKept] = useState<(Placed<T> & { index: number })[]>([]);
  const listed = items.map((item) => ({ key: keyOf(item), item, isOver: false }));
  const rows: Placed<T>[] = listed.filter(({ key }) => !kept.some((each) => each.key === key));
  for (const each of kept.toSorted((a, b) => a.index - b.index)) {
    rows.splice(each.index, 0, listed.find(({ key }) => key === each.key) ?? { ...each, isOver: true });
  }
  const keep = (row: Placed<T>) =>
    setKept([...kept.filter(({ key }) => key !== row.key), { ...row, index: rows.indexOf(row) }]);
  return { rows, over: rows.filter((row) => row.isOver).length, keep, clear: () => setKept([]) };
}

interface SteadyProps<T> {
  list: ReturnType<typeof useSteady<T>>;
  first: number;
  children: (item: T) => ReactNode;
}

export function Steady<T>({ list, first, children }: SteadyProps<T>) {
  return (
    <Folded items={list.rows} first={first + list.over}>
      {(row) => (
        <li key={row.key} className={row.isOver ? "over" : undefined}>
          <Row value={{ keep: () => list.keep(row), isOver: row.isOver }}>{children(row.item)}</Row>
        </li>
      )}
    </Folded>
  );
}

export function Clear({ list }: { list: { over: number; clear: () => void } }) {
  if (!list.over) return null;
  return (
    <button className="plain" onClick={list.clear}>
      Clear {list.over} settled
    </button>
  );
}
