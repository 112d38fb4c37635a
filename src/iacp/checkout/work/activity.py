"""Who is in a checkout, and which of their tool calls may have written there. This is how a change gets its author.

An author is an agent's identity, or else `?` followed by the agents that it may have been: none, for a person's editor.
"""

import os
import time

from iacp.checkout.work.records import CLOCK_LAG, Record, changed_at, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

UNKNOWN = "?"
HUB = ""
KEPT_FOR = 30 * 86_400

# A call whose end is never reported counts as running for so long, in nanoseconds.
_LONGEST_CALL = 15 * 60 * 10**9
_MOST_CALLS = 200
_MOST_WRITES = 1_000


def agents_of(author: str) -> list[str]:
    return author.removeprefix(UNKNOWN).split()


def one_of(agents: "Iterable[str]") -> str:
    return UNKNOWN + " ".join(sorted(set(agents)))


def is_among(paths: "Iterable[str]") -> "Callable[[str], bool]":
    """Tests whether a file is one of those, or in one of them. A folder ends in a slash, and the root is `./`."""
    names = set(paths)
    folders = tuple(each.removeprefix("./") for each in names if each.endswith("/"))
    return lambda file: file in names or file.startswith(folders)


class Call:
    """One tool call. `writes` says how it changes each file that it names, and a call that `is_wide` may change any.

    An `edit` quotes what it replaces, an `append` only adds, an `amend` changes some lines, a `rewrite` gives the whole
    file, and a `discard` throws it away. So do its git commands, with changes under the paths that it `sweeps`.

    `reads` says of each file whether it shows the whole. It `is_watched` if the files were looked at as it began. It
    writes `elsewhere` too, in the checkouts with those roots. `tips` are the newest commits and stashes as it began, if
    it may add to them.
    """

    writes: "dict[str, str]" = {}
    reads: "dict[str, bool]" = {}
    sweeps: "tuple[str, ...]" = ()
    elsewhere: "tuple[str, ...]" = ()
    tips: "tuple[str, ...] | None" = None
    is_wide = is_shell = is_forced = is_watched = False
    began = ended = 0

    def __init__(self, agent: str, id: str, **facts: "Any") -> None:
        self.agent = agent
        self.id = id
        vars(self).update(facts)

    def way_with(self, path: str) -> str | None:
        """How it would change that file: as it says, or by a `script`."""
        way = self.writes.get(path)
        if not self.is_wide:
            return way
        folders = (each for each in self.writes if each.endswith("/") and self.writes[each] == "discard")
        if is_among([*self.sweeps, *folders])(path):
            return "discard"
        return "script" if way in (None, "append") else way

    def replaces(self, other: "Call") -> bool:
        """A client may run a command as an edit tool instead, and never report the command's end."""
        is_alike = (self.agent, self.writes) == (other.agent, other.writes)
        return is_alike and other.is_shell and not (self.is_shell or other.ended or other.is_wide)

    def ran_at(self, moment: int) -> bool:
        return self.began <= moment <= (self.ended or self.began + _LONGEST_CALL)


class Activity:
    def __init__(self, all_checkouts: str, root: str) -> None:
        self.root = root
        self.folder = os.path.join(all_checkouts, digest(root))
        self._record = Record(f"{self.folder}/activity")
        self._writes = Record(f"{self.folder}/writes")
        self._authors = Record(f"{self.folder}/authors")

    def arrive(self, agent: str) -> list[str]:
        """Returns the others who are here."""
        with self._record as record:
            record["root"] = self.root
            record.setdefault("agents", {}).setdefault(agent, 0)
            return [each for each in record["agents"] if each != agent]

    def leave(self, agents: list[str]) -> None:
        with self._record as record:
            record["agents"] = {name: at for name, at in record.get("agents", {}).items() if name not in agents}

    def agents(self) -> list[str]:
        with self._record as record:
            return list(record.get("agents", ()))

    def is_turns_first(self, agent: str, is_over: bool = False) -> bool:
        """Whether this is the first time of asking since the agent's last turn `is_over`."""
        with self._record as record:
            agents = record.setdefault("agents", {})
            was_asked, agents[agent] = agents.get(agent), int(not is_over)
        return not was_asked

    def begin(self, call: Call) -> None:
        with self._record as record:
            call.began = self._record.file_time()
            others = [each for each in record.get("calls", ()) if not call.replaces(Call(**each))]
            record["calls"] = [*others[1 - _MOST_CALLS :], vars(call)]

    def end(self, agent: str, id: str | None) -> list[Call]:
        """The agent's oldest call with that id, where an empty one stands for any. With None, all of its calls."""
        with self._record as record:
            running = [each for each in record.get("calls", ()) if each["agent"] == agent and not each.get("ended")]
            ending = running if id is None else [each for each in running if id in ("", each["id"])][:1]
            for each in ending:
                each["ended"] = time.time_ns()
                if not (each.get("writes") or each.get("is_wide")):
                    record["calls"].remove(each)
        return [Call(**each) for each in ending]

    def calls(self) -> list[Call]:
        """Those that run, and those whose changes have not been looked at."""
        with self._record as record:
            return [Call(**each) for each in record.get("calls", ())]

    def is_backed_up(self) -> bool:
        """Whether calls would soon be forgotten before their changes are looked at."""
        return len(self.calls()) > _MOST_CALLS // 2

    def settle(self, looked_at: int, paths: list[str] | None) -> None:
        """Forgets the calls whose changes have all been seen by a look at those paths, or at all."""

        def is_seen(call: Call) -> bool:
            is_covered = paths is None or not (call.is_wide or set(call.writes) - set(paths))
            return is_covered and (call.ended or call.began + _LONGEST_CALL) <= looked_at

        with self._record as record:
            record["calls"] = [each for each in record.get("calls", ()) if not is_seen(Call(**each))]
            if paths is None:
                record["scanned_at"] = looked_at

    def scanned_at(self) -> int:
        with self._record as record:
            return int(record.get("scanned_at", 0))

    def expect(self, listeners: list[str]) -> None:
        """Those who have yet to hear of what a look found. `HUB` is one."""
        with self._record as record:
            record["listeners"] = listeners

    def has_news_for(self, agent: str) -> bool:
        with self._record as record:
            return bool({agent, HUB} & set(record.get("listeners", ())))

    def note_scan(self, has_failed: bool) -> None:
        with self._record as record:
            record["failures"] = [*record.get("failures", ())[-1:], time.time()] if has_failed else []

    def is_worth_a_scan(self) -> bool:
        """Not for a minute after two have failed, or every call would wait for a slow git in vain."""
        with self._record as record:
            failures = record.get("failures", ())
            return len(failures) < 2 or time.time() - failures[-1] > 60

    def is_explained(self, path: str) -> bool:
        """Whether the file is as the last look at all found it, or as a call has left it."""
        at = changed_at(os.path.join(self.root, path))
        return at is None or at < self.scanned_at() - CLOCK_LAG or bool(suspects(self.calls(), path, at))

    def note_authors(self, authors: dict[str, list[str]]) -> None:
        """Of every uncommitted file, for those who cannot afford to load the journal."""
        with self._authors as record:
            record["authors"] = authors

    def files_of_others(self, agent: str) -> set[str]:
        with self._authors as record:
            return {path for path, authors in record.get("authors", {}).items() if authors != [agent]}

    def note_writes(self, writes: list[tuple[int, str, str]]) -> None:
        """When which file was changed by whom. It outlasts a commit, as the authors of lines do not."""
        with self._writes as record:
            record["writes"] = [*record.get("writes", ()), *writes][-_MOST_WRITES:]

    def writers_since(self, path: str, moment: int) -> set[str]:
        with self._writes as record:
            known = {author for at, each, author in record.get("writes", ()) if each == path and at >= moment}
        calls = [each for each in self.calls() if not 0 < each.ended < moment]
        return known or {author_among(calls, path, changed_at(os.path.join(self.root, path)))}


def suspects(calls: list[Call], path: str, at: int | None) -> list[Call]:
    """The calls that may have made the file's last change, `at` that time. A deleted file has none."""
    able = [each for each in calls if each.way_with(path)]
    return [each for each in able if at is None or (each.is_watched and not each.ended) or each.ran_at(at)]


def discarding(calls: list[Call], path: str) -> list[Call]:
    return [each for each in calls if each.way_with(path) == "discard"]


def author_among(calls: list[Call], path: str, at: int | None) -> str:
    found = suspects(calls, path, at)
    # An edit tool or a plain write takes a moment, and names its file. A peer's long test run is no reason to doubt.
    agents = {each.agent for each in found if not (each.is_shell and each.is_wide)} or {each.agent for each in found}
    if len(agents) == 1:
        return agents.pop()
    return one_of(agents or (each.agent for each in calls if each.ended and path in each.writes))


def known_roots(all_checkouts: str) -> list[str]:
    roots: list[str] = []
    for name in os.listdir(all_checkouts) if os.path.isdir(all_checkouts) else ():
        if os.path.exists(file := os.path.join(all_checkouts, name, "activity")):
            with Record(file) as record:
                roots += filter(None, [record.get("root")])
    return sorted(roots)


def unused_folders(all_checkouts: str) -> list[str]:
    """Of checkouts in which nothing has happened for a month, and of what agents have read that long ago."""

    def below(folder: str) -> list[str]:
        return [os.path.join(folder, name) for name in os.listdir(folder)] if os.path.isdir(folder) else []

    def is_unused(folder: str) -> bool:
        try:
            return all(os.stat(each).st_mtime < time.time() - KEPT_FOR for each in (folder, *below(folder)))
        except FileNotFoundError:  # Another process is at work in it.
            return False

    checkouts = below(all_checkouts)
    folders = [*(each for checkout in checkouts for each in below(os.path.join(checkout, "reads"))), *checkouts]
    return list(filter(is_unused, folders))
