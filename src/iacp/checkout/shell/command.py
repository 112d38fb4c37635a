"""One simple command: its words, the folder that it runs in, and the variables that are set for it."""

# Stands for a word whose value is known only when the script runs.
UNKNOWN = "\0"


class Matched(str):
    """A word that a wildcard matched, and that nobody chose by name."""


class Command:
    """A redirection follows its command, as `> file`, `>> file` or `< file`. `input` is its here-document.

    Its first word is only a name. `program` is that word as it was written, perhaps with a folder.
    """

    def __init__(
        self, words: list[str], folder: str, variables: "tuple[str, ...]" = (), input: str = "", program: str = ""
    ) -> None:
        self.words = words
        self.folder = folder
        self.variables = variables
        self.input = input
        self.program = program


def split_options(arguments: list[str], with_value: tuple[str, ...] = ()) -> tuple[set[str], list[str]]:
    """The options, with `-am` as `-a` and `-m`, and the operands. Those `with_value` take the next word."""
    options: set[str] = set()
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        if word == "--":
            options.add(word)
            operands += words
        elif word.startswith("--"):
            options.add(word.partition("=")[0])
            if word in with_value:
                next(words, None)
        elif word.startswith("-") and word != "-":
            for position, letter in enumerate(word[1:], start=2):
                options.add(f"-{letter}")
                if f"-{letter}" in with_value:
                    if position == len(word):
                        next(words, None)
                    break
        else:
            operands.append(word)
    return options, operands
