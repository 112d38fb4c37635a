"""Cuts text into the words that search matches, in the same way for messages and for queries."""

import re
import unicodedata
from typing import NamedTuple

from iacp.protocol.fields import NOTICES
from iacp.protocol.records import Message

# Scripts that are written without spaces, or glue particles to words. Each character is a word of its
# own, and a query matches a run of them.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]"
)
# Tamil, Telugu, Kannada and Malayalam add case endings to the stem, so a query matches as a prefix.
_SUFFIXING = re.compile("[\u0b80-\u0d7f]")
# Normalising a run of combining marks takes quadratic time, and no word is this long.
_OVERLONG = re.compile(r"\S{256}")
_IGNORED = re.compile("[\u0300-\u036f\u200c\u200d\ufe00-\ufe0f]")


class Phrase(NamedTuple):
    words: str
    is_prefix: bool


class _Spacing(dict[int, str]):
    """A `str.translate` table that fills itself. Marks are kept, because Indic vowels are marks."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        category = unicodedata.category(char)
        if category == "So" or (category[0] in "LNM" and _UNSPACED.match(char)):
            self[code] = f" {char} "
        else:
            self[code] = char if category[0] in "LNM" else " "
        return self[code]


_SPACING = _Spacing()


def words(text: str) -> list[str]:
    text = _OVERLONG.sub(r"\g<0> ", text)
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_SPACING).split()


def phrases(query: str) -> list[Phrase]:
    """Each term, such as `a.py`, is one. No word can hold a database's own syntax."""
    found = dict.fromkeys(" ".join(words(term)) for term in query.split())
    return [Phrase(each, is_prefix=bool(_SUFFIXING.match(each[-1]))) for each in found if each]


def words_of(message: Message) -> str:
    """The hub's own notices cannot be searched."""
    return "" if message.channel == NOTICES else " ".join(words(message.text))
