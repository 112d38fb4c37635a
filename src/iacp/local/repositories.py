"""Which repositories IACP is on in. That is recorded in the data folder, and nothing in the repository."""

import os

from iacp.checkout.discovery import Checkout, around
from iacp.local import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Enabled:
    """A checkout of a repository that IACP is on in. `hub` is None for the local one."""

    def __init__(self, checkout: Checkout, name: str, hub: str | None = None) -> None:
        self.checkout = checkout
        self.name = name
        self.hub = hub

    def as_json(self) -> dict[str, str]:
        """The checkout as the hub is told of it."""
        branch = self.checkout.branch
        return {"repo": self.name, "root": self.checkout.root, **({"branch": branch} if branch else {})}


def enabled_around(path: str) -> Enabled | None:
    """The innermost, so that a submodule counts as part of its parent."""
    while checkout := around(path):
        if found := if_enabled(checkout):
            return found
        if checkout.root == "/":
            break
        path = os.path.dirname(checkout.root)
    return None


def if_enabled(checkout: Checkout) -> Enabled | None:
    found = home.read(home.MACHINE_FILE).get("repositories", {}).get(checkout.git_folder)
    return Enabled(checkout, found["name"], found.get("hub")) if found else None


def has_enabled_below(folder: str) -> bool:
    above = os.path.realpath(folder).rstrip("/") + "/"
    return any(git_folder.startswith(above) for git_folder in recorded())


def hub_for(folder: str) -> str | None:
    """Its repository's or, outside any, this machine's default."""
    return enabled.hub if (enabled := enabled_around(folder)) else home.read(home.MACHINE_FILE).get("hub")


def enable(checkout: Checkout, hub: str | None, chosen_name: str | None = None) -> str:
    """With all its worktrees, on a team's hub or the local one. Returns the repository's name."""
    from iacp.local.naming import Naming

    naming = Naming(checkout.git_folder)
    home.host()
    machine = home.read(home.MACHINE_FILE)
    record = machine.setdefault("repositories", {}).get(checkout.git_folder, {}) | {"hub": hub}
    if chosen_name:
        record |= {"name": chosen_name, "is_named": True}
    # While its remote stays the same it keeps the name under which it has a channel, notes and teammates.
    elif not record.get("is_named") and record.get("name") != naming.literal:
        record["name"] = naming.best
    machine["repositories"][checkout.git_folder] = {key: value for key, value in record.items() if value}
    home.write(home.MACHINE_FILE, machine)
    return str(record["name"])


def recorded() -> "dict[str, dict[str, Any]]":
    """What set-up noted of each enabled clone, by its git folder."""
    return dict(home.read(home.MACHINE_FILE).get("repositories", {}))


def expect_commit_check(checkout: Checkout) -> None:
    """So that `iacp doctor` can tell a check that is gone from one that was never wanted."""
    machine = home.read(home.MACHINE_FILE)
    if record := machine.get("repositories", {}).get(checkout.git_folder):
        record["checks_commits"] = True
        home.write(home.MACHINE_FILE, machine)


def disable(checkout: Checkout | None) -> list[str]:
    """One repository, or all. Returns the names of those that are still enabled and still on disk."""
    machine = home.read(home.MACHINE_FILE)
    enabled = machine.get("repositories", {})
    others = {folder: each for folder, each in enabled.items() if checkout and folder != checkout.git_folder}
    if others != enabled:
        home.write(home.MACHINE_FILE, {**machine, "repositories": others})
    return sorted({each["name"] for folder, each in others.items() if os.path.isdir(folder)})


def name_of(checkout: Checkout) -> str:
    """The name under which every clone and worktree is known: its remote's, or else its folder's."""
    from iacp.local.naming import Naming

    return Naming(checkout.git_folder).best


def doubt_about_name(checkout: Checkout) -> tuple[str, str] | None:
    """Why an enabled clone may not meet its teammates', and what to do. None once a person has named it."""
    from iacp.local.naming import Naming

    record = recorded()[checkout.git_folder]
    return None if record.get("is_named") else Naming(checkout.git_folder).doubt(record["name"])
