"""A script as the simple commands in it, each without its wrappers and with the folder that it runs in."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from itertools import islice

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from iacp.checkout.discovery import around
from iacp.checkout.shell.command import UNKNOWN, Command, Matched
from iacp.checkout.shell.variables import with_values
from iacp.checkout.shell.wrappers import SHELLS, unwrapped

_BASH = Language(tree_sitter_bash.language())
_LITERAL = {"word", "number", "raw_string", "string", "string_content", "concatenation", "command_name"}
_OWN_FOLDER = {"subshell", "command_substitution", "process_substitution"}
_REDIRECTIONS = {">": ">", ">|": ">", "&>": ">", ">>": ">>", "&>>": ">>", "<": "<"}
_ROOT = "$(git rev-parse --show-toplevel)"
# The end of `"$VENV/bin/pytest"`, whose folder alone is unknown.
_PROGRAM = re.compile(r'(/[\w.+-]+)"?\Z')
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<(-?)[ \t]*(?:'([^'\n]+)'|"([^"\n]+)"|\\?([\w.-]+))""")
_HERE_STRING = re.compile("(?<!<)<<<(?!<)")
_STAND_IN = re.compile(r"IACP_DOCUMENT_(\d+)")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_MATCHES = 1024
_DEEPEST = 100


def commands(script: str, folder: str) -> list[Command]:
    """What cannot be parsed is one unknown command."""
    return list(_Shell(folder, []).run(script, 0))


class _Shell:
    """`cd` and `export` change it for all that follows."""

    def __init__(self, folder: str, documents: list[str], variables: tuple[str, ...] = ()) -> None:
        self.folder = folder
        self.documents = documents
        self.variables = variables

    def run(self, script: str, depth: int) -> Iterator[Command]:
        root = Parser(_BASH).parse(self._without_documents(script).encode(errors="replace")).root_node
        if "$" in script and (filled_in := with_values(root)):
            root = Parser(_BASH).parse(filled_in).root_node
        yield from [Command([UNKNOWN], self.folder)] if root.has_error else self._walk(root, depth)

    def _without_documents(self, script: str) -> str:
        """The grammar fails on much that may follow `<<END` or stand before `<<<`, so each becomes a plain `<`."""
        done, lines = [], script.split("\n")
        while lines:
            line = lines.pop(0)
            for found in list(_HERE_DOCUMENT.finditer(line)):
                ends = [each.lstrip("\t") for each in lines] if found[1] else lines
                if (end := found[2] or found[3] or found[4]) in ends:
                    line = line.replace(found[0], f"<IACP_DOCUMENT_{len(self.documents)} ", 1)
                    self.documents.append("".join(f"{each}\n" for each in ends[: ends.index(end)]))
                    del lines[: ends.index(end) + 1]
            done.append(_HERE_STRING.sub("<", line))
        return "\n".join(done)

    def _walk(self, node: Node, depth: int) -> Iterator[Command]:
        if depth > _DEEPEST or node.type == "function_definition":
            yield Command([UNKNOWN], self.folder)
            return
        shell = _Shell(self.folder, self.documents, self.variables) if node.type in _OWN_FOLDER else self
        redirections = [child for child in node.named_children if child.type == "file_redirect"]
        for child in (each for each in node.named_children if each not in redirections):
            yield from shell._walk(child, depth + 1)
        if node.type == "declaration_command":
            self.variables += tuple(_text(each) for each in node.named_children)
        if node.type == "command":
            parts = [node.child_by_field_name("name"), *node.children_by_field_name("argument")]
            variables = tuple(_text(each) for each in node.named_children if each.type == "variable_assignment")
            words = [word for part in parts if part for word in self._expand(part)]
            yield from self._call(Command(words, self.folder, self.variables + variables, self._input(node)), depth)
        for redirection in redirections:
            yield from self._walk(redirection, depth + 1)
        if len(node.children_by_field_name("destination")) > 1:  # The rest are arguments of the command.
            yield Command([UNKNOWN], self.folder)
        if (target := node.child_by_field_name("destination")) and not _STAND_IN.match(_text(target)):
            for operator in (_REDIRECTIONS[each.type] for each in node.children if each.type in _REDIRECTIONS):
                yield Command([operator, *self._expand(target)], self.folder, self.variables)

    def _input(self, command: Node) -> str:
        # The grammar hangs a redirection on the whole list or pipeline that it ends.
        while command.parent and command.parent.type in ("list", "pipeline") and not command.next_named_sibling:
            command = command.parent
        given = (each for each in (command.parent or command).named_children if each.type == "file_redirect")
        numbers = (int(number) for each in given for number in _STAND_IN.findall(_text(each)))
        return next((self.documents[number] for number in numbers if number < len(self.documents)), "")

    def _call(self, command: Command, depth: int) -> Iterator[Command]:
        command = unwrapped(command)
        inner = _Shell(command.folder, self.documents, command.variables)
        match command.words:
            case ["cd" | "pushd", *_, target] if not target.startswith("-"):
                self.folder = os.path.join(self.folder, target)
            case ["cd" | "pushd" | "popd", *_]:
                self.folder = f"/{UNKNOWN}"
            case ["eval", *words] if UNKNOWN not in words:
                yield from self.run(" ".join(words), depth + 1)
            case [program, *words] if program in SHELLS and (script := _script_of(words, command.input)):
                yield from inner.run(script, depth + 1)
            case [_, *_]:
                yield command

    def _expand(self, node: Node) -> list[str]:
        """The words that it stands for, after braces, `~` and wildcards."""
        if _text(node).strip('"') == _ROOT and UNKNOWN not in self.folder and (checkout := around(self.folder)):
            return [checkout.root]
        if not _is_literal(node):
            found = _PROGRAM.search(_text(node)) if node.type == "command_name" else None
            return [UNKNOWN + found[1] if found else UNKNOWN]
        while node.type == "command_name":
            node = node.named_children[0]
        try:
            parts = node.named_children if node.type == "concatenation" else [node]
            pattern = "".join(map(_as_pattern, parts))
        except ValueError:
            return [UNKNOWN]
        return [word for each in islice(_unbraced(pattern), _MOST_MATCHES) for word in self._matches(each)]

    def _matches(self, pattern: str) -> list[str]:
        pattern = os.path.expanduser(pattern)
        word = re.sub(r"\[([][*?{},~])\]", r"\1", pattern)
        if UNKNOWN in self.folder or not glob.has_magic(pattern):
            return [word]
        matches = sorted(islice(glob.iglob(pattern, root_dir=self.folder), _MOST_MATCHES))
        return [word] if matches in ([], [word]) else [Matched(each) for each in matches]


def _script_of(arguments: list[str], input: str) -> str:
    """What a shell is given with `-c`, or else on its standard input."""
    words, is_given = iter(arguments), False
    for word in words:
        if not word.startswith(("-", "+")):
            return word if is_given and word != UNKNOWN else ""
        if not word.startswith("--"):
            is_given = is_given or "c" in word
            if word.endswith(("o", "O")):
                next(words, None)
    return input


def _as_pattern(part: Node) -> str:
    """What is quoted is put in brackets, where it means only itself."""

    def quoted(text: str) -> str:
        return re.sub(r"[][*?{},~]", r"[\g<0>]", text)

    if part.type in ("word", "number"):
        return re.sub(r"\\(.)", lambda escape: quoted(escape[1]), _text(part))
    return quoted("".join(shlex.split(_text(part))))


def _unbraced(pattern: str) -> Iterator[str]:
    hidden = re.sub(r"\[[{},]\]", "___", pattern)
    if not (found := _BRACES.search(hidden)):
        yield pattern
        return
    commas = [at for at in range(*found.span(1)) if hidden[at] == ","]
    bounds = zip([found.start(), *commas], [*commas, found.end() - 1], strict=True)
    for start, end in bounds:
        yield from _unbraced(pattern[: found.start()] + pattern[start + 1 : end] + pattern[found.end() :])


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _is_literal(node: Node) -> bool:
    return node.type in _LITERAL and all(map(_is_literal, node.named_children))
