"""The files that a plain command changes. It loads no parser, so the hook can ask cheaply whether it needs one."""

import os

from iacp.checkout.shell.command import UNKNOWN, Command, split_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_SED_SCRIPTS = ("-e", "-f", "--expression", "--file")


def may_write(script: str) -> bool:
    """Most scripts hold none of these words."""
    return any(program in script for program in _WRITERS)


def written_by(command: Command) -> list[str]:
    """Absolute paths. One that ends in a slash is a folder with all that is in it."""
    program, *arguments = command.words
    names = (
        _WRITERS[program](arguments, command.folder) if program in _WRITERS and UNKNOWN not in command.folder else []
    )
    paths = (os.path.join(command.folder, name) for name in names if name and UNKNOWN not in name)
    return [path.rstrip("/") + "/" if os.path.isdir(path) and not os.path.islink(path) else path for path in paths]


def _operands(arguments: list[str], folder: str) -> list[str]:
    return split_options(arguments)[1]


def _sed(arguments: list[str], folder: str) -> list[str]:
    # BSD's `-i ''` leaves an empty word where GNU's has none.
    options, operands = split_options([word for word in arguments if word], _SED_SCRIPTS)
    files = operands if options & set(_SED_SCRIPTS) else operands[1:]
    return files if options & {"-i", "--in-place"} else []


def _git(arguments: list[str], folder: str) -> list[str]:
    return _WRITERS[arguments[0]](arguments[1:], folder) if arguments[:1] in (["rm"], ["mv"]) else []


def _moved(arguments: list[str], folder: str) -> tuple[list[str], list[str]]:
    options, operands = split_options(arguments)
    if len(operands) < 2 or "--target-directory" in options:
        return [], []
    *sources, target = [*operands[1:], operands[0]] if "-t" in options else operands
    if UNKNOWN not in target and os.path.isdir(os.path.join(folder, target)):
        return sources, [os.path.join(target, os.path.basename(source.rstrip("/"))) for source in sources]
    return sources, [target]


_WRITERS: "dict[str, Callable[[list[str], str], list[str]]]" = {
    ">": lambda targets, folder: targets if len(targets) == 1 else [],
    "tee": _operands,
    "rm": _operands,
    "sed": _sed,
    "gsed": _sed,
    "mv": lambda arguments, folder: [name for names in _moved(arguments, folder) for name in names],
    "cp": lambda arguments, folder: _moved(arguments, folder)[1],
    "git": _git,
}
