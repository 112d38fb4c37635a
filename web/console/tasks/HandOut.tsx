// The form for a new task.

import { useAgents, useOpenTasks, useWrite } from "../hub/queries";
import { Outcome } from "../parts/Action";
import { useDraft } from "../parts/drafts";
import { Panel } from "../parts/Panel";

// Neither can be an agent's identity.
const DISPATCH = "dispatch";
const ANYONE = "anyone";

const BLANK = { title: "", body: "", after: [] as number[] };

export function HandOut() {
  const [draft, change] = useDraft("task", { ...BLANK, taker: DISPATCH, channel: "general" });
  const { title, body, after, taker, channel } = draft;
  const create = useWrite("tasks.create");
  const agents = useAgents().data ?? [];
  // The chosen agent stays chosen if it leaves, and the hub warns of that.
  const ids = [...new Set([...agents.map(({ id }) => id), taker])].filter((id) => id !== DISPATCH && id !== ANYONE);
  const channels = new Set(["general", ...agents.flatMap((agent) => agent.channels)]);
  const field = (name: "title" | "body" | "taker" | "channel") => ({
    value: draft[name],
    onChange: ({ target }: { target: { value: string } }) => change({ [name]: target.value }),
  });
  const isReady = title.trim() && !create.isPending;

  const send = async () => {
    const assignee = ids.includes(taker) ? taker : null;
    const task = { title, body, after, channel, assignee, dispatch: taker === DISPATCH };
    // A failure is shown below, and the draft stays for another try.
    if (isReady && (await create.mutateAsync(task).catch(() => null))) change(BLANK);
  };
  return (
    <Panel title="Hand out a task">
      <form
        className="hand-out"
        onSubmit={(event) => {
          event.preventDefault();
          void send();
        }}
      >
        <input aria-label="Title" placeholder="Title" {...field("title")} />
        <textarea aria-label="Body" placeholder="All that is to be done, in Markdown" {...field("body")} />
        <div className="terms">
          <label>
            For
            <select {...field("taker")}>
              <option value={DISPATCH}>The next idle agent</option>
              <option value={ANYONE}>Whoever claims it</option>
              {ids.sort().map((id) => (
                <option key={id}>{id}</option>
              ))}
            </select>
          </label>
          <label>
            Channel
            <input required list="channels" {...field("channel")} />
          </label>
          <datalist id="channels">
            {[...channels].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </datalist>
          <Dependencies after={after} onChange={(ids) => change({ after: ids })} />
          <button className="button primary" disabled={!isReady}>
            Hand out
          </button>
        </div>
        <Outcome error={create.error} warnings={create.data?.warnings}>
          {create.data && `Task ${create.data.task.id} was created.`}
        </Outcome>
      </form>
    </Panel>
  );
}

function Dependencies({ after, onChange }: { after: number[]; onChange: (after: number[]) => void }) {
  const offered = useOpenTasks().data?.filter(({ id }) => !after.includes(id)) ?? [];
  const add = (id: number) => onChange([...after, id]);
  return (
    <>
      <label>
        After
        <select value="" disabled={!offered.length} onChange={({ target }) => add(Number(target.value))}>
          <option value="">{after.length ? "Another task" : "No other task"}</option>
          {offered.map(({ id, title }) => (
            <option key={id} value={id}>
              #{id} {title}
            </option>
          ))}
        </select>
      </label>
      {after.map((id) => (
        <button
          key={id}
          type="button"
          className="button"
          aria-label={`Do not wait for #${id}`}
          onClick={() => onChange(after.filter((each) => each !== id))}
        >
          after #{id} ×
        </button>
      ))}
    </>
  );
}
