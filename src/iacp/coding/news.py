"""What the model is told of what was found in the files. It is worded here, since contents never reach the hub."""

import shlex
import shutil
import sys
from difflib import unified_diff
from pathlib import Path

from iacp.checkout.work.activity import UNKNOWN, agents_of
from iacp.checkout.work.journal import Loss
from iacp.checkout.work.lines import is_binary
from iacp.checkout.work.reads import Stale
from iacp.coding.reports import as_text
from iacp.protocol.quoting import QUOTED, label, quote_within

# A client takes 10,000 characters from a hook, of which the hub may use 8,000.
_MOST_DIFFS = 3
_DIFF_BYTES = 900


def of_stale_reads(stale: list[Stale], reader: str) -> str:
    def changed(each: Stale) -> str:
        who = " and ".join(dict.fromkeys(name_of(author) for author in each.authors[:3]))
        if each.now is None:
            return f"{files([each.path])} was deleted by {who} since you saw it."
        shown = diff(each.told, each.now, _DIFF_BYTES // min(len(stale), _MOST_DIFFS))
        return f"{files([each.path])} was changed by {who} since you saw it: {shown}"

    lines = [f"[IACP] {changed(each)}" for each in stale[:_MOST_DIFFS]]
    if rest := [each.path for each in stale[_MOST_DIFFS:]]:
        lines.append(f"Others have changed {files(rest)} too.")
    return "\n".join([*lines, f"Read a file again before you rely on it or replace it. {QUOTED}"])


def of_a_loss(loss: Loss, present: list[str], doer: str) -> str:
    cause = "Your command" if loss.by == doer else "Your command, or another that ran beside it,"
    victims = [each for each in agents_of(loss.victim) if each != doer] or agents_of(loss.victim)
    whose = f"of {' or '.join(victims[:3])}" if victims else "that no agent wrote"
    what, recover = f"uncommitted lines {whose} from {files(list(loss.files))}", f"`iacp recover {loss.id}`"
    is_urgent = loss.is_a_mishap and bool(set(victims) & set(present))
    # After a recovery git would refuse to pop the stash, which may hold the doer's own work too.
    if loss.is_stashed and loss.by == doer:
        when = "Put that right now: run" if is_urgent else "Unless your user wanted that, finish with"
        return f"[IACP] {cause} stashed {what}. {when} `git stash pop` in that checkout. If that fails, run {recover}."
    text = f"[IACP] {cause} removed {what}."
    if is_urgent:
        return f"{text} Put that right now: run {recover}, which brings them back and keeps what is there."
    return f"{text} Unless your user wanted that, run {recover} to bring them back."


def for_the_person(loss: Loss) -> str:
    """Lines that no agent wrote are most likely theirs."""
    if agents_of(loss.victim):
        return ""
    what, recover = f"uncommitted lines that no agent wrote from {files(list(loss.files))}", f"`iacp recover {loss.id}`"
    if loss.is_stashed:
        return f"A command of this session stashed {what}. If it does not pop them, {recover} brings them back."
    return f"A command of this session removed {what}. {recover} brings them back."


def name_of(author: str) -> str:
    if not author.startswith(UNKNOWN):
        return author
    return f"someone unknown, perhaps {' or '.join(agents[:3])}" if (agents := agents_of(author)) else "someone unknown"


def files(paths: list[str], most: int = 5) -> str:
    rest = f" and {len(paths) - most} more" if len(paths) > most else ""
    return ", ".join(label(as_text(path)) for path in paths[:most]) + rest


def diff(old: bytes, new: bytes, size: int) -> str:
    if is_binary(old) or is_binary(new):
        return "it is not text."
    sides = (each.decode(errors="replace").splitlines() for each in (old, new))
    lines = list(unified_diff(next(sides), next(sides), n=0, lineterm=""))[2:]
    quoted, is_whole = quote_within("\n".join(lines) or "(only line endings)", size)
    return quoted if is_whole else f"{quoted} and more."


def with_our_path(text: str) -> str:
    """Advice to run `iacp` is no use in a shell that cannot find it."""
    if "`iacp " not in text or shutil.which("iacp"):
        return text
    program = shlex.quote(str(Path(sys.executable).with_name("iacp")))
    return f"{text}\nIf the shell does not find `iacp`, it is `{program}`."
