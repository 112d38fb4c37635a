"""Python. A name that a function binds anywhere is taken to be its own everywhere in it."""

import builtins
import posixpath
from collections.abc import Iterator
from functools import lru_cache

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from iacp.checkout.merges.symbols import (
    INSTANCE,
    Arguments,
    Definition,
    Import,
    Module,
    Reference,
    Signature,
    Use,
    below,
    line_of,
    text,
)

SUFFIXES = (".py",)
BUILT_IN = frozenset(dir(builtins))
CONSTRUCTOR = "__init__"

_GRAMMAR = Language(tree_sitter_python.language())
_FUNCTIONS = {"function_definition", "lambda"}
_SCOPES = {*_FUNCTIONS, "class_definition"}
_IMPORTS = {"import_statement", "import_from_statement"}
_TARGETS = {"assignment": "left", "for_statement": "left", "for_in_clause": "left", "named_expression": "name"}
_PATTERNS = {"parameters", "lambda_parameters", "as_pattern_target", "case_pattern", "type_parameter"}
_PLAIN_DECORATORS = {"@staticmethod", "@classmethod"}

# What a name in a function stands for. None where that cannot be known.
_Locals = dict[str, Reference | None]


def parse(path: str, source: bytes) -> Module:
    root = Parser(_GRAMMAR).parse(source).root_node
    if root.has_error:
        return Module(is_open=True)
    module = Module()
    for name, node in _bound_in(root, stop_at=_SCOPES):
        # Which of two definitions counts is decided when it runs.
        module.names[name] = Definition(line_of(node)) if name in module.names else _meaning(name, node)
    declared = (each for node in below(root) if node.type == "global_statement" for each in node.named_children)
    module.names = {text(each): Definition(line_of(each)) for each in declared} | module.names
    module.exports = module.names
    module.stars = [
        text(node.parent.child_by_field_name("module_name"))
        for node in below(root, _SCOPES)
        if node.type == "wildcard_import" and node.parent
    ]
    module.is_open = "__getattr__" in module.names or b"globals()" in source or b"sys.modules[__name__]" in source
    module.uses = list(_uses(root, {}, None))
    return module


def locate(module: str, importer: str, files: frozenset[str]) -> str | None:
    name, folder = module.lstrip("."), posixpath.dirname(importer)
    if dots := len(module) - len(name):
        roots = [posixpath.join(folder, *[".."] * (dots - 1))]
    else:
        above = [folder[:at] for at in range(len(folder), -1, -1) if at in (0, len(folder)) or folder[at] == "/"]
        roots = [each for each in above if posixpath.join(each, "__init__.py") not in files]
        roots += [*(posixpath.join(each, "src") for each in above), *_homes(files).get(name.partition(".")[0], ())]
    stems = (posixpath.join(root, *name.split(".")) for root in roots)
    candidates = (
        posixpath.normpath(each) for stem in stems for each in (posixpath.join(stem, "__init__.py"), f"{stem}.py")
    )
    return next((each for each in candidates if each in files), None)


def inside(module: str, name: str) -> str:
    return f"{module}{name}" if module.endswith(".") else f"{module}.{name}"


@lru_cache(maxsize=8)
def _homes(files: frozenset[str]) -> dict[str, list[str]]:
    """The folder around each outermost package whose name no other has."""
    packages = {posixpath.dirname(each) for each in files if each.endswith("/__init__.py")}
    found: dict[str, list[str]] = {}
    for home, name in (posixpath.split(each) for each in packages if posixpath.dirname(each) not in packages):
        found.setdefault(name, []).append(home)
    return {name: homes for name, homes in found.items() if len(homes) == 1}


def _bound_in(scope: Node, stop_at: set[str]) -> Iterator[tuple[str, Node]]:
    """Each name with what binds it."""
    for node in below(scope, stop_at):
        if node.type in ("function_definition", "class_definition"):
            yield text(node.child_by_field_name("name")), node
        elif node.type in _IMPORTS:
            yield from ((name, node) for name in _imported(node))
        elif node.type in (*_TARGETS, *_PATTERNS, "type_alias_statement"):
            target = node if node.type in _PATTERNS else node.child_by_field_name(_TARGETS.get(node.type, "left"))
            yield from ((text(each), node) for each in _targets(target))


def _targets(node: Node | None) -> Iterator[Node]:
    if node and node.type == "identifier":
        yield node
    elif node and node.type in ("default_parameter", "typed_parameter", "typed_default_parameter"):
        yield from _targets(node.named_children[0])
    elif node and node.type not in ("attribute", "subscript"):
        yield from (each for child in node.named_children for each in _targets(child))


def _imported(statement: Node) -> dict[str, Import]:
    source, found = text(statement.child_by_field_name("module_name")), {}
    for each in statement.children_by_field_name("name"):
        name, alias = text(each.child_by_field_name("name") or each), text(each.child_by_field_name("alias"))
        top = name.partition(".")[0]
        found[alias or top] = Import(source, (name,)) if source else Import(name if alias else top)
    return found


def _meaning(name: str, node: Node) -> Definition | Reference:
    return Reference(_imported(node)[name]) if node.type in _IMPORTS else _definition(node, is_method=False)


def _definition(node: Node, is_method: bool) -> Definition:
    around = node.parent.named_children if node.parent and node.parent.type == "decorated_definition" else []
    decorators = {text(each) for each in around if each.type == "decorator"}
    if node.type == "function_definition" and decorators <= _PLAIN_DECORATORS:
        return Definition(line_of(node), _signature(node, is_method and "@staticmethod" not in decorators))
    if node.type != "class_definition" or not (body := node.child_by_field_name("body")):
        return Definition(line_of(node))
    members: dict[str, Definition] = {}
    for name, each in _bound_in(body, stop_at=_SCOPES):
        members[name] = Definition(line_of(each)) if name in members else _definition(each, is_method=True)
    assigned = (each.child_by_field_name("left") for each in below(body) if each.type == "assignment")
    for target in (
        each for left in assigned if left for each in (left, *left.named_children) if each.type == "attribute"
    ):
        members[text(target.child_by_field_name("attribute"))] = Definition(line_of(target))
    if decorators:  # Such as `dataclass`, which writes one.
        members[CONSTRUCTOR] = Definition(line_of(node))
    bases = node.child_by_field_name("superclasses")
    chains = (_chain(each.child_by_field_name("value") or each) for each in (bases.named_children if bases else ()))
    known = [Reference(chain[0], tuple(chain[1:])) for chain in chains if chain]
    return Definition(line_of(node), members=None if "__getattr__" in members else members, bases=known)


def _signature(function: Node, is_bound: bool) -> Signature:
    positional, required, keywords = list[str](), set[str](), set[str]()
    is_past_star = takes_more = takes_any_keyword = False
    parameters = function.child_by_field_name("parameters")
    for each in (each for each in (parameters.named_children if parameters else ()) if each.type != "comment"):
        if (spelt := text(each)).startswith("**"):
            takes_any_keyword = True
        elif spelt.startswith("*"):
            is_past_star, takes_more = True, spelt != "*"
        elif spelt == "/":
            keywords.clear()
        elif is_bound and not is_past_star:
            is_bound = False
        else:
            keywords.add(name := text(next(_targets(each), None)))
            positional += [] if is_past_star else [name]
            required |= set() if "default" in each.type else {name}
    return Signature(tuple(positional), frozenset(required), frozenset(keywords), takes_more, takes_any_keyword)


def _uses(scope: Node, known: _Locals, owner: str | None) -> Iterator[Use]:
    """`owner` is the class at the top of the file whose body this is."""
    for node in below(scope, {*_SCOPES, *_IMPORTS, "attribute"}):
        if node.type in _FUNCTIONS:
            yield from _uses(node, known | _locals(node, owner, known), None)
        elif node.type == "class_definition":
            own = dict.fromkeys(name for name, _ in _bound_in(node, stop_at=_SCOPES))
            is_at_top = scope.type == "module"
            yield from _uses(
                node, known if is_at_top else known | own, text(node.child_by_field_name("name")) if is_at_top else None
            )
        elif node.type in _IMPORTS and not _is_optional(node):
            yield from _uses_of_import(node)
        elif node.type == "attribute" and not _chain(node):
            yield from _uses(node, known, None)
        elif (chain := _chain(node)) and not _is_a_label(node) and (start := known.get(chain[0], Reference(chain[0]))):
            yield Use(
                Reference(start.root, (*start.members, *chain[1:])), line_of(node), _arguments(node, chain, known)
            )


def _locals(function: Node, owner: str | None, outer: _Locals) -> _Locals:
    found: _Locals = {}
    for name, node in _bound_in(function, stop_at=_SCOPES):
        made = (
            node.child_by_field_name("right")
            if node.type == "assignment" and text(node.child_by_field_name("left")) == name
            else None
        )
        chain = _chain(made.child_by_field_name("function")) if made and made.type == "call" else []
        if name in found:
            found[name] = None
        elif node.type in _IMPORTS:
            found[name] = Reference(_imported(node)[name])
        elif owner and name in ("self", "cls"):
            found[name] = Reference(owner, (INSTANCE,))
        elif chain and (start := (outer | found).get(chain[0], Reference(chain[0]))):
            found[name] = Reference(start.root, (*start.members, *chain[1:], INSTANCE))
        else:
            found[name] = None
    return found


def _uses_of_import(statement: Node) -> Iterator[Use]:
    source = text(statement.child_by_field_name("module_name"))
    for each in statement.children_by_field_name("name"):
        name = text(each.child_by_field_name("name") or each)
        yield Use(Reference(Import(source, (name,)) if source else Import(name)), line_of(each))


def _is_optional(statement: Node) -> bool:
    around = statement.parent and statement.parent.parent
    return bool(around and around.type in ("try_statement", "except_clause"))


def _is_a_label(node: Node) -> bool:
    """A name that is being given, and not looked up."""
    parent = node.parent
    fields = ("name", "attribute", "left") if parent and parent.type in ("assignment", "attribute") else ("name",)
    return bool(parent and node in map(parent.child_by_field_name, fields))


def _chain(node: Node | None) -> list[str]:
    """`a.b.c` as its names. Empty for anything else."""
    if node and node.type == "attribute" and (start := _chain(node.child_by_field_name("object"))):
        return [*start, text(node.child_by_field_name("attribute"))]
    return [text(node)] if node and node.type == "identifier" else []


def _arguments(callee: Node, chain: list[str], known: _Locals) -> Arguments | None:
    call = callee.parent
    given = call.child_by_field_name("arguments") if call and call.type == "call" else None
    if not given or given.type != "argument_list" or any("splat" in each.type for each in given.named_children):
        return None
    each = [each for each in given.named_children if each.type != "comment"]
    keywords = frozenset(text(one.child_by_field_name("name")) for one in each if one.type == "keyword_argument")
    # Through its class, a method is given `self` by hand.
    passes_self = len(chain) > 1 and chain[0] not in known and each and text(each[0]) == "self"
    return None if passes_self else Arguments(len(each) - len(keywords), keywords)
