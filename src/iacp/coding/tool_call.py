"""A tool call that may write, as far as it can be foreseen: which files of which checkouts, and in what way."""

import os

from iacp.checkout.shell.writes import may_name_files
from iacp.checkout.work.activity import Activity, known_roots
from iacp.checkout.work.records import digest
from iacp.local import home, names
from iacp.local.repositories import Enabled, enabled_around
from iacp.protocol import limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from iacp.checkout.shell.plan import Plan
    from iacp.checkout.shell.sweeps import Sweep
    from iacp.coding.contract import HookEvent
    from iacp.coding.session import Session

RULES_FILE = ".iacp.toml"

_MOST_PATHS = 8 * limits.RESOURCES


def activity_of(root: str) -> Activity:
    return Activity(home.path(home.CHECKOUTS), root)


def lease_file(session: "Session", call: str) -> str:
    return f"{home.COMMANDS}/{names.fingerprint(session.id)}-{digest(call)}"


def lease_files_ended_by(session: "Session", event: "HookEvent") -> list[str]:
    """A call that its person refuses may have no end of its own, so either end of a turn ends them all."""
    if not os.path.isdir(folder := home.path(home.COMMANDS)):
        return []
    file = lease_file(session, event.call)
    start = file if event.moment == "tool" else file.rpartition("-")[0]
    files = (f"{home.COMMANDS}/{name}" for name in os.listdir(folder) if "." not in name)
    return [each for each in files if each.startswith(start)]


class Part:
    """What a call does in one checkout. Paths are relative to its root, and a folder's ends in a slash.

    Of what it `writes`, git has `ignored` some. `committed` are the files of a commit that git's own hook will not see.
    """

    def __init__(self, repository: Enabled) -> None:
        self.repository = repository
        self.activity = activity_of(repository.checkout.root)
        self.writes: dict[str, str] = {}
        self.ignored: set[str] = set()
        self.committed: list[str] = []
        self.is_wide = self.is_watched = False

    def relative(self, path: str) -> str:
        return path[len(self.repository.checkout.root.rstrip("/")) + 1 :] or "./"

    def scope_of(self, sweep: "Sweep") -> list[str]:
        root = self.repository.checkout.root.rstrip("/") + "/"
        return [self.relative(path) for path in sweep.scope() if path.startswith(root)]


class ToolCall:
    """`parts` are by root, the session's own first. Unless `is_thorough`, only a script that names files is parsed."""

    def __init__(self, own: Enabled, event: "HookEvent", folder: str, is_thorough: bool) -> None:
        self.event = event
        self.folder = os.path.realpath(os.path.join(folder, event.folder))
        self.own = Part(own)
        self.parts = {own.checkout.root: self.own}
        self.sweeps: list[Sweep] = []
        self.plan = _plan_of(event, self.folder, is_thorough)
        self._repositories: dict[str, Enabled | None] = {}
        writes = self.plan.writes if self.plan else {os.path.join(self.folder, p): w for p, w in event.writes.items()}
        for _, (path, way) in zip(range(_MOST_PATHS), writes.items(), strict=False):
            self._add(path, way)
        if event.command and not (self.plan and self.plan.is_understood):
            for each in [own.checkout.root, self.folder, *(self.plan.folders if self.plan else ())]:
                if part := self.part_around(each):
                    part.is_wide = True

    @property
    def is_forced(self) -> bool:
        return bool(self.plan and self.plan.is_forced)

    def roots_with_rules(self) -> list[str]:
        """Of the checkouts that its command reaches, those that say which commands take leases."""
        return [root for root in self.parts if self.event.command and os.path.lexists(f"{root}/{RULES_FILE}")]

    def part_around(self, folder: str) -> Part | None:
        """A file counts where it really is: perhaps in another worktree, or another repository on the same hub."""
        if folder not in self._repositories:
            self._repositories[folder] = enabled_around(folder)
        found = self._repositories[folder]
        if found is None or found.hub != self.own.repository.hub:
            return None
        return self.parts.get(found.checkout.root) or self.parts.setdefault(found.checkout.root, Part(found))

    def _add(self, path: str, way: str) -> None:
        if path.endswith("/"):
            real = os.path.realpath(path).rstrip("/") + "/"
        elif way == "discard":  # That takes a link, and not what it points to.
            real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        else:
            real = os.path.realpath(path)
        if part := self.part_around(os.path.dirname(real)):
            part.writes[part.relative(real)] = way
            # A client may look for the file that was meant.
            part.is_wide = part.is_wide or (way == "edit" and not os.path.lexists(real))
        for root in known_roots(home.path(home.CHECKOUTS)) if real.endswith("/") and way == "discard" else ():
            if root.startswith(real) and os.path.isdir(root) and (inner := self.part_around(root)):
                inner.writes["./"], inner.is_wide = way, True


def folders_named_by(event: "HookEvent", folder: str) -> list[str]:
    """Where a session that is in no repository is about to work."""
    plan = _plan_of(event, os.path.join(folder, event.folder), is_thorough=False)
    paths = [*event.writes, *event.reads, *([*plan.writes, *plan.reads] if plan else ())]
    named = [os.path.dirname(os.path.join(folder, path)) for path in paths]
    return [*named, *(plan.folders if plan else ()), os.path.join(folder, event.folder)]


def _plan_of(event: "HookEvent", folder: str, is_thorough: bool) -> "Plan | None":
    if not (event.command and (is_thorough or may_name_files(event.command))):
        return None
    from iacp.checkout.shell.plan import plan

    return plan(event.command, folder)
