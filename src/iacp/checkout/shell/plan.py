"""All that can be foreseen of a script."""

from typing import NamedTuple

from iacp.checkout.discovery import around
from iacp.checkout.shell import parser, writes
from iacp.checkout.shell.command import UNKNOWN, Command
from iacp.checkout.shell.sweeps import Sweep, sweeps_of

FORCE = "IACP_FORCE=1"

_RESTORERS = (["show"], ["cat-file"])
_MAKERS = (["commit"], ["stash"], ["revert"], ["cherry-pick"])


class Plan(NamedTuple):
    """`writes` and `reads` are by absolute path. Unless it `is_understood`, it may write anything in its `folders`.

    It `commits` if it may make a commit or a stash.
    """

    commands: list[Command]
    writes: dict[str, str]
    reads: dict[str, bool]
    folders: list[str]
    is_understood: bool
    is_forced: bool
    commits: bool

    def sweeps(self, deadline: float) -> list[Sweep]:
        return [each for command in self.commands for each in sweeps_of(command, _branch_in, deadline)]


def plan(script: str, folder: str) -> Plan:
    commands = parser.commands(script, folder)
    written: dict[str, str] = {}
    read: dict[str, bool] = {}
    for before, command, after in zip([None, *commands], commands, [*commands[1:], None], strict=False):
        is_redirected = after is not None and after.words[0] in (">", ">>", "tee")
        for path, way in writes.written_by(command).items():
            # `git show HEAD:f > f` is `git restore f`.
            written[path] = "discard" if way == "rewrite" and before and _verb(before) in _RESTORERS else way
        # Whole only if nothing can have cut it short.
        is_last = after is None or after.words[0] in ("cat", "nl", "echo", "git", "ls")
        read |= {} if is_redirected else {path: whole and is_last for path, whole in writes.read_by(command).items()}
    folders = (writes.git_call(each)[0] if each.words[0] == "git" else each.folder for each in commands)
    return Plan(
        commands,
        written,
        read,
        [each for each in dict.fromkeys(folders) if UNKNOWN not in each],
        is_understood=all(map(writes.is_understood, commands)),
        is_forced=any(FORCE in each.variables for each in commands),
        commits=any(_verb(each) in _MAKERS for each in commands),
    )


def _verb(command: Command) -> list[str]:
    return writes.git_call(command)[1][:1] if command.words[0] == "git" else []


def _branch_in(folder: str) -> str | None:
    return checkout.branch if (checkout := around(folder)) else None
