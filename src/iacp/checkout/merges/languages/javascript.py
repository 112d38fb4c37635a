"""JavaScript and TypeScript, with ES modules or CommonJS. A name that a function binds is its own everywhere in it."""

import posixpath
import re
from collections.abc import Iterator

import tree_sitter_typescript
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

SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
BUILT_IN = frozenset({"fetch", "URL", "URLSearchParams", "Buffer", "Promise", "process", "crypto", "performance"})
CONSTRUCTOR = "constructor"

# TSX reads JavaScript too, but not TypeScript's `<T>x`.
_TYPESCRIPT = Language(tree_sitter_typescript.language_typescript())
_TSX = Language(tree_sitter_typescript.language_tsx())
_FUNCTIONS = {"function_declaration", "generator_function_declaration", "function_expression", "arrow_function"}
_CLASSES = {"class_declaration", "abstract_class_declaration", "class"}
_TYPES = {"interface_declaration", "type_alias_declaration", "enum_declaration", "internal_module"}
_DECLARATIONS = {*_FUNCTIONS, *_CLASSES, *_TYPES, "function_signature"}
_SCOPES = {*_DECLARATIONS, "method_definition", "generator_function"}
_NAMES = {"identifier", "type_identifier", "shorthand_property_identifier"}
_CHAINS = {"member_expression": ("object", "property"), "nested_type_identifier": ("module", "name")}
_BINDERS = {
    **dict.fromkeys(["variable_declarator", "type_parameter", "mapped_type_clause"], "name"),
    **dict.fromkeys(["required_parameter", "optional_parameter"], "pattern"),
    **dict.fromkeys(["arrow_function", "catch_clause"], "parameter"),
    "for_in_statement": "left",
}
_COMMON_EXPORT = re.compile(r"(?:module\.)?exports(?:\.(\w+))?")

_Locals = dict[str, Reference | None]


def parse(path: str, source: bytes) -> Module:
    root = Parser(_TYPESCRIPT if path.endswith("ts") else _TSX).parse(source).root_node
    if root.has_error:
        return Module(is_open=True)
    module = Module()
    for name, node in _bound_in(root):
        # Two are overloads, or a type and a value.
        module.names[name] = Definition(line_of(node)) if name in module.names else _meaning(name, node)
    for statement in root.named_children:
        if statement.type == "import_statement":
            _read_import(statement, module)
        elif statement.type == "export_statement":
            _read_export(statement, module)
        elif statement.type == "expression_statement" and statement.named_children[0].type == "assignment_expression":
            _read_common_export(statement.named_children[0], module)
    module.uses += _uses(root, {})
    return module


def locate(module: str, importer: str, files: frozenset[str]) -> str | None:
    """By a relative path, or by the usual aliases `@/` and `~/` for a project's own sources."""
    folder = posixpath.dirname(importer)
    if module.startswith(("@/", "~/")):
        above = [folder[:at] for at in range(len(folder), -1, -1) if at in (0, len(folder)) or folder[at] == "/"]
        paths = [posixpath.join(each, source, module[2:]) for each in above for source in ("src", "")]
    else:
        paths = [posixpath.join(folder, module)] if module.startswith(".") else []
    for path in map(posixpath.normpath, paths):
        # TypeScript names a file by what it is compiled to.
        stems = (re.sub(r"\.[cm]?jsx?$", "", path), posixpath.normpath(f"{path}/index"))
        candidates = [path, *(stem + suffix for stem in stems for suffix in (*SUFFIXES, ".d.ts"))]
        if found := next((each for each in candidates if each in files), None):
            return found
    return None


def inside(module: str, name: str) -> None:
    return None


def _read_import(statement: Node, module: Module) -> None:
    source = text(statement.child_by_field_name("source"))[1:-1]
    for node in below(statement, {"import_specifier", "namespace_import"}):
        if node.type == "import_specifier":
            name = text(node.child_by_field_name("name"))
            local, imported = text(node.child_by_field_name("alias")) or name, Import(source, (name,))
        elif node.type == "namespace_import":
            local, imported = text(node.named_children[0]), Import(source)
        elif node.type == "identifier":
            local, imported = text(node), Import(source, ("default",))
        else:
            continue
        module.names[local] = Reference(imported)
        module.uses.append(Use(Reference(imported), line_of(node)))


def _read_export(statement: Node, module: Module) -> None:
    source = text(statement.child_by_field_name("source"))[1:-1]
    declaration, value = statement.child_by_field_name("declaration"), statement.child_by_field_name("value")
    if any(each.type == "default" for each in statement.children):
        name = text(declaration.child_by_field_name("name")) if declaration else ""
        module.exports["default"] = Reference(name) if name else _value(value or statement)
    elif declaration:
        module.exports |= {name: Reference(name) for name, _ in _bound_in(statement)}
    elif namespace := next((each for each in statement.named_children if each.type == "namespace_export"), None):
        module.exports[text(namespace.named_children[-1]) if namespace.named_children else "default"] = Reference(
            Import(source)
        )
    elif source and any(each.type == "*" for each in statement.children):
        module.stars.append(source)
    else:
        module.is_open = module.is_open or any(each.type == "=" for each in statement.children)
        for specifier in (each for each in below(statement) if each.type == "export_specifier"):
            name = text(specifier.child_by_field_name("name"))
            reference = Reference(Import(source, (name,)) if source else name)
            module.exports[text(specifier.child_by_field_name("alias")) or name] = reference
            module.uses.append(Use(reference, line_of(specifier)))


def _read_common_export(assignment: Node, module: Module) -> None:
    target, value = (
        _COMMON_EXPORT.fullmatch(text(assignment.child_by_field_name("left"))),
        assignment.child_by_field_name("right"),
    )
    if not (target and value):
        return
    if target[1]:
        module.exports[target[1]] = _value(value)
        return
    module.exports["default"] = Definition(line_of(value))
    module.is_open = (
        module.is_open or value.type != "object" or any(each.type == "spread_element" for each in value.named_children)
    )
    for entry in value.named_children if value.type == "object" else ():
        key = entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry
        module.exports[text(key).strip("'\"")] = _value(entry.child_by_field_name("value") or entry)


def _bound_in(scope: Node) -> Iterator[tuple[str, Node]]:
    """Each name with what binds it."""
    for node in (scope, *below(scope, _SCOPES)):
        if node.type in _DECLARATIONS and (name := node.child_by_field_name("name")):
            yield from [] if node is scope and node.type.endswith("_declaration") else [(text(name), node)]
        if node.type in _BINDERS and (node is scope or node.type not in _SCOPES):
            target = node.child_by_field_name(_BINDERS[node.type])
            inner = (target, *below(target)) if target else ()
            yield from (
                (text(each), node) for each in inner if each.type in _NAMES or each.type.endswith("identifier_pattern")
            )


def _meaning(name: str, node: Node) -> Definition | Reference:
    target, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    if node.type != "variable_declarator" or not (target and value):
        return _value(node)
    if required := re.fullmatch(r"""require\(\s*['"](.+)['"]\s*\)""", text(value)):
        pairs = (each for each in target.named_children if text(each.child_by_field_name("value")) == name)
        original = next((text(each.child_by_field_name("key")) for each in pairs), name)
        return Reference(Import(required[1], () if target.type == "identifier" else (original,)))
    is_plain = target.type == "identifier" and not node.child_by_field_name("type") and value.type not in _NAMES
    return _value(value) if is_plain else Definition(line_of(node))


def _value(node: Node) -> Definition | Reference:
    return Reference(text(node)) if node.type in _NAMES else _definition(node)


def _definition(node: Node) -> Definition:
    if node.type in (*_FUNCTIONS, "method_definition") and not {"get", "set"} & {each.type for each in node.children}:
        return Definition(line_of(node), _signature(node))
    if node.type not in _CLASSES or not (body := node.child_by_field_name("body")):
        return Definition(line_of(node))
    members: dict[str, Definition] = {}
    for member in body.named_children:
        name = text(member.child_by_field_name("name"))
        members[name] = Definition(line_of(member)) if name in members else _definition(member)
    # Fields that the code assigns, or that a constructor declares among its parameters.
    for each in below(body):
        if each.type == "assignment_expression" and (chain := _chain(each.child_by_field_name("left")))[:1] == ["this"]:
            members[chain[-1]] = Definition(line_of(each))
        elif each.type.endswith("_parameter") and each.children[0].type in ("accessibility_modifier", "readonly"):
            members[text(each.child_by_field_name("pattern"))] = Definition(line_of(each))
    chains = (
        _chain(each.child_by_field_name("value"))
        for each in below(node, {"class_body"})
        if each.type == "extends_clause"
    )
    return Definition(line_of(node), None, members, [Reference(each[0], tuple(each[1:])) for each in chains if each])


def _signature(function: Node) -> Signature | None:
    listed = function.child_by_field_name("parameters")
    if not listed or "arguments" in text(function.child_by_field_name("body")):
        return None
    parameters = [
        each
        for each in listed.named_children
        if each.type != "comment" and text(each.child_by_field_name("pattern")) != "this"
    ]
    named = [each for each in parameters if not text(each).startswith("...")]
    required = (
        str(at)
        for at, each in enumerate(named)
        if each.type == "required_parameter" and not each.child_by_field_name("value")
    )
    return Signature(tuple(map(str, range(len(named)))), frozenset(required), takes_more=named != parameters)


def _uses(scope: Node, known: _Locals) -> Iterator[Use]:
    for node in below(scope, {*_SCOPES, *_CHAINS, "import_statement", "export_clause"}):
        if node.type in _SCOPES:
            yield from _uses(node, known | _locals(node, known, is_at_top=scope.type == "program"))
        elif node.type in _CHAINS and not _chain(node):
            yield from _uses(node, known)
        elif (chain := _chain(node)) and (start := known.get(chain[0], Reference(chain[0]))):
            yield Use(Reference(start.root, (*start.members, *chain[1:])), line_of(node), _arguments(node))


def _locals(scope: Node, outer: _Locals, is_at_top: bool) -> _Locals:
    found: _Locals = {}
    if scope.type in _CLASSES:
        found["this"] = Reference(text(scope.child_by_field_name("name")), (INSTANCE,)) if is_at_top else None
    elif scope.type != "arrow_function" and not (scope.parent and scope.parent.type == "class_body"):
        found["this"] = None
    for name, node in _bound_in(scope):
        value = node.child_by_field_name("value") if text(node.child_by_field_name("name")) == name else None
        chain = _chain(value.child_by_field_name("constructor")) if value and name not in found else []
        start = (outer | found).get(chain[0], Reference(chain[0])) if chain else None
        found[name] = start and Reference(start.root, (*start.members, *chain[1:], INSTANCE))
    return found


def _chain(node: Node | None) -> list[str]:
    """`a.b.c` as its names. Empty for anything else."""
    if node and node.type in _CHAINS:
        start, member = map(node.child_by_field_name, _CHAINS[node.type])
        return [*chain, text(member)] if (chain := _chain(start)) else []
    return [text(node)] if node and (node.type in _NAMES or node.type == "this") else []


def _arguments(callee: Node) -> Arguments | None:
    call = callee.parent
    given = (
        call.child_by_field_name("arguments") if call and call.type in ("call_expression", "new_expression") else None
    )
    if not given or given.type != "arguments" or any(each.type == "spread_element" for each in given.named_children):
        return None
    return Arguments(sum(each.type != "comment" for each in given.named_children))
