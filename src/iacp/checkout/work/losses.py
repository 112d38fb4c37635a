"""Which of the lines that a change took away are lost, and which were only changed."""

import os
import time

from iacp.checkout.work import lines
from iacp.checkout.work.activity import UNKNOWN, Activity, Call, agents_of, discarding, one_of
from iacp.checkout.work.journal import Change, Journal, Loss, LostFile
from iacp.checkout.work.lines import Gap, Text
from iacp.checkout.work.reads import Reads


class Judge:
    """For one look at the files. It makes one loss of all that a victim lost to the same doers."""

    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        self._found: dict[tuple[str, str], Loss] = {}

    def hear(self, path: str, was: Change, old: Text, new: Text, gaps: list[Gap], calls: list[Call]) -> None:
        """One of those `calls` made the gaps, or with none a person."""
        is_undone = not any(new.authors)
        calls = _likeliest(calls, path, is_undone)
        doers = {each.agent for each in calls}
        by = next(iter(doers)) if len(doers) == 1 else one_of(doers)
        is_forced = bool(calls) and all(each.is_forced for each in calls)
        # Whoever removes a person's file by its name knows that, and the lines of a conflict are git's own.
        is_expected = all(path in each.writes for each in calls) or lines.has_a_conflict(old.lines)
        # A file that is gone comes back whole, but for the lines of other victims.
        bystanders = {lines.COMMITTED, UNKNOWN} | (set() if new.lines else doers)
        for gap in self._lost_among(gaps, path, calls, is_undone):
            unheard = Loss(os.urandom(3).hex(), time.time(), gap.author, by, is_forced, told=sorted(doers))
            loss = self._found.setdefault((gap.author, by), unheard)
            if agents_of(gap.author) or not is_expected:
                loss.told = []
            file = loss.files.setdefault(path, LostFile(was.blob, was.base, was.mode))
            file.lines += [number for number in gap.around if old.authors[number] == gap.author]
            file.around += [number for number in gap.around if old.authors[number] in bystanders]
            file.undone += map(lines.fingerprint, gap.undone)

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

    def _lost_among(self, gaps: list[Gap], path: str, calls: list[Call], is_undone: bool) -> list[Gap]:
        """Brackets and blank lines are lost with their author's other lines. Alone, only brackets in a revert are."""
        worded = [gap for gap in map(Gap.in_words, gaps) if not gap.is_blank]
        weighed = worded or [gap for gap in gaps if is_undone and not gap.is_blank]
        lost = {(gap.author, gap.around.start) for gap in weighed if self._is_lost(path, gap, calls)}
        victims = {author for author, _ in lost}
        return [
            gap
            for gap in gaps
            if (gap.author, gap.around.start) in lost or (gap.author in victims and gap.in_words().is_blank)
        ]

    def _is_lost(self, path: str, gap: Gap, calls: list[Call]) -> bool:
        victims = agents_of(gap.author)
        if not calls:  # A person sees what they type over.
            return bool(victims) and not gap.instead and not _is_an_edit(gap, gap.in_a_commit)
        if not victims and gap.instead:
            return False
        is_an_edit = _is_an_edit(gap, gap.instead)
        if is_an_edit and any(each.agent in victims for each in calls):
            return False
        others = (each for each in calls if [each.agent] != victims)
        return any(not self._is_deliberate(each, path, gap, is_an_edit) for each in others)

    def _is_deliberate(self, call: Call, path: str, gap: Gap, is_an_edit: bool) -> bool:
        content, is_whole = Reads(self._activity, call.agent).seen(path)
        seen = {lines.bare(line) for line in lines.split(content or None)}
        went, undone = ({*map(lines.bare, each)} for each in (gap.went, gap.undone))
        has_seen = bool(seen) and seen >= went and seen.isdisjoint(undone)
        match call.way_with(path):
            case "edit":
                return True
            case "amend" | "append":
                return has_seen
            case "rewrite":
                return has_seen and is_whole
            case "script":
                return has_seen and is_an_edit
        return False


def _likeliest(calls: list[Call], path: str, is_undone: bool) -> list[Call]:
    """A call that names the file is the likely cause, but a script beside it may have reverted the whole."""
    discards = discarding(calls, path)
    naming = [each for each in calls if path in each.writes or each in discards]
    return naming if discards or (naming and not is_undone) else calls


def _is_an_edit(gap: Gap, new: list[bytes]) -> bool:
    return not gap.undone and all(lines.resembles(line, new) for line in gap.went)


def give_back(journal: Journal, path: str, new: Text, writer: str) -> None:
    """Lost lines that are there again are their victim's again, whoever put them there."""
    for loss in journal.open_losses():
        if (file := loss.files.get(path)) and not file.is_restored:
            before = lines.split(journal.objects.get(file.blob))
            places = lines.places_of(before, set(file.lines), new.lines)
            are_back = all(number in places or before[number].isspace() for number in file.lines)
            file.is_restored = are_back and new.removed.keys() >= set(file.undone) - {lines.fingerprint(b"")}
            for number in (each for found in places.values() for each in found if new.authors[each] == writer):
                new.authors[number] = loss.victim
            new.removed |= {each: loss.victim for each in file.undone if new.removed.get(each) == writer}
