"""Refuses a call that would take or destroy another agent's uncommitted work, and says what to do instead.

It knows only what can be foreseen. Whatever gets past it is seen afterwards, and can be recovered.
"""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from iacp.checkout.discovery import around
from iacp.checkout.git import GitError
from iacp.checkout.shell.plan import FORCE
from iacp.checkout.shell.sweeps import Sweep
from iacp.checkout.work import lines
from iacp.checkout.work.activity import agents_of, known_roots
from iacp.checkout.work.commits import Commits
from iacp.checkout.work.journal import Journal
from iacp.checkout.work.reads import Reads
from iacp.checkout.work.snapshots import WorkTree, read
from iacp.coding import changes, news
from iacp.coding.reports import as_text
from iacp.coding.session import Session
from iacp.coding.tool_call import Part, ToolCall
from iacp.local import home
from iacp.protocol.quoting import QUOTED, label

# What each action would do to another's changes, and the command that does it to one's own files alone.
_HARM = {
    "stash": ("take them away", "Stash only your own files", "git stash push"),
    "reset": ("destroy them", "Reset only your own files", "git restore --staged --worktree"),
    "restore": ("destroy them", "Name only your own files", "git restore"),
    "clean": ("delete them", "Name only your own files", "git clean -f"),
    "discard": ("destroy them", "Remove only your own files", "rm"),
    "add": ("sweep them up", "Stage only your own files", "git add"),
    "commit_all": ("commit them as yours", "Commit only your own files", "git commit -m MESSAGE"),
    "commit": ("commit them as yours", "Commit only your own files", "git commit -m MESSAGE"),
    "switch": ("move them to another branch", "", ""),
    "remove": ("delete them", "", ""),
}
_OWN_WORKTREE = "Use a worktree of your own: `git worktree add ../FOLDER BRANCH`, with -b before a new branch."
_OR_FORCE = f"Only if your user wants exactly this, run it again with `{FORCE}` before it."
_MOST_NAMED = 20
_DIFF_BYTES = 1_500
_SAFE_TO_SHOW = re.compile(r"[^`<\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff]+")


class Denial(NamedTuple):
    """If it `is_leased` too, the hub's denial is better, since that wakes the agent later. Else call `on_given`."""

    text: str
    is_leased: bool = False
    on_given: Callable[[], None] = lambda: None


class Guard:
    def __init__(self, session: Session, agent: str, call: ToolCall, deadline: float) -> None:
        self._session = session
        self._agent = agent
        self._call = call
        self._deadline = deadline
        # The rest is for asking the hub.
        self._git_deadline = deadline - 0.3
        self._presence: dict[str, bool] = {}

    def denial(self) -> Denial | None:
        return None if self._call.is_forced else next(self._denials(), None)

    def _denials(self) -> Iterator[Denial]:
        for sweep in self._call.sweeps:
            if text := self._against_sweep(sweep):
                yield Denial(f"[IACP] {text} {_OR_FORCE}")
        for part in (each for each in list(self._call.parts.values()) if each.writes and each.is_watched):
            authors = self._authors_in(part)
            discarded = [path for path, way in part.writes.items() if way == "discard"]
            if text := self._against_taking(part, authors, _under(authors, discarded), "discard"):
                yield Denial(f"[IACP] {text} {_OR_FORCE}", self._is_leased(part))
            for path in (path for path, way in part.writes.items() if way == "rewrite"):
                yield from self._against_rewriting(part, path)

    def _against_sweep(self, sweep: Sweep) -> str:
        if sweep.action in ("amend", "rewind", "unstash", "drop"):
            commits = Commits(home.path(home.CHECKOUTS), sweep.folder, self._git_deadline)
            return (self._against_rewinding if sweep.action in ("amend", "rewind") else self._against_unstashing)(
                commits, sweep
            )
        folder = self._worktree_named(sweep) if sweep.action == "remove" else sweep.folder
        if not (folder and (part := self._call.part_around(folder)) and (checkout := around(folder))):
            return ""
        authors, prefix = self._authors_in(part), part.relative(f"{checkout.root}/").removeprefix("./")
        if sweep.action == "remove":
            part.is_wide = True
            return self._against_taking(part, authors, list(authors), "remove")
        # What a merge has staged is not the committer's to leave out.
        checks_leases = sweep.action == "commit" and self._call.event.skips_git_hooks and not checkout.is_merging
        checks_leases = checks_leases and bool(self._call.plan and self._call.plan.commits)
        if not checks_leases and all(each == {self._agent} for each in authors.values()):
            return ""
        reached = self._reached(sweep, part, prefix, authors)
        part.committed += reached if checks_leases else []
        return self._against_taking(part, authors, _under(authors, reached), sweep.action)

    def _reached(self, sweep: Sweep, part: Part, prefix: str, authors: dict[str, set[str]]) -> list[str]:
        try:
            reached = [prefix + path for path in sweep.reached(self._git_deadline)]
        except GitError:  # A slow git is not a clean checkout. All that is known to be changed there counts.
            named = (os.path.realpath(os.path.join(sweep.folder, each)) for each in sweep.pathspecs)
            return _under(
                authors, [part.relative(each) + end for each in named for end in ("", "/")] or [prefix or "./"]
            )
        tree = WorkTree(part.activity.root, part.activity.folder, self._git_deadline)
        return reached + (tree.submodules(prefix) if sweep.extent == "submodules" else [])

    def _against_taking(self, part: Part, authors: dict[str, set[str]], paths: list[str], action: str) -> str:
        # A commit that names a shared file is a choice, and loses nothing. Otherwise nobody could ever commit it.
        at_risk = [path for path in paths if not (action == "commit" and self._agent in authors[path])]
        others = self._present(agent for path in at_risk for agent in authors[path])
        if not others:
            return ""
        branch = part.repository.checkout.branch
        where = "here" if part is self._call.own else f"in {label(part.activity.root)}"
        facts = [
            f"{other}{f' (branch {label(branch)})' if branch else ''} has uncommitted changes {where}: "
            f"{news.files([path for path in at_risk if other in authors[path]])}."
            for other in others[:3]
        ]
        harm = f"That command would {_HARM[action][0]}, so it did not run."
        return " ".join([*facts, harm, self._advice(part, authors, paths, action)])

    def _advice(self, part: Part, authors: dict[str, set[str]], paths: list[str], action: str) -> str:
        if action == "switch":
            return _OWN_WORKTREE
        _, instead, command = _HARM[action]
        is_commit, known = action.startswith("commit"), Journal(part.activity.folder).changes
        mine = [path for path in (authors if is_commit else paths) if self._agent in authors[path] and path in known]
        shared = [path for path in mine if self._present(authors[path])]
        sole = [path for path in mine if path not in shared and _SAFE_TO_SHOW.fullmatch(path)]
        sole = [path for path in sole if action != "discard" or known[path].blob]
        new = self._spelt(part, [path for path in sole[:_MOST_NAMED] if not known[path].base], command)
        command += " -u" * bool(new and action == "stash") + f" -- {self._spelt(part, sole[:_MOST_NAMED], command)}"
        if is_commit and part.repository.checkout.is_merging:
            advice = ["A merge is under way, which can only be committed whole: stage your own files by name first."]
        elif instead and sole:
            advice = [f"{instead}: `{f'git add -- {new} && ' * bool(new and is_commit)}{command}`."]
            advice += ["`iacp changes --mine` lists the rest."] * (len(sole) > _MOST_NAMED)
        else:
            advice = ["Leave them, or ask their author to commit them first."]
        if shared:
            how = "commit it by name once they agree" if is_commit or action == "add" else "undo yours with an edit"
            advice.append(f"You both have lines in {news.files(shared)}: {how}.")
        return " ".join(advice)

    def _spelt(self, part: Part, paths: list[str], command: str) -> str:
        """As the agent's shell must be given them."""
        names = (os.path.relpath(os.path.join(part.activity.root, path), self._call.folder) for path in paths)
        is_git = command.startswith("git")
        return shlex.join(f":(literal){name}" if is_git and re.search(r"^:|[*?[\\]", name) else name for name in names)

    def _against_rewriting(self, part: Part, path: str) -> Iterator[Denial]:
        """Once, if the file has changes that its writer has not seen, and that the new text does not keep."""
        now, reads = read(os.path.join(part.activity.root, path)).content, Reads(part.activity, self._agent)
        if now is None or reads.was_warned(path, now):
            return
        journal, (seen, is_whole) = Journal(part.activity.folder), reads.seen(path)
        change = journal.changes.get(path)
        text = journal.text(change) if change and change.is_kept else lines.Text.committed(lines.split(now))
        before = seen if is_whole else journal.objects.get(change.base if change and change.is_kept else None) or b""
        new = os.fsencode(self._call.event.content or self._call.event.command)
        old, authors = lines.split(before), set()
        for hunk in lines.hunks(old, text.lines):
            came = (text.authors[number] for number in hunk.new if text.lines[number].strip() not in new)
            went = (old[number] for number in hunk.old if old[number].strip() and old[number].strip() in new)
            undone = (text.removed.get(lines.fingerprint(line), "") for line in went if line.strip() not in now)
            authors |= {*came, *undone} - {self._agent}
        others = self._present(agent for author in authors for agent in agents_of(author))
        if others or (is_whole and authors):
            who, name = " and ".join(others[:3]) or "Someone", news.files([path])
            cause = (
                f"{who} has changed {name} since you read it"
                if is_whole
                else f"{who} has uncommitted changes in {name}"
            )
            yield Denial(
                f"[IACP] {cause}: {news.diff(before, now, _DIFF_BYTES)} Writing the whole file would undo that, so it "
                f"did not happen. Read the file, and then edit it, or write it again with that change kept. {QUOTED}",
                self._is_leased(part),
                lambda: reads.warn(path, now),
            )

    def _against_rewinding(self, commits: Commits, sweep: Sweep) -> str:
        lost = (
            commits.tips()[:1]
            if sweep.action == "amend"
            else [each for to in sweep.pathspecs for each in commits.since(to)]
        )
        makers = commits.makers()
        for other in self._present(makers[each] for each in lost if each in makers):
            commit = next(each for each in lost if makers.get(each) == other)[:9]
            if sweep.action == "amend":
                step = "Make a commit of your own: `git commit -m MESSAGE -- FILE...`."
                return f"HEAD is {other}'s commit {commit}. Amending would rewrite it, so that did not run. {step}"
            step = "Undo a commit of your own with `git revert --no-edit COMMIT`."
            return f"That command would drop {other}'s commit {commit} from the branch, so it did not run. {step}"
        return ""

    def _against_unstashing(self, commits: Commits, sweep: Sweep) -> str:
        makers = commits.makers()
        owners = [makers.get(each, "") for each in commits.stashes()]
        numbers = [int(found[1]) for each in sweep.pathspecs if (found := re.fullmatch(r"(?:stash@\{)?(\d+)\}?", each))]
        named = [each for each in numbers if each < len(owners)] if sweep.pathspecs else range(len(owners))
        # After a stash of its own in the same script, the top one is the agent's.
        has_pushed = any(each.action == "stash" for each in self._call.sweeps[: self._call.sweeps.index(sweep)])
        for other in [] if has_pushed and sweep.pathspecs else self._present(owners[each] for each in named):
            verb = "drop" if sweep.action == "drop" else "pop"
            own = f"`git stash {verb} stash@{{{owners.index(self._agent)}}}`" if self._agent in owners else ""
            entry = next(each for each in named if owners[each] == other)
            return f"stash@{{{entry}}} is {other}'s work: all worktrees share one list. That command did not run. " + (
                f"Name your own entry: {own}." if own else "None of the entries is known to be yours."
            )
        return ""

    def _worktree_named(self, sweep: Sweep) -> str | None:
        """By its path, or by how that ends."""
        paths = [os.path.realpath(os.path.join(sweep.folder, each)) for each in sweep.pathspecs]
        endings = tuple(f"/{each.strip('/')}" for each in sweep.pathspecs)
        clone = checkout.git_folder if (checkout := around(sweep.folder)) else None
        roots = [each for each in known_roots(home.path(home.CHECKOUTS)) if each in paths or each.endswith(endings)]
        akin = (each for each in roots if (found := around(each)) and (found.root, found.git_folder) == (each, clone))
        return min(akin, key=lambda each: each not in paths, default=None)

    def _authors_in(self, part: Part) -> dict[str, set[str]]:
        """The agents with work in each file. Lines that may be this agent's own are taken to be."""
        journal, found = Journal(part.activity.folder), dict[str, set[str]]()
        for path in (*journal.changes, *journal.ignored):
            doubts = map(agents_of, journal.authors_of(path))
            found[path] = {each for agents in doubts for each in ([self._agent] if self._agent in agents else agents)}
        # An edit that is under way counts, and so does one that there was no time to look at.
        for call in part.activity.calls():
            for path in (
                each for each, way in call.writes.items() if way != "discard" and (call.ended or not call.is_shell)
            ):
                found.setdefault(path, set()).add(call.agent)
        return {path: agents for path, agents in found.items() if agents}

    def _present(self, agents: Iterable[str]) -> list[str]:
        """The others among them. One that has left blocks nobody."""
        others = [each for each in dict.fromkeys(agents) if each and each != self._agent]
        if unknown := [each for each in others if each not in self._presence]:
            present = changes.present(self._session, self._call.own.activity, unknown, self._deadline)
            self._presence |= {each: each in present for each in unknown}
        return sorted(each for each in others if self._presence[each])

    def _is_leased(self, part: Part) -> bool:
        asked = {"checkout": part.repository.as_json(), "paths": [*map(as_text, part.writes)][:_MOST_NAMED]}
        return bool(self._session.hub.post("/v1/leases.conflicts", asked, self._deadline).get("text"))


def _under(files: Iterable[str], paths: list[str]) -> list[str]:
    """Those that are among the paths, or in a folder that is."""
    names, folders = set(paths), tuple(each.removeprefix("./") for each in paths if each.endswith("/"))
    return [file for file in files if file in names or file.startswith(folders)]
