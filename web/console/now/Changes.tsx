// Who has changed what, and has not committed it.

import type { Authorship, FileChange } from "../generated";
import { useRead } from "../hub/queries";
import { count, Who } from "../parts/names";
import { Folded, Panel } from "../parts/Panel";
import { Span } from "../parts/time";

export function Changes() {
  const { changes = [], total = 0 } = useRead("changes.list", {}).data ?? {};
  if (!changes.length) return null;
  const shown =
    total > changes.length
      ? `the latest ${changes.length} of ${count(total, "file")}`
      : count(total, "file");
  return (
    <Panel
      title="Uncommitted changes"
      aside={<span className="muted">{shown}</span>}
    >
      <Folded items={changes} first={8}>
        {(change) => (
          <Change key={`${change.place} ${change.path}`} change={change} />
        )}
      </Folded>
    </Panel>
  );
}

function Change({ change }: { change: FileChange }) {
  return (
    <li className="entry change">
      <div>
        <code>{change.path}</code>
        <p className="muted">
          <bdi>{change.place}</bdi>, <Span since={change.at} /> ago
        </p>
      </div>
      <ul>
        {change.authors.map((each) => (
          <li key={each.agent ?? each.may_be.join()}>
            {each.agent ? <Who id={each.agent} /> : <b>unknown</b>}{" "}
            <span className="muted">{details(each)}</span>
          </li>
        ))}
      </ul>
    </li>
  );
}

function details({ may_be, lines }: Authorship): string {
  const spans = lines
    .slice(0, 4)
    .map(([first, last]) => (first === last ? first : `${first}–${last}`));
  const where = spans.length
    ? `at ${spans.join(", ")}${lines.length > 4 ? ", …" : ""}`
    : "added no lines";
  return may_be.length ? `(${may_be.join(" or ")}) ${where}` : where;
}
