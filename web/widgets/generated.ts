// Generated from Pydantic models. Change those, not this file.

export interface Widgets {
  Overview: OverviewWidget;
  Question: QuestionWidget;
  Conflict: ConflictWidget;
}
export interface OverviewWidget {
  view: Overview;
  events: {
    answered: Answered;
    settled: Settled;
    unfolded: Unfolded;
    refreshed: Refreshed;
  };
}
export interface Overview {
  outcome: string | null;
  rows: Row[];
  more: number;
  agents: AgentLine[];
  counts: {
    [k: string]: number;
  };
  pauses: string[];
}
/**
 * Its `number` is 0 if it came after the model was given the list. One that `is_cut` takes no answer.
 */
export interface Row {
  number: number;
  kind: "question" | "conflict" | "agent" | "task";
  id: number | null;
  title: string;
  detail: string;
  options: string[];
  outcome: string | null;
  key: string;
  in_line: string[];
  is_cut: boolean;
  is_unfolded: boolean;
  shows: Basis;
  at_first: Basis;
}
/**
 * What a decision rests on: a question's revision, or the leases in line.
 *
 * A view has the one that it `shows` now, and the one that it showed `at_first`, which stands in where an older
 * page's press names none: some tab may still show that one.
 */
export interface Basis {
  revision: number;
  waiters: number[];
}
export interface AgentLine {
  id: string;
  state: "blocked" | "paused" | "waiting" | "working" | "idle";
  since: string;
  where: string;
  detail: string;
}
/**
 * With one of the question's options as `choice`, or in the person's own words. `revision` was on the page.
 */
export interface Answered {
  question: number;
  choice?: string | null;
  text?: string;
  revision?: number | null;
}
export interface Settled {
  waiters?: number[] | null;
  lease: number;
  revoke: boolean;
}
export interface Unfolded {
  question: number;
}
export interface Refreshed {}
export interface QuestionWidget {
  view: Question;
  events: {
    answered: Answered;
  };
}
export interface Question {
  outcome: string | null;
  id: number;
  asker: string;
  context: string;
  text: string;
  options: string[];
  draft: string;
  shows: Basis;
  at_first: Basis;
}
export interface ConflictWidget {
  view: Conflict;
  events: {
    confirmed: Confirmed;
    cancelled: Cancelled;
  };
}
export interface Conflict {
  outcome: string | null;
  title: string;
  text: string;
  facts: Fact[];
  confirm_label: string;
  cancel_label: string;
  is_dangerous: boolean;
  lease: number;
  shows: Basis;
  at_first: Basis;
}
export interface Fact {
  label: string;
  value: string;
}
export interface Confirmed {
  waiters?: number[] | null;
}
export interface Cancelled {
  waiters?: number[] | null;
}
