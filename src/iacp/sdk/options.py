"""Keyword options, which a `TypedDict` declares and nothing else would check at run time."""

from collections.abc import Mapping, Sequence


def check_names(given: Mapping[str, object], declared: type) -> None:
    """A misspelt `leases` must not mean running with none."""
    if unknown := sorted(given.keys() - declared.__annotations__.keys()):
        raise TypeError(f"there is no option `{unknown[0]}`; there are {', '.join(declared.__annotations__)}")


def listed(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
