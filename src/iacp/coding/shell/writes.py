"""The files that a plain command changes."""

import os

from iacp.coding.shell.parsing import UNKNOWN, Command, split_options

_SED_SCRIPTS = ("-e", "-f", "--expression", "--file")


def written_by(command: Command) -> list[str]:
    """Absolute paths. One that ends in a slash is a folder with all that is in it."""
    if UNKNOWN in command.folder:
        return []
    paths = (os.path.join(command.folder, name) for name in _names(command) if name and UNKNOWN not in name)
    return [path.rstrip("/") + "/" if os.path.isdir(path) and not os.path.islink(path) else path for path in paths]


def _names(command: Command) -> list[str]:
    match command.words:
        case [">", target]:
            return [target]
        case ["tee" | "rm", *arguments] | ["git", "rm", *arguments]:
            return split_options(arguments)[1]
        case ["sed" | "gsed", *arguments]:
            # BSD's `-i ''` leaves an empty word where GNU's has none.
            options, operands = split_options([word for word in arguments if word], _SED_SCRIPTS)
            files = operands if options & set(_SED_SCRIPTS) else operands[1:]
            return files if options & {"-i", "--in-place"} else []
        case ["mv", *arguments] | ["git", "mv", *arguments]:
            sources, targets = _moved(arguments, command.folder)
            return sources + targets
        case ["cp", *arguments]:
            return _moved(arguments, command.folder)[1]
    return []


def _moved(arguments: list[str], folder: str) -> tuple[list[str], list[str]]:
    options, operands = split_options(arguments)
    if len(operands) < 2 or "--target-directory" in options:
        return [], []
    *sources, target = [*operands[1:], operands[0]] if "-t" in options else operands
    if UNKNOWN not in target and os.path.isdir(os.path.join(folder, target)):
        return sources, [os.path.join(target, os.path.basename(source.rstrip("/"))) for source in sources]
    return sources, [target]
