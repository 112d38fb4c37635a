"""What a source file defines, imports and uses, in terms that every language has."""

import pkgutil
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import NamedTuple, Protocol

from tree_sitter import Node

# Among the members of a reference: what a call of the class before it gives.
INSTANCE = "()"
_LANGUAGES = "iacp.checkout.merges.languages"


class Arguments(NamedTuple):
    placed: int
    keywords: frozenset[str] = frozenset()


class Signature(NamedTuple):
    """`positional` parameters in order, the `keywords` that may be given by name, and which are `required`."""

    positional: tuple[str, ...]
    required: frozenset[str]
    keywords: frozenset[str] = frozenset()
    takes_more: bool = False
    takes_any_keyword: bool = False

    def accepts(self, call: Arguments) -> bool:
        by_place = set(self.positional[: call.placed])
        return (
            (self.takes_more or call.placed <= len(self.positional))
            and (self.takes_any_keyword or call.keywords <= self.keywords - by_place)
            and self.required <= by_place | call.keywords
        )


class Import(NamedTuple):
    """Another module as it is spelt here, and the names to follow from there."""

    module: str
    names: tuple[str, ...] = ()


class Reference(NamedTuple):
    """A name at the top of this file, or an import, and the members to follow from there."""

    root: str | Import
    members: tuple[str, ...] = ()


@dataclass
class Definition:
    """Only a class has `members`, and `bases`. Calls are checked only if it has a `signature`."""

    line: int
    signature: Signature | None = None
    members: "dict[str, Definition] | None" = None
    bases: list[Reference] = field(default_factory=list)


class Use(NamedTuple):
    """`call` is None if it is not called, or with arguments that cannot be counted."""

    reference: Reference
    line: int
    call: Arguments | None = None


@dataclass
class Module:
    """`names` are seen inside it, and `exports` from outside, with all that the modules in `stars` export.

    One that `is_open` may have more than can be read from it.
    """

    names: dict[str, Definition | Reference] = field(default_factory=dict)
    exports: dict[str, Definition | Reference] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    is_open: bool = False


class Language(Protocol):
    SUFFIXES: tuple[str, ...]
    # Names that are there without being defined.
    BUILT_IN: Container[str]
    # The member that a call of a class calls.
    CONSTRUCTOR: str

    def parse(self, path: str, source: bytes) -> Module: ...

    def locate(self, module: str, importer: str, files: frozenset[str]) -> str | None:
        """The file of a module, as that file spells it. None if it is not in the repository."""

    def inside(self, module: str, name: str) -> str | None:
        """How the module is spelt that a package has under that name, where packages have such."""


def language_of(path: str) -> Language | None:
    return next((each for each in _languages() if path.endswith(each.SUFFIXES)), None)


@cache
def _languages() -> list[Language]:
    names = (each.name for each in pkgutil.iter_modules(import_module(_LANGUAGES).__path__))
    return [import_module(f"{_LANGUAGES}.{name}") for name in names]


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def below(node: Node, stop_at: Container[str] = ()) -> Iterator[Node]:
    """All that is inside it. A node of a type to `stop_at` is given, but not entered."""
    pending = node.named_children[::-1]
    while pending:
        yield (inner := pending.pop())
        pending += () if inner.type in stop_at else inner.named_children[::-1]
