"""The commit check, which `iacp setup --git` has git run."""

import os

import typer

from iacp.checkout.git import GitError, staged_paths
from iacp.cli.output import complain
from iacp.coding.session import is_off
from iacp.coding.setup.git_hook import REFUSED
from iacp.local.repositories import enabled_around
from iacp.protocol import limits
from iacp.protocol.records import Checkout
from iacp.sdk import Client, IacpError


def precommit() -> None:
    """Check the staged files against others' leases. `iacp setup --git` has git run this."""
    enabled = enabled_around(os.getcwd())
    # What a merge has staged is not the committer's to leave out.
    if enabled is None or is_off() or enabled.checkout.is_merging or os.environ.get("IACP_FORCE") == "1":
        return
    try:
        with Client(timeout=2, patience=0) as hub:
            if hub.is_read_only:
                raise IacpError("unknown_agent", "It cannot be told which agent commits.", "")
            here, staged = Checkout.model_validate(enabled.as_json()), staged_paths(".")
            for start in range(0, len(staged), limits.RESOURCES):
                if (found := hub.leases.conflicts(checkout=here, paths=staged[start : start + limits.RESOURCES])).text:
                    complain(f"{found.text} {found.commit_advice}")
                    raise typer.Exit(REFUSED)
    except (IacpError, GitError) as error:
        complain(f"This commit was not checked against leases. {getattr(error, 'detail', error)}")
