"""The name of an app or a widget, which goes into URIs, file names and HTML."""

import re


def checked(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
        raise ValueError(f"{name!r} cannot be a name: use up to 40 small letters, digits, hyphens and underscores.")
    return name
