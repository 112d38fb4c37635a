"""Which of the lines that a change took away are lost, and which were only changed."""

import os
import time

from iacp.checkout.work import lines
from iacp.checkout.work.activity import UNKNOWN, Activity, Call, agents_of, one_of
from iacp.checkout.work.journal import Change, Journal, Loss, LostFile
from iacp.checkout.work.lines import Gap, Text
from iacp.checkout.work.reads import Reads


class Judge:
    """For one look at the files. It makes one loss of all that a victim lost to the same doers."""

    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        self._found: dict[tuple[str, str], Loss] = {}

    def hear(self, path: str, was: Change, old: Text, gaps: list[Gap], calls: list[Call], is_undone: bool) -> None:
        """One of those `calls` made the gaps, or with none a person. `is_undone`: no uncommitted line is left."""
        naming = [each for each in calls if path in each.writes]
        # A call that names the file is the likely cause, but a script beside it may have reverted the whole.
        if naming and (not is_undone or any(each.writes[path] == "discard" for each in naming)):
            calls = naming
        doers = {each.agent for each in calls}
        by = next(iter(doers)) if len(doers) == 1 else one_of(doers)
        for gap in (each for each in gaps if self._is_lost(path, old, each, calls)):
            is_forced = bool(calls) and all(each.is_forced for each in calls)
            new = Loss(os.urandom(3).hex(), time.time(), gap.author, by, is_forced)
            # Whoever removes a person's file by its name knows that.
            new.told = sorted(doers) if calls == naming and not agents_of(gap.author) else []
            loss = self._found.setdefault((gap.author, by), new)
            file = loss.files.setdefault(path, LostFile(was.blob, was.base, was.mode))
            file.lines += [number for number in gap.around if old.authors[number] == gap.author]
            file.around += [number for number in gap.around if not agents_of(old.authors[number])]
            file.undone += gap.undone

    def paths(self) -> list[str]:
        return sorted({path for loss in self._found.values() for path in loss.files})

    def acquit(self, path: str, blob: str) -> None:
        """That version of the file is in a commit."""
        for loss in self._found.values():
            if path in loss.files and loss.files[path].blob == blob:
                del loss.files[path]

    def losses(self) -> list[Loss]:
        """Agents' first, since bringing one back brings the lines around it too."""
        return sorted((loss for loss in self._found.values() if loss.files), key=lambda loss: loss.victim == UNKNOWN)

    def _is_lost(self, path: str, old: Text, gap: Gap, calls: list[Call]) -> bool:
        victims = agents_of(gap.author)
        others = [each for each in calls if [each.agent] != victims]
        is_an_edit = not gap.undone and all(lines.resembles(old.lines[number], gap.instead) for number in gap.lines)
        if not calls:  # A person sees what they type over.
            return bool(victims) and not gap.instead
        if (not victims and gap.instead) or (is_an_edit and any(each.agent in victims for each in calls)):
            return False
        return any(not self._is_deliberate(each, path, old, gap, is_an_edit) for each in others)

    def _is_deliberate(self, call: Call, path: str, old: Text, gap: Gap, is_an_edit: bool) -> bool:
        content, is_whole = Reads(self._activity, call.agent).seen(path)
        seen = {lines.fingerprint(line) for line in lines.split(content or None)}
        has_seen = bool(seen) and seen.isdisjoint(gap.undone)
        has_seen = has_seen and all(lines.fingerprint(old.lines[number]) in seen for number in gap.lines)
        ways = {"edit": True, "amend": has_seen, "rewrite": has_seen and is_whole, "script": has_seen and is_an_edit}
        return ways.get(call.way_with(path) or "", False)


def give_back(journal: Journal, path: str, new: Text, writer: str) -> None:
    """Lost lines that are there again are their victim's again, whoever put them there."""
    for loss in journal.open_losses():
        if (file := loss.files.get(path)) and not file.is_restored:
            places = lines.places_of(lines.split(journal.objects.get(file.blob)), set(file.lines), new.lines)
            file.is_restored = len(places) == len(set(file.lines)) and all(each in new.removed for each in file.undone)
            for number in (each for found in places.values() for each in found if new.authors[each] == writer):
                new.authors[number] = loss.victim
            new.removed |= {each: loss.victim for each in file.undone if new.removed.get(each) == writer}
