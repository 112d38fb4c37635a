// Generated from the hub's OpenAPI document by `npm run generate`. Change the hub, not this file.

import type { CallOptions, Link } from "../link.js";
import type * as records from "./records.js";

export class Operations {
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
  }

  readonly agents = {
    /** Describe this agent. What is left out stays as it was; an empty `role` gives the role up. */
    join: (fields: records.Join = {}, options?: CallOptions): Promise<records.OneAgent> =>
      this.#link.write("agents.join", fields, options),
    /** Say what this agent is doing. Repeating it makes no event. */
    setState: (fields: records.SetState, options?: CallOptions): Promise<records.OneAgent> =>
      this.#link.write("agents.set_state", fields, options),
    /** Go offline and end every lease. Mail is kept. With `leases`, it is refused if the agent has any but those. */
    leave: (fields: records.Leave = {}, options?: CallOptions): Promise<records.Done> =>
      this.#link.write("agents.leave", fields, options),
    /** Wait until this agent should be given a turn, and count that wake-up. It never joins an absent agent. */
    awaitWake: (fields: records.AwaitWake = {}, options?: CallOptions): Promise<records.Alarm> =>
      this.#link.write("agents.await_wake", fields, options),
    /** List the agents that are present. */
    list: (fields: records.ListAgents = {}, options?: CallOptions): Promise<records.Agents> =>
      this.#link.read("agents.list", fields, options),
    /** Say in words what each agent is doing and waits for, the stuck ones first. */
    statuses: (fields: records.ListStatuses = {}, options?: CallOptions): Promise<records.Statuses> =>
      this.#link.read("agents.statuses", fields, options),
    /** Deny the edits and shell commands of one `agent`, or of the caller's (or `everyone`'s) in a `repo` or in all. */
    pause: (fields: records.PauseAgents = {}, options?: CallOptions): Promise<records.Paused> =>
      this.#link.write("agents.pause", fields, options),
    /** Lift what `agents.pause` set with the same fields, and wake those that it stopped. */
    resume: (fields: records.ResumeAgents = {}, options?: CallOptions): Promise<records.Paused> =>
      this.#link.write("agents.resume", fields, options),
  };

  readonly messages = {
    /** Write a message. An agent's reply is refused while its thread holds messages it has not been shown. An `interim` reply answers nothing: the request stays open. Posting an `external_id` again gives the first message. With `everyone` it is mail to each present agent of the channel. A bridge sets `in_person` if it knows that the account which wrote this is that person's. A decision gives the `revision` of the question that was shown, and is refused if that has changed or is answered. A bridge gives the Unix time at which a reply was written, `as_of`, and it then answers nothing that came later. */
    post: (fields: records.Post = {}, options?: CallOptions): Promise<records.Posted> =>
      this.#link.write("messages.post", fields, options),
    /** Change a message's text. Agents that were shown the old one count as not having seen it. */
    edit: (fields: records.EditMessage, options?: CallOptions): Promise<records.OneMessage> =>
      this.#link.write("messages.edit", fields, options),
    /** Take a message out of history, events, inboxes and search. */
    delete: (fields: records.DeleteMessage, options?: CallOptions): Promise<records.OneMessage> =>
      this.#link.write("messages.delete", fields, options),
    /** Put a question to people, by default this agent's own, and be `blocked` until one answers. It waits for up to `wait`. To go on waiting, call it again with only the question's `id`. */
    ask: (fields: records.Ask = {}, options?: CallOptions): Promise<records.Asked> =>
      this.#link.write("messages.ask", fields, options),
    /** Become the one agent that answers a request, until `ttl` runs out. */
    claim: (fields: records.ClaimMessage, options?: CallOptions): Promise<records.Claimed> =>
      this.#link.write("messages.claim", fields, options),
    /** Read the newest messages of a channel or a thread, or the one with `id`. `cursor` goes back in time. */
    history: (fields: records.ReadHistory = {}, options?: CallOptions): Promise<records.Messages> =>
      this.#link.read("messages.history", fields, options),
    /** Find the messages that hold every word of `query`, newest first. */
    search: (fields: records.Search, options?: CallOptions): Promise<records.Messages> =>
      this.#link.read("messages.search", fields, options),
  };

  readonly channels = {
    /** Name the channels that have messages or members, up to 1,000. */
    list: (fields: records.ListChannels = {}, options?: CallOptions): Promise<records.ChannelNames> =>
      this.#link.read("channels.list", fields, options),
    /** Change how a channel treats people's unaddressed replies. */
    set: (fields: records.SetChannel, options?: CallOptions): Promise<records.OneChannel> =>
      this.#link.write("channels.set", fields, options),
  };

  readonly briefing = {
    /** Get what this agent should know before it answers: everything at first, then only what is new. Without `tools`, the text is for a model that does not have the hub's. */
    get: (fields: records.GetBriefing = {}, options?: CallOptions): Promise<records.Briefing> =>
      this.#link.read("briefing.get", fields, options),
  };

  readonly receipts = {
    /** Say that the text which came with a receipt has been handed over. */
    confirm: (fields: records.Confirm, options?: CallOptions): Promise<records.Done> =>
      this.#link.write("receipts.confirm", fields, options),
  };

  readonly inbox = {
    /** List open mail, waiting up to `wait` for an item newer than `after`. `owner` looks at another's. */
    list: (fields: records.ListInbox = {}, options?: CallOptions): Promise<records.Inbox> =>
      this.#link.read("inbox.list", fields, options),
    /** Close mail without replying, by the items' `ids` or by the ids of their `messages`. */
    ack: (fields: records.Ack = {}, options?: CallOptions): Promise<records.Done> =>
      this.#link.write("inbox.ack", fields, options),
    /** List the inboxes in which these messages are still open, and say what has become of each message. */
    deliveries: (fields: records.ListDeliveries, options?: CallOptions): Promise<records.Deliveries> =>
      this.#link.read("inbox.deliveries", fields, options),
    /** Ask to end the turn. Passing sets `idle` and releases edit leases. */
    gate: (fields: records.Gate = {}, options?: CallOptions): Promise<records.Verdict> =>
      this.#link.write("inbox.gate", fields, options),
    /** Count the open and the unread items of each inbox that has any. */
    counts: (fields: records.CountMail = {}, options?: CallOptions): Promise<records.MailCounts> =>
      this.#link.read("inbox.counts", fields, options),
  };

  readonly timeline = {
    /** Get a lane for each agent that was here in the last `seconds`. */
    get: (fields: records.GetTimeline = {}, options?: CallOptions): Promise<records.Timeline> =>
      this.#link.read("timeline.get", fields, options),
  };

  readonly bottlenecks = {
    /** Rank resources by the time lost to them in the last `seconds`, and list who waits now. */
    get: (fields: records.GetBottlenecks = {}, options?: CallOptions): Promise<records.Bottlenecks> =>
      this.#link.read("bottlenecks.get", fields, options),
  };

  readonly attention = {
    /** Get what is stuck until a person acts, the most pressing first. */
    get: (fields: records.GetAttention = {}, options?: CallOptions): Promise<records.Attention> =>
      this.#link.read("attention.get", fields, options),
  };

  readonly summary = {
    /** Say what was finished, what was decided and what failed in the last `seconds`, and what still waits. */
    get: (fields: records.GetSummary = {}, options?: CallOptions): Promise<records.Summary> =>
      this.#link.read("summary.get", fields, options),
  };

  readonly hooks = {
    /** Report a moment in a coding agent's turn, and learn whether to go on and what to tell the model. At `stop`, a run that cannot be woken may `wait` for what it was denied. Paths that git has `ignored` are nobody's work, so an edit takes no lease on them. */
    report: (fields: records.Report, options?: CallOptions): Promise<records.Guidance> =>
      this.#link.write("hooks.report", fields, options),
  };

  readonly changes = {
    /** Say who has changed what in a checkout, and whose work was lost. Learn which of those `agents` have left. */
    report: (fields: records.ReportChanges, options?: CallOptions): Promise<records.Absent> =>
      this.#link.write("changes.report", fields, options),
    /** List the uncommitted files of all checkouts with their authors, the last changed first. */
    list: (fields: records.ListChanges = {}, options?: CallOptions): Promise<records.Changes> =>
      this.#link.read("changes.list", fields, options),
  };

  readonly conflicts = {
    /** Give all the `conflicts` between the two places that were `compared`, where null is the default branch. `work` is all that the `checkout` has beyond the default branch, by path, to be compared with other machines'. */
    report: (fields: records.ReportConflicts, options?: CallOptions): Promise<records.Done> =>
      this.#link.write("conflicts.report", fields, options),
    /** List the open conflicts between checkouts, the oldest first. */
    list: (fields: records.ListWorkConflicts = {}, options?: CallOptions): Promise<records.WorkConflicts> =>
      this.#link.read("conflicts.list", fields, options),
  };

  readonly leases = {
    /** Lease all of `resources` or none. Asking again for the same set renews the lease. `queue` joins the queue if they are not free. `wait` does so too, and blocks for that long. `within` makes it a step of those owners: it waits for none of them, and gets any lease of theirs that covers it. */
    acquire: (fields: records.Acquire, options?: CallOptions): Promise<records.Acquired> =>
      this.#link.write("leases.acquire", fields, options),
    /** Give a lease its TTL again, or a new one. */
    renew: (fields: records.Renew, options?: CallOptions): Promise<records.OneLease> =>
      this.#link.write("leases.renew", fields, options),
    /** End a lease, leave the queue, or give up only some `resources`. */
    release: (fields: records.Release, options?: CallOptions): Promise<records.OneLease> =>
      this.#link.write("leases.release", fields, options),
    /** Ask whether the lease with this fence still covers a resource. */
    check: (fields: records.Check, options?: CallOptions): Promise<records.Checked> =>
      this.#link.read("leases.check", fields, options),
    /** End someone else's lease. Given the `waiters` that were shown, it is refused if the lease would go to another. */
    revoke: (fields: records.Revoke, options?: CallOptions): Promise<records.OneLease> =>
      this.#link.write("leases.revoke", fields, options),
    /** Decide that a lease stays with its holder, so that it no longer asks for anyone's attention. Given the `waiters` that were shown, it is refused if another has come. */
    uphold: (fields: records.Uphold, options?: CallOptions): Promise<records.OneLease> =>
      this.#link.write("leases.uphold", fields, options),
    /** Get one lease, open or ended, and those that wait for it. */
    get: (fields: records.GetLease, options?: CallOptions): Promise<records.Standing> =>
      this.#link.read("leases.get", fields, options),
    /** List open leases, or only those that overlap `resources` or belong to `holder`. */
    list: (fields: records.ListLeases = {}, options?: CallOptions): Promise<records.Leases> =>
      this.#link.read("leases.list", fields, options),
    /** List others' leases that would deny an edit of these files. It takes no lease and contests none. */
    conflicts: (fields: records.ListConflicts, options?: CallOptions): Promise<records.Conflicts> =>
      this.#link.read("leases.conflicts", fields, options),
  };

  readonly policy = {
    /** Show which rules of the policy apply to a member and a resource. `token` is a token's name. */
    explain: (fields: records.Explain, options?: CallOptions): Promise<records.Explained> =>
      this.#link.read("policy.explain", fields, options),
  };

  readonly tasks = {
    /** Make a task. With the `key` of one that is open or was done within a day, get that one unless `again`. With `dispatch`, one idle agent at a time is woken for it, until one claims it. */
    create: (fields: records.CreateTask, options?: CallOptions): Promise<records.CreatedTask> =>
      this.#link.write("tasks.create", fields, options),
    /** Become a task's one claimant for `ttl`, renewed like any lease. Without `id`, take the next ready one. */
    claim: (fields: records.ClaimTask = {}, options?: CallOptions): Promise<records.ClaimedTask> =>
      this.#link.write("tasks.claim", fields, options),
    /** End a task. Its claimant must have read its mail. Its creator, or a person, may also cancel it. */
    finish: (fields: records.FinishTask, options?: CallOptions): Promise<records.OneTask> =>
      this.#link.write("tasks.finish", fields, options),
    /** Get one task, open or ended, with its body. */
    get: (fields: records.GetTask, options?: CallOptions): Promise<records.OneTask> =>
      this.#link.read("tasks.get", fields, options),
    /** List the tasks that are open or ended within a day, or those with one of these `statuses`. */
    list: (fields: records.ListTasks = {}, options?: CallOptions): Promise<records.Tasks> =>
      this.#link.read("tasks.list", fields, options),
  };

  readonly notes = {
    /** Set a note, or clear it with an empty `value`. */
    set: (fields: records.SetNote, options?: CallOptions): Promise<records.OneNote> =>
      this.#link.write("notes.set", fields, options),
    /** List the notes. */
    list: (fields: records.ListNotes = {}, options?: CallOptions): Promise<records.Notes> =>
      this.#link.read("notes.list", fields, options),
  };

  readonly tokens = {
    /** Make a token. Its secret is given once. An agent's or a bridge's may act as what matches `identity`. */
    create: (fields: records.CreateToken, options?: CallOptions): Promise<records.OneToken> =>
      this.#link.write("tokens.create", fields, options),
    /** List the tokens that are in force. */
    list: (fields: records.ListTokens = {}, options?: CallOptions): Promise<records.Tokens> =>
      this.#link.read("tokens.list", fields, options),
    /** End a token at once, its open streams included. */
    revoke: (fields: records.RevokeToken, options?: CallOptions): Promise<records.OneToken> =>
      this.#link.write("tokens.revoke", fields, options),
    /** Make a code that a person can redeem once, within a day. */
    invite: (fields: records.Invite, options?: CallOptions): Promise<records.OneToken> =>
      this.#link.write("tokens.invite", fields, options),
    /** Make a short code with which the caller can sign in once, within ten minutes, in a browser. */
    signIn: (fields: records.SignIn = {}, options?: CallOptions): Promise<records.OneToken> =>
      this.#link.write("tokens.sign_in", fields, options),
    /** Trade an invitation, sent as the bearer token, for a person's token and one for their agents. */
    redeem: (fields: records.Redeem, options?: CallOptions): Promise<records.Redeemed> =>
      this.#link.write("tokens.redeem", fields, options),
  };
}
