"""Running git. It takes no optional lock, so that it never gets in the way of the user's own."""

import os
import subprocess


class GitError(Exception):
    """Git gave no answer, so nothing is known. It is missing, or took too long."""


class GitRefused(GitError):
    """Git ran, and said no."""


def git(folder: str, *arguments: str, timeout: float | None = None) -> bytes:
    command = ["git", "--no-optional-locks", "-C", folder, *arguments]
    try:
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise GitError(f"`git {arguments[0]}` took too long in {folder}.") from None
    except (OSError, ValueError) as error:
        raise GitError(f"Git cannot be run: {error}.") from None
    if done.returncode:
        raise GitRefused(f"`git {arguments[0]}` failed in {folder}: {os.fsdecode(done.stderr).strip()}")
    return done.stdout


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
