// What will go wrong when two checkouts are merged.

import { useRead } from "../hub/queries";
import { withoutHost } from "../parts/names";
import { Folded, Panel } from "../parts/Panel";
import { Span } from "../parts/time";

export function Conflicts() {
  const { conflicts = [], total = 0 } = useRead("conflicts.list", {}).data ?? {};
  if (!conflicts.length) return null;
  const more = total > conflicts.length && <span className="muted">the oldest {conflicts.length} of {total}</span>;
  return (
    <Panel title="Conflicts between checkouts" aside={more}>
      <Folded items={conflicts} first={5}>
        {({ id, kind, since, text, repo, sides }) => (
          <li key={id} className="entry need">
            <p className="kind">
              <span className="tag">{kind}</span>
              <Span since={since} />
            </p>
            <div>
              <bdi>{text}</bdi>
              <p className="muted">
                <bdi>{[withoutHost(repo), ...sides.flatMap((side) => side.agents)].join(" · ")}</bdi>
              </p>
            </div>
          </li>
        )}
      </Folded>
    </Panel>
  );
}
