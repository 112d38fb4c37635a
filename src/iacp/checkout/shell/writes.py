"""The files that a plain command changes or shows. It loads no parser, so the hook can ask cheaply if it needs one.

A file is changed in one of five ways, which `work.activity.Call` explains.
"""

import os

from iacp.checkout.shell.command import UNKNOWN, Command, split_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Writes = dict[str, str]

_SED_SCRIPTS = ("-e", "-f", "--expression", "--file")
_GIT_VALUES = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--exec-path")
_PATCH_HEADINGS = {
    "*** Add File: ": "rewrite",
    "*** Update File: ": "edit",
    "*** Move to: ": "edit",
    "*** Delete File: ": "discard",
}
# Each with its options that take a value. The first two show the whole file.
_READERS = {"cat": (), "nl": ("-b", "-w", "-s", "-n", "-v"), "head": ("-n", "-c"), "tail": ("-n", "-c")}
_HARMLESS = {
    *("<", ":", "[", "test", "true", "false", "echo", "printf", "pwd", "sleep", "date", "which", "mkdir", "ls", "stat"),
    *("wc", "grep", "rg", "cut", "tr", "diff", "cmp", "basename", "dirname", "realpath", "file", "jq", *_READERS),
}
_HARMLESS_GIT = {"status", "diff", "log", "show", "blame", "grep", "rev-parse", "ls-files", "cat-file", "add", "fetch"}


def may_name_files(script: str) -> bool:
    """Most scripts hold none of these words."""
    return any(program in script for program in (*_WRITERS, *_READERS, "cd "))


def written_by(command: Command) -> "Writes":
    """By absolute path. One that ends in a slash is a folder with all that is in it."""
    program, *arguments = command.words
    names = _WRITERS[program](arguments, command) if program in _WRITERS else {}
    paths = {os.path.join(command.folder, name): way for name, way in names.items() if name}
    return {
        path.rstrip("/") + "/" if os.path.isdir(path) and not os.path.islink(path) else path: way
        for path, way in paths.items()
        if UNKNOWN not in path
    }


def read_by(command: Command) -> dict[str, bool]:
    """By absolute path, with whether it shows the whole file."""
    program, *arguments = command.words
    if program in _READERS:
        names = split_options(arguments, _READERS[program])[1]
    else:
        names = _edited_by_sed(arguments)[0] if program == "sed" and not written_by(command) else []
    paths = (os.path.join(command.folder, name) for name in names)
    return {path: program in ("cat", "nl") for path in paths if UNKNOWN not in path}


def is_understood(command: Command) -> bool:
    """Whether it writes nothing but what `written_by` says."""
    program, *arguments = command.words
    if program == "git":
        return (git_call(command)[1] or [""])[0] in _HARMLESS_GIT and "--output" not in "".join(arguments)
    is_plain = program in _WRITERS and program != "perl" and UNKNOWN not in "".join([command.folder, *arguments])
    return program in _HARMLESS or (is_plain and not any(path.endswith("/") for path in written_by(command)))


def git_call(command: Command) -> tuple[str, list[str]]:
    """The folder that git works in, and its words after the global options."""
    folder, words = command.folder, command.words[1:]
    while words and words[0].startswith("-"):
        option, has_value, value = words.pop(0).partition("=")
        value = words.pop(0) if option in _GIT_VALUES and not has_value and words else value
        if option in ("-C", "--work-tree"):
            folder = os.path.join(folder, value)
    return folder, words


def patched(patch: str) -> "Writes":
    """The files of a patch in the format of `apply_patch`."""
    lines = [line.strip() for line in patch.split("\n")]
    return {
        line.removeprefix(heading).strip(): way
        for line in lines
        for heading, way in _PATCH_HEADINGS.items()
        if line.startswith(heading)
    }


def _each(way: str, with_value: tuple[str, ...] = ()) -> "Callable[[list[str], Command], Writes]":
    return lambda arguments, _: dict.fromkeys(split_options(arguments, with_value)[1], way)


def _tee(arguments: list[str], _: Command) -> "Writes":
    options, files = split_options(arguments)
    return dict.fromkeys(files, "append" if options & {"-a", "--append"} else "rewrite")


def _edited_by_sed(arguments: list[str]) -> tuple[list[str], set[str]]:
    # BSD's `-i ''` leaves an empty word where GNU's has none.
    options, operands = split_options([word for word in arguments if word], _SED_SCRIPTS)
    return operands if options & set(_SED_SCRIPTS) else operands[1:], options


def _sed(arguments: list[str], _: Command) -> "Writes":
    files, options = _edited_by_sed(arguments)
    return dict.fromkeys(files, "amend") if options & {"-i", "--in-place"} else {}


def _perl(arguments: list[str], _: Command) -> "Writes":
    is_in_place = any(word[:1] == "-" and word[1:].lstrip("0123456789pnlaw")[:1] == "i" for word in arguments)
    options, operands = split_options(arguments, ("-e", "-E", "-M", "-I"))
    return dict.fromkeys(operands if options & {"-e", "-E"} else operands[1:], "amend") if is_in_place else {}


def _git(arguments: list[str], command: Command) -> "Writes":
    folder, words = git_call(command)
    options = split_options(words)[0]
    if words[:1] not in (["rm"], ["mv"]) or options & {"-n", "--dry-run", "--cached"}:
        return {}
    found = _WRITERS[words[0]](words[1:], Command(words, folder))
    return {os.path.join(folder, name): way for name, way in found.items()}


def _targets(arguments: list[str], folder: str) -> dict[str, str]:
    """Where a copy or a move puts each source."""
    given = [word.partition("=")[2] for word in arguments if word.startswith("--target-directory=")]
    options, operands = split_options(arguments, ("-S", "--suffix"))
    if len(operands + given) < 2:
        return {}
    *sources, target = [*operands[1:], operands[0]] if "-t" in options else operands + given
    if UNKNOWN in target or not os.path.isdir(os.path.join(folder, target)):
        return dict.fromkeys(sources, target)
    return {source: os.path.join(target, os.path.basename(source.rstrip("/"))) for source in sources}


def _move(arguments: list[str], command: Command) -> "Writes":
    targets = _targets(arguments, command.folder)
    return dict.fromkeys(targets, "discard") | dict.fromkeys(targets.values(), "rewrite")


def _copy(arguments: list[str], command: Command) -> "Writes":
    """A folder that is copied over another changes only the files that it holds."""
    found = []
    for source, target in _targets(arguments, command.folder).items():
        top = os.path.join(command.folder, source)
        if UNKNOWN in top or not os.path.isdir(top):
            found.append(target)
        elif os.path.isdir(os.path.join(command.folder, target)):
            files = (os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names)
            found += (
                os.path.join(target, os.path.relpath(file, top)) for _, file in zip(range(2_000), files, strict=False)
            )
        else:
            found.append(target + "/")
    return dict.fromkeys(found, "rewrite")


_WRITERS: "dict[str, Callable[[list[str], Command], Writes]]" = {
    ">": lambda targets, _: dict.fromkeys(targets if len(targets) == 1 else [], "rewrite"),
    ">>": lambda targets, _: dict.fromkeys(targets if len(targets) == 1 else [], "append"),
    "tee": _tee,
    "rm": _each("discard"),
    "unlink": _each("discard"),
    "truncate": _each("discard", ("-s", "-r", "--size", "--reference")),
    "sed": _sed,
    "gsed": _sed,
    "perl": _perl,
    "mv": _move,
    "cp": _copy,
    "git": _git,
    "apply_patch": lambda arguments, command: patched("\n".join([*arguments, command.input])),
}
