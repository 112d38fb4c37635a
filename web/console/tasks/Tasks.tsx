// Who has which task, what the others wait for, and what came of those that ended.

import "./tasks.css";
import { type ReactNode, useContext, useState } from "react";
import type { Task } from "../generated";
import { useEndedTasks, useOpenTasks, useRead } from "../hub/queries";
import { useMe } from "../hub/session";
import { Cancel } from "../parts/decisions";
import { Markdown } from "../parts/Markdown";
import { withoutHost } from "../parts/names";
import { Empty, Folded, Panel, Pending } from "../parts/Panel";
import { Clear, Row, Steady, useSteady } from "../parts/Steady";
import { Span } from "../parts/time";
import { HandOut } from "./HandOut";
import { RunAgain } from "./RunAgain";
import { standing } from "./standing";

export function Tasks() {
  return (
    <>
      {useMe().canWrite && <HandOut />}
      <Open />
      <Ended />
    </>
  );
}

function Open() {
  const { data, error } = useOpenTasks();
  const list = useSteady(data ?? [], (task) => task.id);
  return (
    <Panel title="Open tasks" aside={<Clear list={list} />}>
      {!data && <Pending error={error} />}
      <Steady list={list} first={20}>
        {(task) => (
          <Entry task={task} standing={standing(task, data ?? [])}>
            <Cancel task={task} />
          </Entry>
        )}
      </Steady>
      {data?.length === 0 && <Empty title="No task is open.">One stays here until it ends.</Empty>}
    </Panel>
  );
}

function Ended() {
  const { data, error } = useEndedTasks();
  const tasks = data?.toSorted((a, b) => Date.parse(b.finished_at!) - Date.parse(a.finished_at!)) ?? [];
  return (
    <Panel title="Ended tasks">
      {!data && <Pending error={error} />}
      {data?.length === 0 && <Empty title="No task has ended within a day.">Results will show here.</Empty>}
      <Folded items={tasks} first={10}>
        {(task) => (
          <li key={task.id}>
            <Entry task={task} standing={task.claimant && `was with ${task.claimant}`}>
              {task.status === "failed" && <RunAgain task={task} />}
            </Entry>
          </li>
        )}
      </Folded>
    </Panel>
  );
}

function Entry({ task, standing, children }: { task: Task; standing: string | null; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  const { isOver } = useContext(Row);
  const facts = [!isOver && standing, `from ${task.creator}`, `in ${withoutHost(task.channel)}`];
  return (
    <div className="entry need task">
      <p className="kind">
        <span className={`tag ${task.status}`}>{isOver ? "ended" : task.status}</span>
        <Span since={task.finished_at ?? task.created_at} />
      </p>
      <div>
        <button className="title" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <span className="muted">#{task.id}</span> <b>{task.title}</b>
        </button>
        <p className="muted">
          <bdi>{facts.filter(Boolean).join(" · ")}</bdi>
        </p>
        {isOpen && <Body id={task.id} />}
        {task.result && <Markdown text={task.result} />}
      </div>
      <div className="decisions">{children}</div>
    </div>
  );
}

function Body({ id }: { id: number }) {
  const { data, error } = useRead("tasks.get", { id });
  if (!data) return <Pending error={error} />;
  return <div className="body">{data.task.body ? <Markdown text={data.task.body} /> : "It has only its title."}</div>;
}
