// Generated from Pydantic models. Change those, not this file.

export interface Widgets {
  Overview: OverviewWidget;
  Question: QuestionWidget;
}
export interface OverviewWidget {
  view: Overview;
  events: {
    answered: Answered;
    settled: Settled;
    refreshed: Refreshed;
  };
}
export interface Overview {
  outcome: string | null;
  rows: Row[];
  more: number;
  agents: AgentLine[];
  pauses: string[];
}
/**
 * One thing that needs the person. `id` is its question's or its lease's.
 */
export interface Row {
  number: number;
  kind: "question" | "conflict" | "agent" | "task";
  id: number | null;
  title: string;
  detail: string;
  options: string[];
  outcome: string | null;
}
export interface AgentLine {
  id: string;
  state: "blocked" | "paused" | "waiting" | "working" | "idle";
  since: string;
  where: string;
  detail: string;
}
/**
 * With one of the question's options as `choice`, or in the person's own words.
 */
export interface Answered {
  question: number;
  choice?: string | null;
  text?: string;
}
export interface Settled {
  lease: number;
  revoke: boolean;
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
}
