import { type ReactNode, useState } from "react";

interface PanelProps {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, aside, children }: PanelProps) {
  return (
    <section className="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children: ReactNode }) {
  return (
    <p className="empty">
      <b>{title}</b> <span className="muted">{children}</span>
    </p>
  );
}

export function Failure({ error }: { error?: Error | null }) {
  if (!error) return null;
  return (
    <p className="failure" role="alert">
      {error.message}
    </p>
  );
}

/** What stands in for an answer that has not come. */
export function Pending({ error }: { error: Error | null }) {
  return error ? <Failure error={error} /> : <div className="skeleton" aria-busy="true" />;
}

interface FoldedProps<T> {
  items: T[];
  first: number;
  children: (item: T) => ReactNode;
}

/** A list that shows its `first` items, and more when asked. */
export function Folded<T>({ items, first, children }: FoldedProps<T>) {
  const [asked, setAsked] = useState(0);
  const shown = first + asked;
  const hidden = items.length - shown;
  return (
    <>
      <ul className="list">{items.slice(0, shown).map(children)}</ul>
      {hidden > 0 && (
        <button className="plain more" onClick={() => setAsked(asked + 50)}>
          Show {hidden > 50 ? `50 more of ${hidden}` : `${hidden} more`}
        </button>
      )}
    </>
  );
}
