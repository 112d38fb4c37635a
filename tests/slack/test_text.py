"""Markdown to mrkdwn, and back."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from iacp.protocol import limits
from iacp.slack.markdown import to_markdown, words_of
from iacp.slack.mrkdwn import FENCE, from_markdown, split


@pytest.mark.parametrize(
    ("markdown", "mrkdwn"),
    [
        ("**bold** *thin* ~~gone~~ `a<b`", "*bold* _thin_ ~gone~ `a&lt;b`"),
        ("# The **plan**\n\none\ntwo", "*The plan*\n\none\ntwo"),
        ("- a\n  - b\n- c\n\n3. d\n4. e", "• a\n    • b\n• c\n\n3. d\n4. e"),
        ("> said\n> twice", "> said\n> twice"),
        ("```python\nif a < b: **c\n```", "```\nif a &lt; b: **c\n```"),
        ("a | b\n--|--\n1 | 2", "```\na | b\n--|--\n1 | 2\n```"),
        ("<https://a.example> ![map](https://a.example/m.png)", "<https://a.example> <https://a.example/m.png|map>"),
        ("[the cart](src/cart.py)", "the cart (src/cart.py)"),
        ("List<int> & snake_case_name, 2 * 3", "List&lt;int&gt; &amp; snake_case_name, 2 * 3"),
        ("[1]: notes", "[1]: notes"),
        ("42.", "42."),
        ("#", "#"),
    ],
)
def test_markdown_becomes_mrkdwn(markdown, mrkdwn):
    assert from_markdown(markdown) == mrkdwn


_PIECES = [
    "<",
    ">",
    "!here",
    "@U1",
    "&lt;",
    "[",
    "](",
    ")",
    "|",
    "`",
    FENCE,
    "*",
    "\n",
    "\\",
    " ",
    "https://a.b/",
    "![",
]


@given(st.lists(st.sampled_from([*_PIECES, "x" * 2_900, "語" * 1_400]), min_size=1).map("".join).filter(str.strip))
def test_whatever_is_written_only_web_links_are_in_angle_brackets(text):
    parts = split(from_markdown(text), 3_000)
    assert parts
    for part in parts:
        assert len(part.encode()) <= 3_000
        assert "<" not in re.sub(r"<https://[^<>]*>", "", part)


@pytest.mark.parametrize("text", ["*" * 30_000 + "deep" + "*" * 30_000, "> " * 500 + "deep"], ids=["stars", "quotes"])
def test_text_that_is_nested_beyond_reason_is_not_lost(text):
    assert "deep" in from_markdown(f"first\n\n{text}")


def test_a_link_with_a_label_too_wide_for_one_post_is_written_out():
    parts = split(from_markdown(f"[{'語' * 1_400}](https://a.example)"), 3_000)
    assert max(len(part.encode()) for part in parts) <= 3_000
    assert "".join(parts) == f"{'語' * 1_400} (https://a.example)"


def test_code_that_is_split_stays_code():
    lines = [f"line {number}" for number in range(100)]
    parts = split("\n".join([FENCE, *lines, FENCE]), 100)
    assert all(part.startswith(f"{FENCE}\n") and part.endswith(f"\n{FENCE}") and len(part) <= 100 for part in parts)
    assert [line for part in parts for line in part.split("\n")[1:-1]] == lines


@pytest.mark.parametrize(
    ("mrkdwn", "markdown"),
    [
        ("*bold* _thin_ ~gone~ 2*3*4 `*code*`", "**bold** _thin_ ~~gone~~ 2*3*4 `*code*`"),
        ("<@U1> <#C1|team> <!here> <!subteam^S1|@ops> <!date^1^{date}|May 1>", "@dana #team @here @ops May 1"),
        ("*see <https://a.example/~x~|the [old] log>*", "**see [the \\[old\\] log](https://a.example/~x~)**"),
        ("<mailto:ci@a.example|ci@a.example>:1 <http://cart.py|cart.py>", "ci@a.example:1 cart.py"),
        ("&lt;@U1&gt; &amp;lt;", "<@U1> &lt;"),
        ("run ```a &amp;&amp; *b*``` now", "run \n```\na && *b*\n```\n now"),
    ],
)
def test_mrkdwn_becomes_markdown(mrkdwn, markdown):
    assert to_markdown(mrkdwn, {"U1": "dana"}) == markdown


def test_text_that_the_hub_would_refuse_is_made_to_fit():
    text = to_markdown("\0" + "語" * 40_000, {})
    assert text.startswith("\ufffd語")
    assert text.endswith("語\n[The rest is only in Slack.]")
    assert len(text.encode()) <= limits.TEXT_BYTES


def test_rich_text_is_read_unless_it_repeats_the_text():
    runs = [{"type": "text", "text": "a < b "}, {"type": "link", "url": "https://a.example", "text": "see"}]
    blocks = [{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": runs}]}]
    assert words_of({"blocks": blocks}) == "a &lt; b <https://a.example|see>"
    assert words_of({"text": "the same", "blocks": blocks}) == "the same"
