"""Running git. It takes no optional lock, so that it never gets in the way of the user's own."""

import os
import subprocess
import time
from pathlib import Path

from iacp.checkout.discovery import around

_INERT = (
    *("core.fsmonitor=", "core.hooksPath=/dev/null", "protocol.allow=never", "log.showSignature=false"),
    *("core.splitIndex=false", "core.untrackedCache=true", "status.showUntrackedFiles=all"),
)
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_FILTERS: dict[tuple[str, bytes], list[str]] = {}


class GitError(Exception):
    """Git gave no answer, so nothing is known. It is missing, or took too long."""


class GitRefused(GitError):
    """Git ran, and said no. It may still have printed some `output`."""

    def __init__(self, message: str, output: bytes = b"") -> None:
        super().__init__(message)
        self.output = output


class _Process(subprocess.Popen[bytes]):
    def wait(self, timeout: float | None = None) -> int:
        """Git ends as it closes its output. With a timeout, Python would sleep a millisecond and look again."""
        return super().wait()


class Inspector:
    """Asks git about a repository by a `deadline`, and runs none of the hooks, filters or monitors that it names."""

    def __init__(self, folder: str, deadline: float, variables: dict[str, str] | None = None) -> None:
        self._folder = folder
        self._variables = variables or {}
        self._deadline = deadline

    def ask(self, command: str, *arguments: str, input: bytes = b"", index: str = "") -> bytes:
        """Git may write to an `index` of ours, and to nothing else."""
        env = {name: value for name, value in os.environ.items() if name not in _REDIRECTING} | self._variables
        env |= {"GIT_INDEX_FILE": index, "GIT_OPTIONAL_LOCKS": "1"} if index else {"GIT_OPTIONAL_LOCKS": "0"}
        if command == "status":
            env |= _without_filters(self._filters())
        settings = [word for each in _INERT for word in ("-c", each)]
        return _run(self._folder, settings, [command, *arguments], self._deadline - time.monotonic(), env, input)

    def lines(self, command: str, *arguments: str) -> list[str]:
        """Empty if git says no."""
        try:
            return os.fsdecode(self.ask(command, *arguments)).splitlines()
        except GitRefused:
            return []

    def blobs(self, names: list[str]) -> list[bytes]:
        """One that git does not have, as in a partial clone, is an error."""
        listed = self.ask("cat-file", "--batch", input=os.fsencode("\n".join([*names, ""]))) if names else b""
        found, end = [], 0
        for name in names:
            start = listed.index(b"\n", end) + 1
            if not (size := listed[end:start].split()[-1]).isdigit():
                raise GitRefused(f"Git does not have {name} in {self._folder}.")
            end = start + int(size) + 1
            found.append(listed[start : end - 1])
        return found

    def _filters(self) -> list[str]:
        checkout = around(self._folder)
        files = [Path(checkout.git_folder, "config"), Path(checkout.own_folder, "config.worktree")] if checkout else []
        config = b"".join(file.read_bytes() for file in files if file.is_file())
        # Asking costs a third of a scan. The answer holds while the settings do, unless they take in another file.
        if (known := _FILTERS.get((self._folder, config))) is None or b"include" in config.lower():
            settings = self.lines("config", "--name-only", "--get-regexp", r"^filter\.")
            known = _FILTERS[self._folder, config] = sorted({name.rpartition(".")[0] for name in settings})
        return known


def _without_filters(filters: list[str]) -> dict[str, str]:
    keys = [f"{each}.{setting}" for each in filters for setting in ("clean", "process", "required")]
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    env = {"GIT_CONFIG_COUNT": str(first + len(keys))}
    for number, key in enumerate(keys, first):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
    return env


def git(folder: str, *arguments: str, timeout: float | None = None) -> bytes:
    return _run(folder, ["--no-optional-locks"], list(arguments), timeout)


def _run(
    folder: str,
    options: list[str],
    arguments: list[str],
    timeout: float | None,
    env: dict[str, str] | None = None,
    input: bytes = b"",
) -> bytes:
    command = ["git", *options, "-C", folder, *arguments]
    try:
        with _Process(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=env) as done:
            try:
                output, complaint = done.communicate(input, timeout)
            finally:
                done.kill()
    except subprocess.TimeoutExpired:
        raise GitError(f"`git {arguments[0]}` took too long in {folder}.") from None
    except (OSError, ValueError) as error:
        raise GitError(f"Git cannot be run: {error}.") from None
    if done.returncode:
        raise GitRefused(f"`git {arguments[0]}` failed in {folder}: {os.fsdecode(complaint).strip()}", output)
    return output


def git_line(folder: str, *arguments: str, timeout: float | None = None) -> str:
    return os.fsdecode(git(folder, *arguments, timeout=timeout)).removesuffix("\n")


def git_paths(folder: str, command: str, *arguments: str, timeout: float | None = None) -> list[str]:
    """The records of a command that takes `-z`. Bytes that are not UTF-8 are replaced, since the hub takes text."""
    return git(folder, command, "-z", *arguments, timeout=timeout).decode(errors="replace").split("\0")[:-1]


def is_tracked(root: str, path: os.PathLike[str]) -> bool:
    real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    return real.startswith(f"{root}/") and bool(git(root, "ls-files", "--", f":(literal){real}"))


def staged_paths(root: str) -> list[str]:
    """Without rename detection, so that both the old name and the new one are listed."""
    return git_paths(root, "diff", "--cached", "--name-only", "--no-renames")
