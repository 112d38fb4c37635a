"""Asking git."""

import subprocess


def git(folder: str, *arguments: str, timeout: float | None = None) -> str:
    """What it prints, or nothing if it fails or is slow."""
    command = ["git", "--no-optional-locks", "-C", folder, *arguments]
    try:
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=timeout, check=True)
    except (OSError, ValueError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace").rstrip("\n")
