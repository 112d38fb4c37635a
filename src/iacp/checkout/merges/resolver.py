"""Follows a name through imports, re-exports and base classes to its definition, in one state of a repository."""

from typing import NamedTuple

from iacp.checkout.merges.cache import remembered
from iacp.checkout.merges.history import LINK, History, Version
from iacp.checkout.merges.symbols import INSTANCE, Definition, Import, Language, Module, Reference, language_of

_DEEPEST = 25


class Found(NamedTuple):
    path: str
    name: str
    definition: Definition


class Missing(NamedTuple):
    """From that file. A module that is not in the repository is missing too."""

    path: str
    name: str


class _Package(NamedTuple):
    """A module, as an `importer` spells it. A package of Python's need have no file."""

    module: str
    importer: str
    path: str | None


# None where it cannot be told.
Outcome = Found | Missing | None


class Resolver:
    """`texts` stand in for some of the `files`. It notes each file that it has `consulted`."""

    def __init__(self, history: History, files: dict[str, Version], texts: dict[str, bytes] | None = None) -> None:
        self.consulted: set[str] = set()
        self._history = history
        self._files = files
        self._paths = frozenset(files)
        self._texts = texts or {}

    def source(self, path: str) -> bytes:
        return self._texts[path] if path in self._texts else self._history.content(self._files.get(path))

    def module(self, path: str) -> Module:
        self.consulted.add(path)
        if not (language := language_of(path)) or self._files[path].mode == LINK:
            return Module(is_open=True)
        key = ("module", path, self._texts.get(path) or self._files[path])
        return remembered(key, lambda: language.parse(path, self.source(path)))

    def resolve(self, path: str, reference: Reference, is_called: bool = False) -> Outcome:
        """For a class that `is_called`, its constructor's signature comes with it."""
        found = self._follow(path, reference, 0)
        if isinstance(found, _Package):
            return Found(found.path, found.module, Definition(1)) if found.path else Missing(path, found.module)
        if is_called and isinstance(found, Found) and found.definition.members is not None:
            is_made = reference.members[-1:] == (INSTANCE,)
            maker = None if is_made else self._member(found, _language(found.path).CONSTRUCTOR, 0)
            return maker._replace(name=found.name) if isinstance(maker, Found) else found
        return found

    def _follow(self, path: str, reference: Reference, depth: int) -> Outcome | _Package:
        if depth > _DEEPEST:
            return None
        found: Outcome | _Package
        if isinstance(root := reference.root, Import):
            found, names = self._package(root.module, path), (*root.names, *reference.members)
        else:
            found, names = self._look_up(path, root, is_inside=True, depth=depth), reference.members
        for name in names:
            if isinstance(found, _Package):
                found = self._export(found, name, depth)
            elif isinstance(found, Found) and found.definition.members is None:
                return found._replace(definition=Definition(found.definition.line))
            elif isinstance(found, Found) and name != INSTANCE:
                found = self._member(found, name, depth)
        return found

    def _package(self, module: str, importer: str) -> _Package:
        path = _language(importer).locate(module, importer, self._paths)
        self.consulted |= {path} if path else set()
        return _Package(module, importer, path)

    def _export(self, package: _Package, name: str, depth: int) -> Outcome | _Package:
        inner = _language(package.importer).inside(package.module, name)
        below = self._package(inner, package.importer) if inner else None
        # `from . import x` in a package's own file names the module, and not itself.
        found = (
            self._look_up(package.path, name, False, depth + 1)
            if package.path
            else Missing(package.importer, package.module)
        )
        return below if below and not isinstance(found, Found) and (below.path or not package.path) else found

    def _look_up(self, path: str, name: str, is_inside: bool, depth: int) -> Outcome | _Package:
        module = self.module(path)
        match (module.names if is_inside else module.exports).get(name):
            case Definition() as definition:
                return Found(path, name, definition)
            case Reference() as reference:
                return self._follow(path, reference, depth + 1)
        is_open = module.is_open or depth > _DEEPEST or (is_inside and name in _language(path).BUILT_IN)
        for star in module.stars if not is_open and (not is_inside or module.names is module.exports) else ():
            package = self._package(star, path)
            found = self._look_up(package.path, name, False, depth + 5) if package.path else None
            if found and not isinstance(found, Missing):
                return found
            is_open = is_open or found is None
        return None if is_open else Missing(path, name)

    def _member(self, owner: Found, name: str, depth: int) -> Outcome:
        if owner.definition.members is None or depth > _DEEPEST:
            return None
        if member := owner.definition.members.get(name):
            return Found(owner.path, f"{owner.name}.{name}", member)
        for base in owner.definition.bases:
            parent = self._follow(owner.path, base, depth + 1)
            if base.root == "object":
                continue
            # What a class from elsewhere has is not known.
            if not isinstance(
                found := self._member(parent, name, depth + 1) if isinstance(parent, Found) else None, Missing
            ):
                return found
        return Missing(owner.path, f"{owner.name}.{name}")


def _language(path: str) -> Language:
    language = language_of(path)
    assert language, "Only a file that was parsed has anything to follow."
    return language
