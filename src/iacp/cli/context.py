"""What a command takes from where it is run: the hub, the repository, and paths on disk."""

import os
import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from iacp.checkout.discovery import around
from iacp.local.repositories import Enabled, enabled_around, name_of
from iacp.protocol.answers import Page
from iacp.protocol.fields import GENERAL
from iacp.protocol.records import Checkout
from iacp.protocol.resources import canonical
from iacp.sdk import Client
from iacp.sdk.endpoint import Settings

P = TypeVar("P", bound=Page)

_HAS_KIND = re.compile(r"[A-Za-z][\w-]*:")
# A person would rather hear at once that the hub is down.
SETTINGS = Settings(patience=0.5)


def hub() -> Client:
    """It stays open, since the process ends with the command."""
    return Client(patience=SETTINGS.patience)


def checkout() -> Checkout | None:
    found = enabled_around(os.getcwd()) or ((here := around(os.getcwd())) and Enabled(here, name_of(here)))
    return Checkout.model_validate(found.as_json()) if found else None


def channel() -> str:
    return here.repo if (here := checkout()) else GENERAL


def resources(names: list[str]) -> list[str]:
    """A path is taken from the current folder, and one that is a folder on disk covers what is below it."""
    here = None if all(_HAS_KIND.match(name) for name in names) else checkout()

    def resolve(name: str) -> str:
        if _HAS_KIND.match(name) or here is None or not name:
            return canonical(name, here)
        is_folder = name.endswith("/") or os.path.isdir(name)
        return canonical(os.path.realpath(name) + "/" * is_folder, here)

    return [resolve(name) for name in names]


def pages(listing: Callable[..., P], **fields: object) -> Iterator[P]:
    yield (page := listing(**fields))
    while page.next:
        yield (page := listing(**fields, cursor=page.next))
