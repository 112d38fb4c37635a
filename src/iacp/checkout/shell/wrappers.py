"""Programs that only run another: `sudo make` is `make`, and `uv run pytest` is `pytest` too."""

import os
import re
from collections.abc import Iterator

from iacp.checkout.shell.command import Command

SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")

# Each runs the words that follow its options. These options take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g", "-p", "-C", "-D", "-T", "--user", "--group", "--prompt", "--chdir"),
    "doas": ("-u",),
    "env": ("-u", "-C", "--unset", "--chdir"),
    "timeout": ("-k", "-s", "--kill-after", "--signal"),
    "nice": ("-n", "--adjustment"),
    "ionice": ("-c", "-n"),
    "stdbuf": ("-i", "-o", "-e"),
    "time": ("-f", "-o"),
    "exec": ("-a",),
    **dict.fromkeys(["command", "builtin", "nohup", "setsid", "rtk"], ()),
}
# Each runs a script or a program that it finds in its own way, and has options that are not known here.
_INTERPRETER = re.compile(rf"{'|'.join(SHELLS)}|source|\.|python[\d.]*|node|ruby|perl|npx|bunx|uvx")
_RUNNERS = {
    *((tool, "run") for tool in ("uv", "poetry", "pipenv", "pdm", "hatch")),
    *((tool, "exec") for tool in ("npm", "pnpm", "yarn", "bundle")),
}
_DEEPEST = 3


def unwrapped(command: Command) -> Command:
    words, folder, variables = list(command.words), command.folder, command.variables
    while words and (wrapper := os.path.basename(words[0])) in _WRAPPERS:
        del words[0]
        while words and (words[0].startswith("-") or ASSIGNMENT.match(words[0])):
            word = words.pop(0)
            option, _, value = word.partition("=")
            value = words.pop(0) if word in _WRAPPERS[wrapper] and words else value
            if option == "--chdir" or (wrapper, option) in (("env", "-C"), ("sudo", "-D")):
                folder = os.path.join(folder, value)
            elif wrapper == "command" and option in ("-v", "-V"):
                words = []
            elif not word.startswith("-"):
                variables += (word,)
        if wrapper == "timeout" or (wrapper, words[:1]) == ("rtk", ["proxy"]):
            del words[:1]
    named = [*map(os.path.basename, words[:1]), *words[1:]]
    return Command(named, folder, variables, command.input, program="".join(words[:1]))


def launched_by(command: Command, depth: int = _DEEPEST) -> Iterator[Command]:
    """What it may run as an interpreter or a project's runner, and what that may run in turn."""
    own = 2 if tuple(command.words[:2]) in _RUNNERS else 1 if _INTERPRETER.fullmatch(command.words[0]) else 0
    for at in range(own, len(command.words)) if own and depth else ():
        before, word = command.words[at - 1 : at + 1]
        if word.startswith("-"):
            continue
        if (inner := unwrapped(Command(command.words[at:], command.folder))).words:
            yield inner
            yield from launched_by(inner, depth - 1)
        # After an option it may only have been that option's value.
        if not before.startswith("-") or before in ("-m", "--") or "=" in before:
            return
