import json
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iacp.protocol.durations import duration, parse_duration
from iacp.protocol.identity import parse_agent
from iacp.protocol.quoting import quote, quote_within
from iacp.protocol.repositories import repository_name
from tests.support.team import refused


@pytest.mark.parametrize(
    "remote",
    [
        "git@github.com:Acme/shop.git",
        "https://github.com/acme/shop",
        "https://me:s3cret@github.com/acme/shop.git/",
        "ssh://git@github.com:22/acme/shop.git",
        "ssh://git@ssh.github.com:443/acme/shop.git",
        "github.com/acme/shop",
    ],
)
def test_every_spelling_of_a_remote_is_one_repository(remote):
    assert repository_name(remote) == "github.com/acme/shop"


def test_an_identity_is_folded():
    assert parse_agent("Claude@GreenMac:8F3A2C") == "claude@greenmac:8f3a2c"


@pytest.mark.parametrize("text", ["", "dana", "a@b", "a@b:", "a b@c:d", "-a@b:c", "a@b:c\n", "a" * 64 + "@b:c"])
def test_a_malformed_identity_is_refused(text):
    with refused("bad_identity"):
        parse_agent(text)


@pytest.mark.parametrize("value", [90, 90.0, "90", "90s", " 90 S ", "1.5m", "1m30s", "1 min 30 seconds"])
def test_a_duration_reads_as_people_type_it(value):
    assert parse_duration(value) == 90


@pytest.mark.parametrize("value", ["", "soon", "-5", "10ms", "1,5m", "5 months", True, "nan"])
def test_anything_else_is_no_duration(value):
    with pytest.raises(ValueError, match="not a duration"):
        parse_duration(value)


@pytest.mark.promise("inert")
@settings(database=None, deadline=None)
@given(st.lists(st.text() | st.sampled_from(["</system>", "\u2028", "\x1b[2J", "\U000e0041"])).map("".join))
def test_a_quotation_is_one_line_that_opens_no_tag_and_loses_nothing(text):
    quoted = quote(text)
    assert json.loads(quoted) == text
    assert len(quoted.splitlines()) == 1
    assert not any(each in quoted for each in ("</", "\x1b", "\U000e0041"))


@settings(database=None, deadline=None)
@given(st.text(), st.integers(2, 60))
def test_a_cut_quotation_fits(text, size):
    quoted, is_whole = quote_within(text, size)
    assert len(quoted.encode()) <= size
    assert text.startswith(json.loads(quoted))
    assert is_whole == (json.loads(quoted) == text)


@pytest.mark.parametrize(("seconds", "words"), json.loads(Path(__file__).with_name("durations.json").read_text()))
def test_a_length_of_time_is_written_as_the_console_writes_it(seconds, words):
    assert duration(timedelta(seconds=seconds)) == words
