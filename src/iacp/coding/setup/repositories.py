"""Which repositories IACP is on in. That is recorded in the data folder, and nothing in the repository."""

import os

from iacp.local import home, naming
from iacp.local.checkouts import WorkingCopy


def enable(copy: WorkingCopy, hub: str | None) -> str:
    """With all its worktrees, on a team's hub or the local one. Returns the repository's name."""
    name = naming.name_of(copy)
    home.host()
    machine = home.read(home.MACHINE_FILE)
    machine.setdefault("repositories", {})[copy.git_folder] = {"name": name, **({"hub": hub} if hub else {})}
    home.write(home.MACHINE_FILE, machine)
    return name


def disable(copy: WorkingCopy | None) -> list[str]:
    """One repository, or all. Returns the names of those that are still enabled and still on disk."""
    machine = home.read(home.MACHINE_FILE)
    enabled = machine.get("repositories", {})
    others = {folder: each for folder, each in enabled.items() if copy and folder != copy.git_folder}
    if others != enabled:
        home.write(home.MACHINE_FILE, {**machine, "repositories": others})
    return sorted({each["name"] for folder, each in others.items() if os.path.isdir(folder)})
