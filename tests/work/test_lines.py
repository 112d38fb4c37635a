"""Texts made of the same few lines, where a diff has the most ways to pair them."""

import random

import pytest

from iacp.checkout.work import lines
from iacp.checkout.work.lines import Text

LINES = [b"}\n", b"\n", b"  }\n", b"return\n", b"  return\n", b"if (x) {\n", *(b"step(%d)\n" % n for n in range(6))]


def edited(text, chance):
    text = list(text)
    for _ in range(chance.randint(1, 4)):
        at = chance.randint(0, len(text))
        text[at : at + chance.randint(0, 2)] = chance.choices(LINES, k=chance.randint(0, 3))
    return text


@pytest.mark.promise("recoverable")
def test_any_change_that_is_reverted_is_mended_exactly_and_only_once():
    chance = random.Random(0)
    for _ in range(2_000):
        base = chance.choices(LINES, k=chance.randint(1, 15))
        work, _ = lines.revise(Text.committed(base), edited(base, chance), base, "a", is_exact=True)
        _, gaps = lines.revise(work, base, base, "b", is_exact=False)
        numbers = {number for gap in gaps for number in gap.around}
        undone = {lines.fingerprint(line) for gap in gaps for line in gap.undone}
        assert lines.mend(work.lines, numbers, undone, base, base) == work.lines
        assert lines.mend(work.lines, numbers, undone, base, work.lines) == work.lines
