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
    folders = (writes.git_call(each)[0] if each.words[0] == "git" else each.folder for each in commands)
    return Plan(
        commands,
        _written_by(commands),
        _read_by(commands),
        [each for each in dict.fromkeys(folders) if UNKNOWN not in each],
        is_understood=all(map(writes.is_understood, commands)),
        # As advised it stands before the whole script, which may begin with a `cd`.
        is_forced=script.split(maxsplit=1)[:1] == [FORCE] or any(FORCE in each.variables for each in commands),
        commits=any(map(_may_commit, commands)),
    )


def _written_by(commands: list[Command]) -> dict[str, str]:
    written: dict[str, str] = {}
    for before, command in zip([None, *commands], commands, strict=False):
        for path, way in writes.written_by(command).items():
            # `git show HEAD:f > f` is `git restore f`.
            if way == "rewrite" and before and _verb(before) in _RESTORERS:
                written[path] = "discard"
            # A slight change does not take back a drastic one before it.
            elif way not in ("append", "amend") or written.get(path) in (None, "append"):
                written[path] = way
    return written


def _read_by(commands: list[Command]) -> dict[str, bool]:
    read: dict[str, bool] = {}
    for command, after in zip(commands, [*commands[1:], None], strict=False):
        follower = after.words[0] if after else None
        if follower not in (">", ">>", "tee"):
            is_uncut = follower in (None, "cat", "nl", "echo", "git", "ls")
            read |= {path: is_whole and is_uncut for path, is_whole in writes.read_by(command).items()}
    return read


def _may_commit(command: Command) -> bool:
    return _verb(command) in _MAKERS and writes.git_call(command)[1][1:2] not in (["list"], ["show"])


def _verb(command: Command) -> list[str]:
    return writes.git_call(command)[1][:1] if command.words[0] == "git" else []


def _branch_in(folder: str) -> str | None:
    return checkout.branch if (checkout := around(folder)) else None
