"""What a caller can ask. A command's docstring is its operation's description in the OpenAPI document."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from iacp.protocol import limits
from iacp.protocol.conflicts import ConflictFacts, Pair
from iacp.protocol.fields import Budget, Channel, Id, Line, Name, Path, Phrase, Resources, Result, Text, Ttl, Wait
from iacp.protocol.records import Activity, Checkout, Intent, Mode, NewTokenRole, Outcome, Record, TaskStatus, Wake

Moment = Literal["start", "prompt", "edit", "git", "tool", "waiting", "stop", "abort", "end"]
GitAction = Literal["stash", "reset", "switch", "restore", "clean", "add", "commit_all", "commit"]
Agents = Annotated[list[Line], Field(max_length=limits.AUTHORS)]
LineRange = Annotated[list[Id], Field(min_length=2, max_length=2)]
Span = Annotated[list[Id], Field(min_length=3, max_length=3)]
Hash = Annotated[str, Field(pattern="^[0-9a-f]{40,64}$")]
ShownWaiters = Annotated[list[Id], Field(max_length=limits.DEFAULT_PAGE)] | None
OuterOwner = Annotated[str, Field(max_length=limits.OUTER_OWNER_LENGTH)]


class Command(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, extra="forbid", strict=True, allow_inf_nan=False)


class Listing(Command):
    limit: Annotated[int, Field(ge=1, le=limits.LONGEST_PAGE)] = limits.DEFAULT_PAGE
    cursor: Line | None = None


def _no_unknown_fields(record: type[Record]) -> BeforeValidator:
    """A record ignores what it does not know. As input it must not."""
    return BeforeValidator(
        lambda value: record.model_validate(value, extra="forbid") if isinstance(value, dict) else value
    )


GivenCheckout = Annotated[Checkout, _no_unknown_fields(Checkout)]
GivenConflict = Annotated[ConflictFacts, _no_unknown_fields(ConflictFacts)]


class Join(Command):
    """Describe this agent. What is left out stays as it was; an empty `role` gives the role up."""

    checkout: GivenCheckout | None = None
    role: Name | Literal[""] | None = None
    channels: Annotated[list[Channel], Field(max_length=limits.CHANNELS)] | None = None
    answers: bool | None = None


class SetState(Command):
    """Say what this agent is doing. Repeating it makes no event."""

    state: Activity
    detail: Line = ""


class Leave(Command):
    """Go offline and end every lease. Mail is kept. With `leases`, it is refused if the agent has any but those."""

    leases: Annotated[list[Id], Field(max_length=limits.LONGEST_PAGE)] | None = None


class AwaitWake(Command):
    """Wait until this agent should be given a turn, and count that wake-up. It never joins an absent agent."""

    by: Wake = "owner"
    per_hour: Annotated[int, Field(ge=1, le=600)] = 12
    wait: Wait = 0


class ListAgents(Listing):
    """List the agents that are present."""


class ListStatuses(Command):
    """Say in words what each agent is doing and waits for, the stuck ones first."""

    limit: Annotated[int, Field(ge=1, le=limits.LONGEST_PAGE)] = limits.DEFAULT_PAGE


class Scope(Command):
    """One `agent`, or else the caller's agents in a `repo` or in all. Only an admin may ask for `everyone`'s."""

    agent: Phrase | None = None
    repo: Channel | None = None
    everyone: bool = False


class PauseAgents(Scope):
    """Deny the edits and shell commands of one `agent`, or of the caller's (or `everyone`'s) in a `repo` or in all."""

    reason: Line = ""


class ResumeAgents(Scope):
    """Lift what `agents.pause` set with the same fields, and wake those that it stopped."""


class GetSummary(Command):
    """Say what was finished, what was decided and what failed in the last `seconds`, and what still waits."""

    seconds: Annotated[float, Field(ge=1, le=limits.LONGEST_WINDOW)] = 3600


class Post(Command):
    """Write a message. An agent's reply is refused while its thread holds messages it has not been shown.

    An `interim` reply answers nothing: the request stays open. Posting an `external_id` again gives the first message.
    With `everyone` it is mail to each present agent of the channel. A bridge sets `in_person` if it knows that the
    account which wrote this is that person's.

    A decision gives the `revision` of the question that was shown, and is refused if that has changed or is answered.
    A bridge gives the Unix time at which a reply was written, `as_of`, and it then answers nothing that came later.
    """

    text: Text = ""
    channel: Channel | None = None
    to: Annotated[list[Line], Field(max_length=limits.RECIPIENTS)] = []
    reply_to: Id | None = None
    intent: Intent | None = None
    options: Annotated[list[Phrase], Field(max_length=limits.OPTIONS)] = []
    choice: Phrase | None = None
    revision: Id | None = None
    as_of: Annotated[float, Field(ge=0)] | None = None
    interim: bool = False
    external_id: Phrase | None = None
    everyone: bool = False
    in_person: bool = False
    receipt: Text | None = None


class EditMessage(Command):
    """Change a message's text. Agents that were shown the old one count as not having seen it."""

    id: Id
    text: Text
    in_person: bool = False


class DeleteMessage(Command):
    """Take a message out of history, events, inboxes and search."""

    id: Id


class Ask(Command):
    """Put a question to people, by default this agent's own, and be `blocked` until one answers.

    It waits for up to `wait`. To go on waiting, call it again with only the question's `id`.
    """

    text: Text = ""
    to: Annotated[list[Line], Field(max_length=limits.RECIPIENTS)] = []
    options: Annotated[list[Phrase], Field(max_length=limits.OPTIONS)] = []
    channel: Channel | None = None
    id: Id | None = None
    wait: Wait = 0


class ClaimMessage(Command):
    """Become the one agent that answers a request, until `ttl` runs out."""

    id: Id
    ttl: Ttl = limits.DEFAULT_TTL


class ReadHistory(Listing):
    """Read the newest messages of a channel or a thread, or the one with `id`. `cursor` goes back in time."""

    channel: Channel | None = None
    thread: Id | None = None
    id: Id | None = None


class Search(Listing):
    """Find the messages that hold every word of `query`, newest first."""

    query: Phrase
    channel: Channel | None = None


class ListChannels(Command):
    """Name the channels that have messages or members, up to 1,000."""


class SetChannel(Command):
    """Change how a channel treats people's unaddressed replies."""

    channel: Channel
    follow_ups: bool


class GetBriefing(Command):
    """Get what this agent should know before it answers: everything at first, then only what is new.

    Without `tools`, the text is for a model that does not have the hub's.
    """

    budget: Budget = limits.DEFAULT_BUDGET
    whole: bool = False
    tools: bool = True


class Confirm(Command):
    """Say that the text which came with a receipt has been handed over."""

    receipt: Text


class ListInbox(Listing):
    """List open mail, waiting up to `wait` for an item newer than `after`. `owner` looks at another's."""

    after: Id = 0
    wait: Wait = 0
    unread: bool = False
    owner: Line | None = None


class Ack(Command):
    """Close mail without replying, by the items' `ids` or by the ids of their `messages`."""

    ids: Annotated[list[Id], Field(max_length=limits.LONGEST_PAGE)] = []
    messages: Annotated[list[Id], Field(max_length=limits.LONGEST_PAGE)] = []


class ListDeliveries(Command):
    """List the inboxes in which these messages are still open, and say what has become of each message."""

    messages: Annotated[list[Id], Field(max_length=limits.DEFAULT_PAGE)]


class CountMail(Command):
    """Count the open and the unread items of each inbox that has any."""


class GetBottlenecks(Command):
    """Rank resources by the time lost to them in the last `seconds`, and list who waits now."""

    seconds: Annotated[float, Field(ge=1, le=limits.LONGEST_WINDOW)] = 3600


class GetTimeline(Listing):
    """Get a lane for each agent that was here in the last `seconds`."""

    seconds: Annotated[float, Field(ge=1, le=limits.LONGEST_WINDOW)] = 3600
    limit: Annotated[int, Field(ge=1, le=100)] = 50


class GetAttention(Command):
    """Get what is stuck until a person acts, the most pressing first."""


class Gate(Command):
    """Ask to end the turn. Passing sets `idle` and releases edit leases."""

    budget: Budget = limits.DEFAULT_BUDGET
    tools: bool = True


class Report(Command):
    """Report a moment in a coding agent's turn, and learn whether to go on and what to tell the model.

    At `stop`, a run that cannot be woken may `wait` for what it was denied. Paths that git has `ignored` are nobody's
    work, so an edit takes no lease on them.
    """

    moment: Moment
    checkout: GivenCheckout | None = None
    paths: Annotated[list[Path], Field(max_length=limits.RESOURCES)] = []
    paths_in: GivenCheckout | None = None
    detail: Line = ""
    whole: bool = False
    mute: bool = False
    ignored: bool = False
    action: GitAction | None = None
    committed_ago: Annotated[dict[Path, Annotated[float, Field(ge=0)]], Field(max_length=limits.RESOURCES)] = {}
    succeeds: Line | None = None
    wait: Wait = 0
    budget: Budget = limits.DEFAULT_BUDGET


class GivenAuthorship(Command):
    agent: Line | None = None
    may_be: Agents = []
    lines: Annotated[list[LineRange], Field(max_length=limits.LINE_RANGES)] = []


class ChangedFile(Command):
    """With no `authors`, it has no uncommitted change any more."""

    path: Path
    hash: Hash | None = None
    authors: Annotated[list[GivenAuthorship], Field(max_length=limits.AUTHORS)] = []


class LostWork(Command):
    """Lines that one of the `victims` had in those files went, by a command of one of the `doers`, or of none.

    A `mishap` is one that nobody asked for. Once it is `restored`, nobody need hear of it.
    """

    id: Annotated[str, Field(pattern="^[0-9a-f]{6}$")]
    victims: Agents
    doers: Agents = []
    paths: Annotated[list[Path], Field(max_length=limits.CHANGED_FILES)] = []
    mishap: bool = False
    restored: bool = False


class ReportChanges(Command):
    """Say who has changed what in a checkout, and whose work was lost. Learn which of those `agents` have left."""

    checkout: GivenCheckout
    files: Annotated[list[ChangedFile], Field(max_length=limits.CHANGED_FILES)] = []
    losses: Annotated[list[LostWork], Field(max_length=limits.LOSSES)] = []
    agents: Annotated[list[Line], Field(max_length=limits.LONGEST_PAGE)] = []


class ListChanges(Command):
    """List the uncommitted files of all checkouts with their authors, the last changed first."""

    limit: Annotated[int, Field(ge=1, le=limits.LONGEST_PAGE)] = limits.DEFAULT_PAGE


class Footprint(Command):
    """The `spans` of a file's version `base` that were changed, and the hash of the `result`. Null is no file.

    A span is the number of lines before it, the number up to its end, and a checksum of what stands there now.
    """

    base: Hash | None = None
    result: Hash | None = None
    spans: Annotated[list[Span], Field(max_length=limits.FOOTPRINT_SPANS)] = []


class ReportConflicts(Command):
    """Give all the `conflicts` between the two places that were `compared`, where null is the default branch.

    `work` is all that the `checkout` has beyond the default branch, by path, to be compared with other machines'.
    """

    checkout: GivenCheckout
    compared: Pair[Path | None] | None = None
    conflicts: Annotated[list[GivenConflict], Field(max_length=limits.CONFLICTS)] = []
    work: Annotated[dict[Path, Footprint], Field(max_length=limits.FOOTPRINTS)] | None = None


class ListWorkConflicts(Command):
    """List the open conflicts between checkouts, the oldest first."""

    limit: Annotated[int, Field(ge=1, le=limits.LONGEST_PAGE)] = limits.DEFAULT_PAGE


class Acquire(Command):
    """Lease all of `resources` or none. Asking again for the same set renews the lease.

    `queue` joins the queue if they are not free. `wait` does so too, and blocks for that long.
    `within` makes it a step of those owners: it waits for none of them, and gets any lease of theirs that covers it.
    """

    resources: Resources
    ttl: Ttl = limits.DEFAULT_TTL
    mode: Mode = "exclusive"
    reason: Line = ""
    owner: Phrase | None = None
    within: Annotated[list[OuterOwner], Field(max_length=limits.OPEN_LEASES)] = []
    queue: bool = False
    wait: Wait = 0


class Renew(Command):
    """Give a lease its TTL again, or a new one."""

    id: Id
    ttl: Ttl | None = None


class Release(Command):
    """End a lease, leave the queue, or give up only some `resources`."""

    id: Id
    note: Line = ""
    resources: Resources | None = None


class Check(Command):
    """Ask whether the lease with this fence still covers a resource."""

    resource: str
    fence: Id


class Revoke(Command):
    """End someone else's lease. Given the `waiters` that were shown, it is refused if the lease would go to another."""

    id: Id
    waiters: ShownWaiters = None
    reason: Line = ""


class GetLease(Command):
    """Get one lease, open or ended, and those that wait for it."""

    id: Id


class Uphold(Command):
    """Decide that a lease stays with its holder, so that it no longer asks for anyone's attention.

    Given the `waiters` that were shown, it is refused if another has come.
    """

    id: Id
    waiters: ShownWaiters = None


class ListLeases(Listing):
    """List open leases, or only those that overlap `resources` or belong to `holder`."""

    resources: Resources | None = None
    holder: Line | None = None


class ListConflicts(Command):
    """List others' leases that would deny an edit of these files. It takes no lease and contests none."""

    checkout: GivenCheckout
    paths: Annotated[list[Path], Field(max_length=limits.RESOURCES)]


class Explain(Command):
    """Show which rules of the policy apply to a member and a resource. `token` is a token's name."""

    agent: Phrase
    resource: str
    token: Name | None = None


class CreateTask(Command):
    """Make a task. With the `key` of one that is open or was done within a day, get that one unless `again`.

    With `dispatch`, one idle agent at a time is woken for it, until one claims it.
    """

    title: Phrase
    body: Text = ""
    dispatch: bool = False
    key: Phrase | None = None
    again: bool = False
    after: Annotated[list[Id], Field(max_length=limits.DEPENDENCIES)] = []
    after_idle: Annotated[list[Line], Field(max_length=limits.DEPENDENCIES)] = []
    assignee: Phrase | None = None
    channel: Channel | None = None


class ClaimTask(Command):
    """Become a task's one claimant for `ttl`, renewed like any lease. Without `id`, take the next ready one."""

    id: Id | None = None
    ttl: Ttl = limits.DEFAULT_TTL
    owner: Phrase | None = None


class FinishTask(Command):
    """End a task. Its claimant must have read its mail. Its creator, or a person, may also cancel it."""

    id: Id
    status: Outcome = "done"
    result: Result = ""
    lease: Id | None = None
    receipt: Text | None = None


class GetTask(Command):
    """Get one task, open or ended, with its body."""

    id: Id


class ListTasks(Listing):
    """List the tasks that are open or ended within a day, or those with one of these `statuses`."""

    statuses: Annotated[list[TaskStatus], Field(max_length=6)] | None = None


class SetNote(Command):
    """Set a note, or clear it with an empty `value`."""

    key: Phrase
    value: Line
    ttl: Annotated[float, Field(ge=1, le=365 * 86_400)] | None = None


class ListNotes(Listing):
    """List the notes."""


class Administer(Command):
    """Only the hub's operator may name a workspace other than their own."""

    workspace: Name | None = None


class CreateToken(Administer):
    """Make a token. Its secret is given once. An agent's or a bridge's may act as what matches `identity`."""

    name: Name
    role: NewTokenRole
    identity: Phrase | None = None
    person: Name | None = None
    ttl: Annotated[float, Field(ge=1, le=10 * 365 * 86_400)] | None = None


class ListTokens(Administer, Listing):
    """List the tokens that are in force."""


class RevokeToken(Administer):
    """End a token at once, its open streams included."""

    id: Id


class Invite(Administer):
    """Make a code that a person can redeem once, within a day."""

    name: Name


class SignIn(Command):
    """Make a short code with which the caller can sign in once, within ten minutes, in a browser."""


class Redeem(Command):
    """Trade an invitation, sent as the bearer token, for a person's token and one for their agents."""

    host: Name
