// Generated from the hub's OpenAPI document by `npm run generate`. Change the hub, not this file.

export interface Records {
  Absent?: Absent;
  Ack?: Ack;
  Acquire?: Acquire;
  Acquired?: Acquired;
  Agent?: Agent;
  AgentStatus?: AgentStatus;
  Agents?: Agents;
  Alarm?: Alarm;
  Ask?: Ask;
  Asked?: Asked;
  Attention?: Attention;
  Authorship?: Authorship;
  AwaitWake?: AwaitWake;
  Blockage?: Blockage;
  Bottlenecks?: Bottlenecks;
  Briefing?: Briefing;
  ChangedFile?: ChangedFile;
  Changes?: Changes;
  Channel?: Channel;
  ChannelNames?: ChannelNames;
  Check?: Check;
  Checked?: Checked;
  CheckoutInput?: CheckoutInput;
  CheckoutOutput?: CheckoutOutput;
  ClaimMessage?: ClaimMessage;
  ClaimTask?: ClaimTask;
  Claimed?: Claimed;
  ClaimedTask?: ClaimedTask;
  Confirm?: Confirm;
  Conflict?: Conflict;
  ConflictFacts?: ConflictFacts;
  ConflictPartInput?: ConflictPartInput;
  ConflictPartOutput?: ConflictPartOutput;
  ConflictSideInput?: ConflictSideInput;
  ConflictSideOutput?: ConflictSideOutput;
  ConflictSpotInput?: ConflictSpotInput;
  ConflictSpotOutput?: ConflictSpotOutput;
  Conflicts?: Conflicts;
  Contention?: Contention;
  CountMail?: CountMail;
  CreateTask?: CreateTask;
  CreateToken?: CreateToken;
  CreatedTask?: CreatedTask;
  DeleteMessage?: DeleteMessage;
  Deliveries?: Deliveries;
  Delivery?: Delivery;
  Done?: Done;
  EditMessage?: EditMessage;
  Event?: Event;
  Explain?: Explain;
  Explained?: Explained;
  Fate?: Fate;
  FileChange?: FileChange;
  FinishTask?: FinishTask;
  Footprint?: Footprint;
  Gate?: Gate;
  GetAttention?: GetAttention;
  GetBottlenecks?: GetBottlenecks;
  GetBriefing?: GetBriefing;
  GetLease?: GetLease;
  GetSummary?: GetSummary;
  GetTask?: GetTask;
  GetTimeline?: GetTimeline;
  GivenAuthorship?: GivenAuthorship;
  Guidance?: Guidance;
  Happening?: Happening;
  Inbox?: Inbox;
  Invite?: Invite;
  Item?: Item;
  Join?: Join;
  Lane?: Lane;
  Lease?: Lease;
  Leases?: Leases;
  Leave?: Leave;
  ListAgents?: ListAgents;
  ListChanges?: ListChanges;
  ListChannels?: ListChannels;
  ListConflicts?: ListConflicts;
  ListDeliveries?: ListDeliveries;
  ListInbox?: ListInbox;
  ListLeases?: ListLeases;
  ListNotes?: ListNotes;
  ListStatuses?: ListStatuses;
  ListTasks?: ListTasks;
  ListTokens?: ListTokens;
  ListWorkConflicts?: ListWorkConflicts;
  LostWork?: LostWork;
  MailCount?: MailCount;
  MailCounts?: MailCounts;
  Message?: Message;
  Messages?: Messages;
  Need?: Need;
  Note?: Note;
  Notes?: Notes;
  OneAgent?: OneAgent;
  OneChannel?: OneChannel;
  OneLease?: OneLease;
  OneMessage?: OneMessage;
  OneNote?: OneNote;
  OneTask?: OneTask;
  OneToken?: OneToken;
  Pause?: Pause;
  PauseAgents?: PauseAgents;
  Paused?: Paused;
  Post?: Post;
  Posted?: Posted;
  Previous?: Previous;
  Problem?: Problem;
  Progress?: Progress;
  ReadHistory?: ReadHistory;
  Redeem?: Redeem;
  Redeemed?: Redeemed;
  Release?: Release;
  Renew?: Renew;
  Report?: Report;
  ReportChanges?: ReportChanges;
  ReportConflicts?: ReportConflicts;
  ResumeAgents?: ResumeAgents;
  Revoke?: Revoke;
  RevokeToken?: RevokeToken;
  Search?: Search;
  SetChannel?: SetChannel;
  SetNote?: SetNote;
  SetState?: SetState;
  Setting?: Setting;
  SignIn?: SignIn;
  Standing?: Standing;
  Statuses?: Statuses;
  Stretch?: Stretch;
  Summary?: Summary;
  Task?: Task;
  Tasks?: Tasks;
  Timeline?: Timeline;
  Token?: Token;
  Tokens?: Tokens;
  Uphold?: Uphold;
  Verdict?: Verdict;
  Wait?: Wait;
  WorkConflicts?: WorkConflicts;
}
export interface Absent {
  absent: string[];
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
/**
 * Lease all of `resources` or none. Asking again for the same set renews the lease.
 *
 * `queue` joins the queue if they are not free. `wait` does so too, and blocks for that long.
 * `within` makes it a step of those owners: it waits for none of them, and gets any lease of theirs that covers it.
 */
export interface Acquire {
  /**
   * @minItems 1
   * @maxItems 256
   */
  resources: string[];
  /**
   * Default: 600.
   */
  ttl?: number;
  /**
   * Default: "exclusive".
   */
  mode?: "exclusive" | "shared";
  /**
   * Default: "".
   */
  reason?: string;
  owner?: string | null;
  /**
   * Default: [].
   *
   * @maxItems 1000
   */
  within?: string[];
  /**
   * Default: false.
   */
  queue?: boolean;
  /**
   * Default: 0.
   */
  wait?: number;
}
/**
 * `conflicts` lists what is in the way, `obstacle` says so in words, and `text` adds what to do.
 */
export interface Acquired {
  status: "granted" | "queued" | "denied";
  lease: Lease | null;
  conflicts: Lease[];
  obstacle: string;
  text: string;
  already_held: boolean;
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
 * An agent, and what it is doing. `person` owns its token, and `wake` says whose requests wake it.
 */
export interface Agent {
  id: string;
  person: string;
  state: ("working" | "blocked" | "idle") | "offline";
  detail: string;
  since: string;
  heard_at: string;
  checkout: CheckoutOutput | null;
  role: string | null;
  channels: string[];
  answers: boolean;
  wake: "owner" | "anyone" | "off";
}
/**
 * One working copy of a repository.
 */
export interface CheckoutOutput {
  repo: string;
  root: string;
  branch: string | null;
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
export interface Agents {
  next: string | null;
  seq: number;
  agents: Agent[];
}
/**
 * Without `wake`, `retry_in` says when the answer may change with no further event.
 */
export interface Alarm {
  wake: boolean;
  present: boolean;
  retry_in: number | null;
}
/**
 * Put a question to people, by default this agent's own, and be `blocked` until one answers.
 *
 * It waits for up to `wait`. To go on waiting, call it again with only the question's `id`.
 */
export interface Ask {
  /**
   * Default: "".
   */
  text?: string;
  /**
   * Default: [].
   *
   * @maxItems 100
   */
  to?: string[];
  /**
   * Default: [].
   *
   * @maxItems 25
   */
  options?: string[];
  channel?: string | null;
  id?: number | null;
  /**
   * Default: 0.
   */
  wait?: number;
}
/**
 * It is `dismissed` if everyone who was asked has closed it without a reply.
 */
export interface Asked {
  status: "waiting" | "answered" | "dismissed";
  question: Message;
  answer: Message | null;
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
 * Wait until this agent should be given a turn, and count that wake-up. It never joins an absent agent.
 */
export interface AwaitWake {
  /**
   * Default: "owner".
   */
  by?: "owner" | "anyone" | "off";
  /**
   * Default: 12.
   */
  per_hour?: number;
  /**
   * Default: 0.
   */
  wait?: number;
}
/**
 * A place in line, and the leases that are in its way.
 */
export interface Blockage {
  waiter: Lease;
  holders: Lease[];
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
 * `text` is empty when nothing is new.
 */
export interface Briefing {
  text: string;
  receipt: string | null;
}
/**
 * With no `authors`, it has no uncommitted change any more.
 */
export interface ChangedFile {
  path: string;
  hash?: string | null;
  /**
   * Default: [].
   *
   * @maxItems 8
   */
  authors?: GivenAuthorship[];
}
export interface GivenAuthorship {
  agent?: string | null;
  /**
   * Default: [].
   *
   * @maxItems 8
   */
  may_be?: string[];
  /**
   * Default: [].
   *
   * @maxItems 10
   */
  lines?: number[][];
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
 * With `follow_ups`, a person's unaddressed reply is a request to the agent that spoke last.
 */
export interface Channel {
  name: string;
  follow_ups: boolean;
}
export interface ChannelNames {
  channels: string[];
}
/**
 * Ask whether the lease with this fence still covers a resource.
 */
export interface Check {
  resource: string;
  fence: number;
}
export interface Checked {
  valid: boolean;
}
/**
 * One working copy of a repository.
 */
export interface CheckoutInput {
  repo: string;
  root: string;
  branch?: string | null;
}
/**
 * Become the one agent that answers a request, until `ttl` runs out.
 */
export interface ClaimMessage {
  id: number;
  /**
   * Default: 600.
   */
  ttl?: number;
}
/**
 * Become a task's one claimant for `ttl`, renewed like any lease. Without `id`, take the next ready one.
 */
export interface ClaimTask {
  id?: number | null;
  /**
   * Default: 600.
   */
  ttl?: number;
  owner?: string | null;
}
export interface Claimed {
  message: Message;
  lease: Lease;
}
/**
 * Both are null when no task is ready.
 */
export interface ClaimedTask {
  task: Task | null;
  lease: Lease | null;
}
/**
 * Say that the text which came with a receipt has been handed over.
 */
export interface Confirm {
  receipt: string;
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
  sides: ConflictSideOutput[];
  /**
   * @minItems 1
   * @maxItems 5
   */
  parts: ConflictPartOutput[];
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
export interface ConflictSideOutput {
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
export interface ConflictPartOutput {
  /**
   * @minItems 2
   * @maxItems 2
   */
  spots: ConflictSpotOutput[];
  /**
   * @maxItems 2
   */
  base: number[];
}
/**
 * `lines` are the first and the last, or none for the whole file.
 */
export interface ConflictSpotOutput {
  path: string;
  /**
   * @maxItems 2
   */
  lines: number[];
}
/**
 * `how` says what happened to the `path`, or to the `name` in it. `adapter` is the side that should give way.
 *
 * Of a `definition`, `culprit` is the side that changed it. Sides are counted from 0.
 */
export interface ConflictFacts {
  id: string;
  kind: "merge" | "definition" | "migration";
  path: string;
  how: string;
  /**
   * Default: "".
   */
  name?: string;
  /**
   * @minItems 2
   * @maxItems 2
   */
  sides: ConflictSideInput[];
  /**
   * @minItems 1
   * @maxItems 5
   */
  parts: ConflictPartInput[];
  /**
   * Default: 0.
   */
  adapter?: number;
  /**
   * Default: 0.
   */
  culprit?: number;
}
/**
 * A checkout, whose `place` is its host and root, or else the default branch. `agents` made its change.
 */
export interface ConflictSideInput {
  place?: string | null;
  branch?: string | null;
  /**
   * Default: [].
   *
   * @maxItems 8
   */
  agents?: string[];
}
/**
 * One place of a conflict on each side. `base` are its lines in the version that both started from.
 */
export interface ConflictPartInput {
  /**
   * @minItems 2
   * @maxItems 2
   */
  spots: ConflictSpotInput[];
  /**
   * Default: [].
   *
   * @maxItems 2
   */
  base?: number[];
}
/**
 * `lines` are the first and the last, or none for the whole file.
 */
export interface ConflictSpotInput {
  path: string;
  /**
   * Default: [].
   *
   * @maxItems 2
   */
  lines?: number[];
}
/**
 * `commit_advice` is for whoever was about to commit those files.
 */
export interface Conflicts {
  conflicts: Lease[];
  text: string;
  commit_advice: string;
}
/**
 * Count the open and the unread items of each inbox that has any.
 */
export interface CountMail {}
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
 * Make a token. Its secret is given once. An agent's or a bridge's may act as what matches `identity`.
 */
export interface CreateToken {
  workspace?: string | null;
  name: string;
  role: "admin" | "person" | "agent" | "bridge" | "viewer" | "webhook";
  identity?: string | null;
  person?: string | null;
  ttl?: number | null;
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
 * Take a message out of history, events, inboxes and search.
 */
export interface DeleteMessage {
  id: number;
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
export interface Done {}
/**
 * Change a message's text. Agents that were shown the old one count as not having seen it.
 */
export interface EditMessage {
  id: number;
  text: string;
  /**
   * Default: false.
   */
  in_person?: boolean;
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
 * Show which rules of the policy apply to a member and a resource. `token` is a token's name.
 */
export interface Explain {
  agent: string;
  resource: string;
  token?: string | null;
}
/**
 * `problem` says why the file as it is now was refused, so that an older policy is in force.
 */
export interface Explained {
  token: string | null;
  resource: string;
  settings: {
    [k: string]: Setting;
  };
  rules: {
    [k: string]: {
      [k: string]: number | string;
    };
  };
  problem: string | null;
}
/**
 * `rule` counts the rules of the file from 1, and is null for a default.
 */
export interface Setting {
  value: number | string | null;
  rule: number | null;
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
/**
 * The `spans` of a file's version `base` that were changed, and the hash of the `result`. Null is no file.
 *
 * A span is the number of lines before it, the number up to its end, and a checksum of what stands there now.
 */
export interface Footprint {
  base?: string | null;
  result?: string | null;
  /**
   * Default: [].
   *
   * @maxItems 10
   */
  spans?: number[][];
}
/**
 * Ask to end the turn. Passing sets `idle` and releases edit leases.
 */
export interface Gate {
  /**
   * Default: 8000.
   */
  budget?: number;
  /**
   * Default: true.
   */
  tools?: boolean;
}
/**
 * Get what is stuck until a person acts, the most pressing first.
 */
export interface GetAttention {}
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
 * Get what this agent should know before it answers: everything at first, then only what is new.
 *
 * Without `tools`, the text is for a model that does not have the hub's.
 */
export interface GetBriefing {
  /**
   * Default: 8000.
   */
  budget?: number;
  /**
   * Default: false.
   */
  whole?: boolean;
  /**
   * Default: true.
   */
  tools?: boolean;
}
/**
 * Get one lease, open or ended, and those that wait for it.
 */
export interface GetLease {
  id: number;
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
 * Get one task, open or ended, with its body.
 */
export interface GetTask {
  id: number;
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
/**
 * Without `proceed`, the edit or the stop must not happen, and `text` says why.
 *
 * At a start, `name` is the agent's short one. At a stop it `is_waiting` if it has yet to get what it was denied.
 */
export interface Guidance {
  text: string;
  receipt: string | null;
  proceed: boolean;
  name: string;
  is_waiting: boolean;
}
export interface Happening {
  at: string;
  text: string;
}
export interface Inbox {
  next: string | null;
  seq: number;
  items: Item[];
  receipt: string | null;
}
/**
 * Make a code that a person can redeem once, within a day.
 */
export interface Invite {
  workspace?: string | null;
  name: string;
}
/**
 * Describe this agent. What is left out stays as it was; an empty `role` gives the role up.
 */
export interface Join {
  checkout?: CheckoutInput | null;
  role?: string | "" | null;
  channels?: string[] | null;
  answers?: boolean | null;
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
export interface Leases {
  next: string | null;
  seq: number;
  leases: Lease[];
}
/**
 * Go offline and end every lease. Mail is kept. With `leases`, it is refused if the agent has any but those.
 */
export interface Leave {
  leases?: number[] | null;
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
 * Name the channels that have messages or members, up to 1,000.
 */
export interface ListChannels {}
/**
 * List others' leases that would deny an edit of these files. It takes no lease and contests none.
 */
export interface ListConflicts {
  checkout: CheckoutInput;
  /**
   * @maxItems 256
   */
  paths: string[];
}
/**
 * List the inboxes in which these messages are still open, and say what has become of each message.
 */
export interface ListDeliveries {
  /**
   * @maxItems 100
   */
  messages: number[];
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
/**
 * List open leases, or only those that overlap `resources` or belong to `holder`.
 */
export interface ListLeases {
  /**
   * Default: 100.
   */
  limit?: number;
  cursor?: string | null;
  resources?: string[] | null;
  holder?: string | null;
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
/**
 * List the tokens that are in force.
 */
export interface ListTokens {
  /**
   * Default: 100.
   */
  limit?: number;
  cursor?: string | null;
  workspace?: string | null;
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
 * Lines that one of the `victims` had in those files went, by a command of one of the `doers`, or of none.
 *
 * A `mishap` is one that nobody asked for. Once it is `restored`, nobody need hear of it.
 */
export interface LostWork {
  id: string;
  /**
   * @maxItems 8
   */
  victims: string[];
  /**
   * Default: [].
   *
   * @maxItems 8
   */
  doers?: string[];
  /**
   * Default: [].
   *
   * @maxItems 64
   */
  paths?: string[];
  /**
   * Default: false.
   */
  mishap?: boolean;
  /**
   * Default: false.
   */
  restored?: boolean;
}
export interface MailCount {
  open: number;
  unread: number;
}
export interface MailCounts {
  counts: {
    [k: string]: MailCount;
  };
}
export interface Messages {
  next: string | null;
  seq: number;
  messages: Message[];
  receipt: string | null;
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
export interface Notes {
  next: string | null;
  seq: number;
  notes: Note[];
}
export interface OneAgent {
  agent: Agent;
}
export interface OneChannel {
  channel: Channel;
}
/**
 * After a revoke or an uphold, `text` says who has it now, and who goes on waiting.
 */
export interface OneLease {
  lease: Lease;
  text: string;
}
export interface OneMessage {
  message: Message;
}
export interface OneNote {
  note: Note;
}
export interface OneTask {
  task: Task;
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
/**
 * Trade an invitation, sent as the bearer token, for a person's token and one for their agents.
 */
export interface Redeem {
  host: string;
}
/**
 * `host` differs from the one asked for when another person's agents already use that.
 */
export interface Redeemed {
  person: string;
  workspace: string;
  host: string;
  token: string;
  agent_token: string;
}
/**
 * End a lease, leave the queue, or give up only some `resources`.
 */
export interface Release {
  id: number;
  /**
   * Default: "".
   */
  note?: string;
  resources?: string[] | null;
}
/**
 * Give a lease its TTL again, or a new one.
 */
export interface Renew {
  id: number;
  ttl?: number | null;
}
/**
 * Report a moment in a coding agent's turn, and learn whether to go on and what to tell the model.
 *
 * At `stop`, a run that cannot be woken may `wait` for what it was denied. Paths that git has `ignored` are nobody's
 * work, so an edit takes no lease on them.
 */
export interface Report {
  moment: "start" | "prompt" | "edit" | "git" | "tool" | "waiting" | "stop" | "abort" | "end";
  checkout?: CheckoutInput | null;
  /**
   * Default: [].
   *
   * @maxItems 256
   */
  paths?: string[];
  paths_in?: CheckoutInput | null;
  /**
   * Default: "".
   */
  detail?: string;
  /**
   * Default: false.
   */
  whole?: boolean;
  /**
   * Default: false.
   */
  mute?: boolean;
  /**
   * Default: false.
   */
  ignored?: boolean;
  action?: ("stash" | "reset" | "switch" | "restore" | "clean" | "add" | "commit_all" | "commit") | null;
  /**
   * Default: {}.
   */
  committed_ago?: {
    [k: string]: number;
  };
  succeeds?: string | null;
  /**
   * Default: 0.
   */
  wait?: number;
  /**
   * Default: 8000.
   */
  budget?: number;
}
/**
 * Say who has changed what in a checkout, and whose work was lost. Learn which of those `agents` have left.
 */
export interface ReportChanges {
  checkout: CheckoutInput;
  /**
   * Default: [].
   *
   * @maxItems 64
   */
  files?: ChangedFile[];
  /**
   * Default: [].
   *
   * @maxItems 8
   */
  losses?: LostWork[];
  /**
   * Default: [].
   *
   * @maxItems 1000
   */
  agents?: string[];
}
/**
 * Give all the `conflicts` between the two places that were `compared`, where null is the default branch.
 *
 * `work` is all that the `checkout` has beyond the default branch, by path, to be compared with other machines'.
 */
export interface ReportConflicts {
  checkout: CheckoutInput;
  compared?: (string | null)[] | null;
  /**
   * Default: [].
   *
   * @maxItems 100
   */
  conflicts?: ConflictFacts[];
  work?: {
    [k: string]: Footprint;
  } | null;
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
 * End a token at once, its open streams included.
 */
export interface RevokeToken {
  workspace?: string | null;
  id: number;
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
 * Change how a channel treats people's unaddressed replies.
 */
export interface SetChannel {
  channel: string;
  follow_ups: boolean;
}
/**
 * Set a note, or clear it with an empty `value`.
 */
export interface SetNote {
  key: string;
  value: string;
  ttl?: number | null;
}
/**
 * Say what this agent is doing. Repeating it makes no event.
 */
export interface SetState {
  state: "working" | "blocked" | "idle";
  /**
   * Default: "".
   */
  detail?: string;
}
/**
 * Make a short code with which the caller can sign in once, within ten minutes, in a browser.
 */
export interface SignIn {}
export interface Standing {
  lease: Lease;
  text: string;
  waiters: Lease[];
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
 * Each list is oldest first. It `is_cut` if there was too much to read, and older happenings are missing.
 */
export interface Summary {
  finished: Happening[];
  decided: Happening[];
  failed: Happening[];
  open: Happening[];
  is_cut: boolean;
}
export interface Tasks {
  next: string | null;
  seq: number;
  tasks: Task[];
}
export interface Timeline {
  start: string;
  seconds: number;
  lanes: Lane[];
  next: string | null;
}
export interface Tokens {
  next: string | null;
  seq: number;
  tokens: Token[];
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
 * With `hold`, the agent must go on and deal with `text`.
 */
export interface Verdict {
  text: string;
  receipt: string | null;
  hold: boolean;
}
/**
 * `total` counts those beyond the limit too.
 */
export interface WorkConflicts {
  conflicts: Conflict[];
  total: number;
}
