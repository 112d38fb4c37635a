// Generated from Pydantic models. Change those, not this file.

export interface Api {
  "agents.list": {
    takes: ListAgents;
    gives: Agents;
  };
  "agents.pause": {
    takes: PauseAgents;
    gives: Paused;
  };
  "agents.resume": {
    takes: ResumeAgents;
    gives: Paused;
  };
  "agents.statuses": {
    takes: ListStatuses;
    gives: Statuses;
  };
  "attention.get": {
    takes: GetAttention;
    gives: Attention;
  };
  "bottlenecks.get": {
    takes: GetBottlenecks;
    gives: Bottlenecks;
  };
  "changes.list": {
    takes: ListChanges;
    gives: Changes;
  };
  "channels.list": {
    takes: ListChannels;
    gives: ChannelNames;
  };
  "conflicts.list": {
    takes: ListWorkConflicts;
    gives: WorkConflicts;
  };
  "inbox.ack": {
    takes: Ack;
    gives: Done;
  };
  "inbox.deliveries": {
    takes: ListDeliveries;
    gives: Deliveries;
  };
  "inbox.list": {
    takes: ListInbox;
    gives: Inbox;
  };
  "leases.get": {
    takes: GetLease;
    gives: Standing;
  };
  "leases.list": {
    takes: ListLeases;
    gives: Leases;
  };
  "leases.revoke": {
    takes: Revoke;
    gives: OneLease;
  };
  "leases.uphold": {
    takes: Uphold;
    gives: OneLease;
  };
  "messages.history": {
    takes: ReadHistory;
    gives: Messages;
  };
  "messages.post": {
    takes: Post;
    gives: Posted;
  };
  "messages.search": {
    takes: Search;
    gives: Messages;
  };
  "notes.list": {
    takes: ListNotes;
    gives: Notes;
  };
  "receipts.confirm": {
    takes: Confirm;
    gives: Done;
  };
  "summary.get": {
    takes: GetSummary;
    gives: Summary;
  };
  "tasks.create": {
    takes: CreateTask;
    gives: CreatedTask;
  };
  "tasks.finish": {
    takes: FinishTask;
    gives: OneTask;
  };
  "tasks.get": {
    takes: GetTask;
    gives: OneTask;
  };
  "tasks.list": {
    takes: ListTasks;
    gives: Tasks;
  };
  "timeline.get": {
    takes: GetTimeline;
    gives: Timeline;
  };
  Event: Event;
  OneToken: OneToken;
  Problem: Problem;
}
/**
 * List the agents that are present.
 */
export interface ListAgents {
  /**
   * Default: 100.
   */
  limit?: number;
  cursor?: string | null;
}
export interface Agents {
  next: string | null;
  seq: number;
  agents: Agent[];
}
/**
 * An agent, and what it is doing. `person` owns its token, and `wake` says whose requests wake it.
 */
export interface Agent {
  id: string;
  person: string;
  state: ("working" | "blocked" | "idle") | "offline";
  detail: string;
  since: string;
  heard_at: string;
  checkout: Checkout | null;
  role: string | null;
  channels: string[];
  answers: boolean;
  wake: "owner" | "anyone" | "off";
}
/**
 * One working copy of a repository.
 */
export interface Checkout {
  repo: string;
  root: string;
  branch: string | null;
}
/**
 * Deny the edits and shell commands of one `agent`, or of the caller's (or `everyone`'s) in a `repo` or in all.
 */
export interface PauseAgents {
  agent?: string | null;
  repo?: string | null;
  /**
   * Default: false.
   */
  everyone?: boolean;
  /**
   * Default: "".
   */
  reason?: string;
}
/**
 * `agents` are the present ones that it stops, or has let go on. `text` says what holds now.
 */
export interface Paused {
  agents: string[];
  text: string;
}
/**
 * Lift what `agents.pause` set with the same fields, and wake those that it stopped.
 */
export interface ResumeAgents {
  agent?: string | null;
  repo?: string | null;
  /**
   * Default: false.
   */
  everyone?: boolean;
}
/**
 * Say in words what each agent is doing and waits for, the stuck ones first.
 */
export interface ListStatuses {
  /**
   * Default: 100.
   */
  limit?: number;
}
/**
 * `counts` has the number of agents in each state, those beyond the `limit` included.
 */
export interface Statuses {
  statuses: AgentStatus[];
  counts: {
    [k: string]: number;
  };
  pauses: Pause[];
}
/**
 * An agent in the words that every window shows. It `is_on_you` if only the caller can get it going.
 *
 * Its `name` is short, and serves as an address.
 */
export interface AgentStatus {
  agent: Agent;
  name: string;
  state: "blocked" | "paused" | "waiting" | "working" | "idle";
  since: string;
  is_on_you: boolean;
  where: string;
  doing: string[];
  waits: Wait[];
  holds: string;
  mail: string;
}
/**
 * What an agent was told to wait for, and `on` whom.
 *
 * `id` is of the lease that denied it a `file`, its own queued `lease`, the request for an `answer`, the `task`, or
 * the `pause` that stopped it. There may be other kinds.
 */
export interface Wait {
  kind: string;
  id: number;
  since: string;
  on: string[];
  text: string;
}
/**
 * It stops one `agent`, or else those of a `person` in a `repo`, where null means any. `text` says so in words.
 */
export interface Pause {
  id: number;
  by: string;
  reason: string;
  at: string;
  agent: string | null;
  person: string | null;
  repo: string | null;
  exempt: string[];
  is_lifted: boolean;
  text: string;
}
/**
 * Get what is stuck until a person acts, the most pressing first.
 */
export interface GetAttention {}
/**
 * `more` counts the needs that are not listed, and `unread` the caller's mail that asks for nothing.
 */
export interface Attention {
  needs: Need[];
  more: number;
  unread: number;
}
/**
 * Something that waits for a person: a `question` (`message`), a `conflict` (`lease` and its `waiters`), an
 * `agent` that nothing else will get going, or a `task` that nobody will do. Its `key` stays the same while it lasts.
 *
 * `holds_up` names the agents that wait because of it. `is_yours` if it involves the caller or their agents.
 * A viewer is given everyone's needs, each with the people whom it `waits_for`.
 * Every window shows `title` and `detail`, and `next_step` where it has no button for that.
 */
export interface Need {
  kind: "question" | "conflict" | "agent" | "task";
  since: string;
  is_yours: boolean;
  key: string;
  title: string;
  detail: string;
  next_step: string;
  holds_up: string[];
  waits_for: string[];
  message: Message | null;
  lease: Lease | null;
  waiters: Lease[];
  agent: Agent | null;
  task: Task | null;
}
/**
 * `thread` is the id of the thread's first message. `to` holds everyone whom it addressed.
 *
 * `via` names the bridge that it came through. `revision` rises with each edit. One that is `deleted` has no text.
 * It is `in_person` if its sender is a person who wrote or confirmed that very text.
 */
export interface Message {
  id: number;
  at: string;
  sender: string;
  channel: string;
  thread: number;
  reply_to: number | null;
  to: string[];
  intent: "inform" | "request";
  text: string;
  options: string[];
  choice: string | null;
  via: string | null;
  external_id: string | null;
  revision: number;
  edited_at: string | null;
  deleted: boolean;
  in_person: boolean;
}
/**
 * A holder's right to some resources, or its place in the queue, until `expires_at`. `note` says how it ended.
 *
 * A grant from the queue passes on within a minute unless it is `taken_up`, by renewing or asking again.
 */
export interface Lease {
  id: number;
  kind: "explicit" | "edit" | "claim";
  status: "granted" | "queued" | "released" | "expired" | "revoked" | "dropped";
  holder: string;
  owner: string | null;
  resources: string[];
  mode: "exclusive" | "shared";
  reason: string;
  ttl: number;
  fence: number | null;
  requested_at: string;
  granted_at: string | null;
  expires_at: string;
  expires_in: number;
  note: string;
  priority: number;
  taken_up: boolean;
  previous: Previous | null;
  upheld_by: string | null;
}
/**
 * Who held a resource before a waiter got it, why, and their parting note or why it was taken from them.
 */
export interface Previous {
  holder: string;
  reason: string;
  note: string;
}
/**
 * A job for exactly one claimant. `waits_for` holds the ids and identities that it still waits for.
 *
 * Its `body` is given only with its creation, its claim and `tasks.get`. With `dispatch` the hub finds it a claimant,
 * and has for now `offered_to` that one. It is `in_person` as a message is.
 */
export interface Task {
  id: number;
  title: string;
  status: ("waiting" | "ready" | "claimed") | ("done" | "failed" | "cancelled");
  key: string | null;
  channel: string;
  creator: string;
  assignee: string | null;
  claimant: string | null;
  after: number[];
  after_idle: string[];
  waits_for: (number | string)[];
  result: string;
  created_at: string;
  finished_at: string | null;
  body: string;
  dispatch: boolean;
  offered_to: string | null;
  in_person: boolean;
}
/**
 * Rank resources by the time lost to them in the last `seconds`, and list who waits now.
 */
export interface GetBottlenecks {
  /**
   * Default: 3600.
   */
  seconds?: number;
}
/**
 * The worst 50 of each: resources by `waited`, and the others by age. `total` is over every resource.
 */
export interface Bottlenecks {
  resources: Contention[];
  total: Contention;
  blockages: Blockage[];
  unanswered: Item[];
}
/**
 * `waited` is the seconds that agents lost to one resource within the window, open waits included.
 *
 * The other numbers count leases. One is `preempted` when a person or the policy ends it.
 */
export interface Contention {
  resource: string;
  waited: number;
  waits: number;
  waiting: number;
  granted: number;
  denied: number;
  expired: number;
  preempted: number;
}
/**
 * A place in line, and the leases that are in its way.
 */
export interface Blockage {
  waiter: Lease;
  holders: Lease[];
}
/**
 * A delivery with its message.
 */
export interface Item {
  id: number;
  owner: string;
  message_id: number;
  status: "unread" | "shown" | "done";
  role: string | null;
  offer: boolean;
  routine: boolean;
  muted: boolean;
  message: Message;
}
/**
 * List the uncommitted files of all checkouts with their authors, the last changed first.
 */
export interface ListChanges {
  /**
   * Default: 100.
   */
  limit?: number;
}
/**
 * `total` counts those beyond the limit too.
 */
export interface Changes {
  changes: FileChange[];
  total: number;
}
/**
 * A file with uncommitted changes in one checkout, whose `place` is its host and root. `hash` is git's for it.
 */
export interface FileChange {
  place: string;
  resource: string;
  path: string;
  at: string;
  hash: string | null;
  authors: Authorship[];
}
/**
 * Whose some lines are: an `agent`'s, or nobody knows. Then they `may_be` those agents', or else a person's.
 *
 * `lines` are pairs of the first and the last. One who only removed lines has none.
 */
export interface Authorship {
  agent: string | null;
  may_be: string[];
  lines: number[][];
}
/**
 * Name the channels that have messages or members, up to 1,000.
 */
export interface ListChannels {}
export interface ChannelNames {
  channels: string[];
}
/**
 * List the open conflicts between checkouts, the oldest first.
 */
export interface ListWorkConflicts {
  /**
   * Default: 100.
   */
  limit?: number;
}
/**
 * `total` counts those beyond the limit too.
 */
export interface WorkConflicts {
  conflicts: Conflict[];
  total: number;
}
/**
 * Unless it `is_certain`, only line ranges from two machines were compared. `text` says it in words.
 */
export interface Conflict {
  id: string;
  kind: "merge" | "definition" | "migration";
  path: string;
  how: string;
  name: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  sides: [ConflictSide, ConflictSide];
  /**
   * @minItems 1
   * @maxItems 5
   */
  parts: [ConflictPart, ...ConflictPart[]];
  adapter: number;
  culprit: number;
  repo: string;
  since: string;
  is_certain: boolean;
  text: string;
}
/**
 * A checkout, whose `place` is its host and root, or else the default branch. `agents` made its change.
 */
export interface ConflictSide {
  place: string | null;
  branch: string | null;
  /**
   * @maxItems 8
   */
  agents: string[];
}
/**
 * One place of a conflict on each side. `base` are its lines in the version that both started from.
 */
export interface ConflictPart {
  /**
   * @minItems 2
   * @maxItems 2
   */
  spots: [ConflictSpot, ConflictSpot];
  /**
   * @maxItems 2
   */
  base: number[];
}
/**
 * `lines` are the first and the last, or none for the whole file.
 */
export interface ConflictSpot {
  path: string;
  /**
   * @maxItems 2
   */
  lines: number[];
}
/**
 * Close mail without replying, by the items' `ids` or by the ids of their `messages`.
 */
export interface Ack {
  /**
   * Default: [].
   *
   * @maxItems 1000
   */
  ids?: number[];
  /**
   * Default: [].
   *
   * @maxItems 1000
   */
  messages?: number[];
}
export interface Done {}
/**
 * List the inboxes in which these messages are still open, and say what has become of each message.
 */
export interface ListDeliveries {
  /**
   * @maxItems 100
   */
  messages: number[];
}
export interface Deliveries {
  deliveries: Delivery[];
  progress: Progress[];
}
/**
 * A message's place in one inbox.
 *
 * An `offer` is a request that any one agent may claim. `routine` and `muted` mail never holds or wakes.
 */
export interface Delivery {
  id: number;
  owner: string;
  message_id: number;
  status: "unread" | "shown" | "done";
  role: string | null;
  offer: boolean;
  routine: boolean;
  muted: boolean;
}
/**
 * `answer` is a request's first, which is the one that stands.
 */
export interface Progress {
  message_id: number;
  fates: Fate[];
  answer: Message | null;
}
/**
 * What a recipient has done with a message, in words: not seen, seen, left, dismissed, taken or answered.
 */
export interface Fate {
  recipient: string;
  text: string;
  is_open: boolean;
}
/**
 * List open mail, waiting up to `wait` for an item newer than `after`. `owner` looks at another's.
 */
export interface ListInbox {
  /**
   * Default: 100.
   */
  limit?: number;
  cursor?: string | null;
  /**
   * Default: 0.
   */
  after?: number;
  /**
   * Default: 0.
   */
  wait?: number;
  /**
   * Default: false.
   */
  unread?: boolean;
  owner?: string | null;
}
export interface Inbox {
  next: string | null;
  seq: number;
  items: Item[];
  receipt: string | null;
  minItems?: 0;
}
/**
 * Get one lease, open or ended, and those that wait for it.
 */
export interface GetLease {
  id: number;
}
export interface Standing {
  lease: Lease;
  text: string;
  waiters: Lease[];
}
/**
 * List open leases, or only those that overlap `resources` or belong to `holder`.
 */
export interface ListLeases {
  /**
   * Default: 100.
   */
  limit?: number;
  cursor?: string | null;
  resources?: [string, ...string[]] | null;
  holder?: string | null;
}
export interface Leases {
  next: string | null;
  seq: number;
  leases: Lease[];
}
/**
 * End someone else's lease. Given the `waiters` that were shown, it is refused if the lease would go to another.
 */
export interface Revoke {
  id: number;
  waiters?: number[] | null;
  /**
   * Default: "".
   */
  reason?: string;
}
/**
 * After a revoke or an uphold, `text` says who has it now, and who goes on waiting.
 */
export interface OneLease {
  lease: Lease;
  text: string;
}
/**
 * Decide that a lease stays with its holder, so that it no longer asks for anyone's attention.
 *
 * Given the `waiters` that were shown, it is refused if another has come.
 */
export interface Uphold {
  id: number;
  waiters?: number[] | null;
}
/**
 * Read the newest messages of a channel or a thread, or the one with `id`. `cursor` goes back in time.
 */
export interface ReadHistory {
  /**
   * Default: 100.
   */
  limit?: number;
  cursor?: string | null;
  channel?: string | null;
  thread?: number | null;
  id?: number | null;
}
export interface Messages {
  next: string | null;
  seq: number;
  messages: Message[];
  receipt: string | null;
}
/**
 * Write a message. An agent's reply is refused while its thread holds messages it has not been shown.
 *
 * An `interim` reply answers nothing: the request stays open. Posting an `external_id` again gives the first message.
 * With `everyone` it is mail to each present agent of the channel. A bridge sets `in_person` if it knows that the
 * account which wrote this is that person's.
 *
 * A decision gives the `revision` of the question that was shown, and is refused if that has changed or is answered.
 * A bridge gives the Unix time at which a reply was written, `as_of`, and it then answers nothing that came later.
 */
export interface Post {
  /**
   * Default: "".
   */
  text?: string;
  channel?: string | null;
  /**
   * Default: [].
   *
   * @maxItems 100
   */
  to?: string[];
  reply_to?: number | null;
  intent?: ("inform" | "request") | null;
  /**
   * Default: [].
   *
   * @maxItems 25
   */
  options?: string[];
  choice?: string | null;
  revision?: number | null;
  as_of?: number | null;
  /**
   * Default: false.
   */
  interim?: boolean;
  external_id?: string | null;
  /**
   * Default: false.
   */
  everyone?: boolean;
  /**
   * Default: false.
   */
  in_person?: boolean;
  receipt?: string | null;
}
/**
 * `warnings` says whom the message may not reach soon.
 */
export interface Posted {
  message: Message;
  warnings: string[];
}
/**
 * Find the messages that hold every word of `query`, newest first.
 */
export interface Search {
  /**
   * Default: 100.
   */
  limit?: number;
  cursor?: string | null;
  query: string;
  channel?: string | null;
}
/**
 * List the notes.
 */
export interface ListNotes {
  /**
   * Default: 100.
   */
  limit?: number;
  cursor?: string | null;
}
export interface Notes {
  next: string | null;
  seq: number;
  notes: Note[];
}
/**
 * A small shared fact. Its `value` is empty once it is cleared or has expired.
 */
export interface Note {
  key: string;
  value: string;
  author: string;
  at: string;
  expires_at: string | null;
}
/**
 * Say that the text which came with a receipt has been handed over.
 */
export interface Confirm {
  receipt: string;
}
/**
 * Say what was finished, what was decided and what failed in the last `seconds`, and what still waits.
 */
export interface GetSummary {
  /**
   * Default: 3600.
   */
  seconds?: number;
}
/**
 * Each list is oldest first. It `is_cut` if there was too much to read, and older happenings are missing.
 */
export interface Summary {
  finished: Happening[];
  decided: Happening[];
  failed: Happening[];
  open: Happening[];
  is_cut: boolean;
}
export interface Happening {
  at: string;
  text: string;
}
/**
 * Make a task. With the `key` of one that is open or was done within a day, get that one unless `again`.
 *
 * With `dispatch`, one idle agent at a time is woken for it, until one claims it.
 */
export interface CreateTask {
  title: string;
  /**
   * Default: "".
   */
  body?: string;
  /**
   * Default: false.
   */
  dispatch?: boolean;
  key?: string | null;
  /**
   * Default: false.
   */
  again?: boolean;
  /**
   * Default: [].
   *
   * @maxItems 100
   */
  after?: number[];
  /**
   * Default: [].
   *
   * @maxItems 100
   */
  after_idle?: string[];
  assignee?: string | null;
  channel?: string | null;
}
/**
 * Without `created`, it is an earlier task with the same key. `warnings` says why nobody may get it.
 */
export interface CreatedTask {
  task: Task;
  created: boolean;
  warnings: string[];
}
/**
 * End a task. Its claimant must have read its mail. Its creator, or a person, may also cancel it.
 */
export interface FinishTask {
  id: number;
  /**
   * Default: "done".
   */
  status?: "done" | "failed" | "cancelled";
  /**
   * Default: "".
   */
  result?: string;
  lease?: number | null;
  receipt?: string | null;
}
export interface OneTask {
  task: Task;
}
/**
 * Get one task, open or ended, with its body.
 */
export interface GetTask {
  id: number;
}
/**
 * List the tasks that are open or ended within a day, or those with one of these `statuses`.
 */
export interface ListTasks {
  /**
   * Default: 100.
   */
  limit?: number;
  cursor?: string | null;
  statuses?: (("waiting" | "ready" | "claimed") | ("done" | "failed" | "cancelled"))[] | null;
}
export interface Tasks {
  next: string | null;
  seq: number;
  tasks: Task[];
}
/**
 * Get a lane for each agent that was here in the last `seconds`.
 */
export interface GetTimeline {
  /**
   * Default: 50.
   */
  limit?: number;
  cursor?: string | null;
  /**
   * Default: 3600.
   */
  seconds?: number;
}
export interface Timeline {
  start: string;
  seconds: number;
  lanes: Lane[];
  next: string | null;
}
/**
 * An agent's states, and the leases that it held and waited for. It was offline wherever it has no state.
 */
export interface Lane {
  agent: string;
  states: Stretch[];
  holds: Stretch[];
  waits: Stretch[];
}
/**
 * From `start` to `end`, in seconds into the window. `label` is a state or a resource.
 *
 * Spans too brief to see are drawn together: `count` of them, under the label that took the most time.
 */
export interface Stretch {
  start: number;
  end: number;
  label: string;
  count: number;
}
/**
 * One change. `type` is `noun.verb`, and `data` is the whole new value of the record.
 */
export interface Event {
  seq: number;
  type: string;
  at: string;
  actor: string;
  data: {
    [k: string]: unknown;
  };
}
/**
 * The hub keeps no secret, so a replayed answer has none.
 */
export interface OneToken {
  token: Token;
  secret: string | null;
}
/**
 * A credential, without its secret. An `invite` or a `code` can only be redeemed. A sign-in has a `client`.
 *
 * One that is `only_for_webhooks` can do and read nothing else. Its `role` is `viewer`, which older clients can read.
 */
export interface Token {
  id: number;
  name: string;
  role: ("admin" | "person" | "agent" | "bridge" | "viewer") | ("invite" | "code");
  workspace: string;
  person: string;
  identity: string | null;
  client: string | null;
  created_at: string;
  expires_at: string | null;
  used_at: string | null;
  revoked: boolean;
  only_for_webhooks: boolean;
}
/**
 * Why a request was refused. The members after `next_step` come only with some codes.
 */
export interface Problem {
  title: string;
  status: number;
  code: string;
  detail: string;
  next_step: string;
  missed?: Message[];
  receipt?: string | null;
  responder?: string | null;
  candidates?: string[];
  cycle?: string[];
  [k: string]: unknown;
}
