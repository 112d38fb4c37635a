"""A script as the simple commands in it, each with the folder that it runs in."""

import glob
import os
import shlex
from collections.abc import Iterator
from itertools import dropwhile, islice

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from iacp.checkout.shell.command import UNKNOWN, Command, Matched

_BASH = Language(tree_sitter_bash.language())
_LITERAL = {"word", "number", "raw_string", "string", "string_content", "concatenation", "command_name"}
_OWN_FOLDER = {"subshell", "command_substitution", "process_substitution"}
_WRITING = {">", ">>", ">|", "&>", "&>>"}
_WRAPPERS = {"sudo", "env", "command", "exec", "nohup", "time"}
_MOST_MATCHES = 1024


def commands(script: str, folder: str) -> Iterator[Command]:
    root = Parser(_BASH).parse(script.encode(errors="replace")).root_node
    return iter(()) if root.has_error else _walk(root, [folder])


def _walk(node: Node, here: list[str]) -> Iterator[Command]:
    """`here` holds the current folder, which `cd` changes for all that follows in the same shell."""
    if node.type == "function_definition":
        return
    if node.type in _OWN_FOLDER:
        here = here.copy()
    for child in node.named_children:
        yield from _walk(child, here)
    if node.type == "command":
        parts = [node.child_by_field_name("name"), *node.children_by_field_name("argument")]
        yield from _run([word for part in parts if part for word in _expand(part, here[0])], here)
    elif (target := node.child_by_field_name("destination")) and _WRITING & {each.type for each in node.children}:
        yield Command([">", *_expand(target, here[0])], here[0])


def _run(words: list[str], here: list[str]) -> Iterator[Command]:
    words = list(dropwhile(lambda word: word in _WRAPPERS or "=" in word, words))
    match [os.path.basename(words[0]), *words[1:]] if words else []:
        case ["cd" | "pushd", target] if target != "-":
            here[0] = os.path.join(here[0], target)
        case ["cd" | "pushd" | "popd", *_]:
            here[0] = f"/{UNKNOWN}"
        case ["timeout", _, *wrapped]:
            yield from _run(wrapped, here)
        case ["sh" | "bash" | "zsh", "-c" | "-lc" | "-ec", script, *_]:
            yield from commands(script, here[0])
        case [program, *arguments]:
            yield Command([program, *arguments], here[0])


def _expand(node: Node, folder: str) -> list[str]:
    text = (node.text or b"").decode()
    if not _is_literal(node) or ("{" in text and node.type == "concatenation"):
        return [UNKNOWN]
    try:
        (word,) = shlex.split(text)
    except ValueError:
        return [UNKNOWN]
    if {"'", '"', "\\"} & set(text) or UNKNOWN in folder:
        return [word]
    word = os.path.expanduser(word)
    matches = sorted(islice(glob.iglob(word, root_dir=folder), _MOST_MATCHES))
    return [word] if matches in ([], [word]) else [Matched(each) for each in matches]


def _is_literal(node: Node) -> bool:
    return node.type in _LITERAL and all(map(_is_literal, node.named_children))
