"""Patterns such as `./deploy.sh production*`, and whether a script runs a command that fits one."""

import os
import shlex
from fnmatch import fnmatchcase
from itertools import takewhile

from iacp.checkout.shell import parser
from iacp.checkout.shell.command import UNKNOWN, Command
from iacp.checkout.shell.wrappers import ASSIGNMENT, launched_by, unwrapped

# Between words, so that a space within an argument is not taken for the end of one.
_GAP = "\x1f"


class Pattern:
    """Words as a shell splits them, in which `*` stands for any text, further arguments included.

    Raises `ValueError` with the end of a sentence.
    """

    def __init__(self, text: str) -> None:
        lexer = shlex.shlex(text, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        try:
            words = list(lexer)
        except ValueError:
            raise ValueError("has a quote that is not closed") from None
        if any(word and not word.strip(lexer.punctuation_chars) for word in words):
            raise ValueError("must be one command, with no `&&`, `|`, `;` or redirection")
        command = unwrapped(Command(words, ""))
        if command.words and (launched := next(launched_by(command), None)):
            command = launched
        if not command.words or command.words[0][:1] in ("", "*") or ASSIGNMENT.match(command.program):
            raise ValueError("must begin with the name of a program")
        self.text = text
        self.name = command.words[0].partition("*")[0]
        self._folder = _folder_of(command)
        self._glob = _GAP.join(command.words).replace("[", "[[]").replace("?", "[?]")
        self._start = _GAP.join(command.words).partition("*")[0]

    def fits(self, command: Command) -> bool:
        known = list(takewhile(lambda word: UNKNOWN not in word, command.words))
        if not (known and self._is_its_folder(command)):
            return False
        line = _GAP.join(known)
        # The rest may turn out to be anything, or nothing.
        if known != command.words and (self._start.startswith(line + _GAP) or line.startswith(self._start)):
            return True
        return fnmatchcase(line, self._glob) or fnmatchcase(line, self._glob.removesuffix(f"{_GAP}*"))

    def _is_its_folder(self, command: Command) -> bool:
        """By the end of the path, so that it holds in every worktree. One that is not known may be."""
        if not self._folder or UNKNOWN in command.folder + command.program:
            return True
        path = os.path.normpath(os.path.join(command.folder, command.program))
        is_from_the_path = not ("/" in command.program or os.path.isfile(path))
        return is_from_the_path or fnmatchcase(os.path.dirname(path), f"*/{self._folder}")


def commands_run_by(script: str, folder: str) -> list[Command]:
    return [each for command in parser.commands(script, folder) for each in (command, *launched_by(command))]


def _folder_of(command: Command) -> str:
    return "/".join(each for each in command.program.split("/")[:-1] if each not in ("", ".", "..", "~"))
