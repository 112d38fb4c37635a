import posixpath
import re
from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iacp.protocol.resources import canonical, path_in, pattern_of, sieve
from tests.support.team import REPO, checkout, refused


def overlap(a, b):
    first, second = (pattern_of(canonical(each, checkout())) for each in (a, b))
    assert first.overlaps(second) == second.overlaps(first)
    return first.overlaps(second)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("src/**", "src/a.py"),
        ("src", "src/a.py"),
        ("src/a*", "src/*.py"),
        ("src/[id].tsx", "src/[id].tsx"),
        ("src/a.py", "src/../src/a.py"),
        ("src/a.py", "/work/shop/src/a.py"),
        ("**/*.py", "setup.py"),
        ("**/*.py", "src"),
        ("**/*.py", "docs/**"),
        ("packages/*", "packages/a/b.ts"),
        ("conf.d/", "conf.d/a.conf"),
        ("README.md", "readme.MD"),
        ("caf\u00e9.md", "cafe\u0301.md"),
        (".github", ".github/ci.yml"),
        (".", "src/a.py"),
        (f"file:{REPO}", "src/a.py"),
        ("file:github.com/vercel/next.js", "file:github.com/vercel/next.js/a.ts"),
        ("api:pay.example.com", "api:pay.example.com/refunds"),
        ("node:gpu", "NODE:gpu/3"),
    ],
)
def test_these_overlap(a, b):
    assert overlap(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("src", "src2/a.py"),
        ("README.md", "docs/README.md"),
        ("src/*.py", "src/*.ts"),
        ("src/[id].tsx", "src/i.tsx"),
        ("src/?.py", "src/a.py"),
        ("src/*.py", "src/a/b.py"),
        ("**/*.py", "README.md"),
        ("**/*.py", "docs/*.md"),
        ("*.md", "docs/a.md"),
        ("**/node_modules", "README.md"),
        ("node:gpu/3", "node:gpu/4"),
        ("deploy:**", "api:payments"),
        ("src/a.py", "file:github.com/acme/other/src/a.py"),
    ],
)
def test_these_do_not_overlap(a, b):
    assert not overlap(a, b)


def test_an_edited_path_is_one_file_whatever_it_is_called():
    python = pattern_of(f"file:{REPO}/**/*.py")
    assert not python.overlaps(pattern_of(f"file:{REPO}/Makefile", edited=True))
    assert not pattern_of(f"file:{REPO}/a.py").overlaps(pattern_of(f"file:{REPO}/*.py", edited=True))
    assert python.overlaps(pattern_of(f"file:{REPO}/*.py", edited=True))


@pytest.mark.parametrize(
    "text", ["", " ", "deploy:", "node:a//b", "node:a/../b", "../other", "/etc/passwd", "a\nb", "\udcff"]
)
def test_a_malformed_resource_is_refused(text):
    with refused("bad_resource"):
        canonical(text, checkout())


def test_a_bare_path_needs_a_checkout():
    with refused("bad_resource"):
        canonical("src/a.py", None)


@pytest.mark.parametrize("text", ["x:" + "é" * 512, "x:" + "*a" * 9, "x:" + "a/" * 65])
def test_a_resource_past_a_limit_is_refused(text):
    with refused("over_limit"):
        canonical(text, None)


# Two of these segments that can match one word at all can match one of WORDS, and two patterns of
# three segments that share a name share one of at most six.
SEGMENTS = ["a", "b", "a.b", "*", "a*", "*b", "*.b", "**"]
WORDS = ["a", "b", "a.b"]
NAMES = ["".join(f"/{word}" for word in words) for size in range(7) for words in product(WORDS, repeat=size)]


@cache
def names_covered_by(path):
    segments = path.removesuffix("/").split("/")
    parts = ("(/[^/]+)*" if each == "**" else "/" + re.escape(each).replace(r"\*", "[^/]*") for each in segments)
    is_file = "." in path.split("/")[-1][1:]
    expression = re.compile("".join(parts) + ("" if is_file else "(/[^/]+)*"))
    return frozenset(filter(expression.fullmatch, NAMES))


paths = st.builds(
    lambda segments, end: "/".join(segments) + end,
    st.lists(st.sampled_from(SEGMENTS), min_size=1, max_size=3),
    st.sampled_from(["", "", "/"]),
)


@pytest.mark.slow
@pytest.mark.promise("exclusive")
@settings(max_examples=2000, deadline=None, database=None)
@given(paths, paths)
def test_overlap_agrees_with_trying_every_name(a, b):
    assert overlap(a, b) == bool(names_covered_by(a) & names_covered_by(b))


@settings(max_examples=1000, deadline=None, database=None)
@given(st.text("ab*", min_size=1, max_size=5), st.text("ab*", min_size=1, max_size=5))
def test_overlap_within_a_segment_agrees_with_trying_every_word(a, b):
    words = ["".join(letters) for size in range(1, 9) for letters in product("ab", repeat=size)]
    first, second = (re.compile(re.sub(r"\*+", ".*", each)) for each in (a, b))
    assert overlap(f"x:{a}", f"x:{b}") == any(first.fullmatch(word) and second.fullmatch(word) for word in words)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["a", "[b]?", "*", "**", "a*", "*a*a", "*.py", "a.py"]), min_size=1, max_size=5),
    st.lists(st.sampled_from(["file:b.py", "file:a/*/b.py", "job:a"]), max_size=1),
)
def test_the_sieve_passes_exactly_the_names_that_are_covered(asked, others):
    patterns = [*map(pattern_of, others), pattern_of(f"file:{'/'.join(asked)}")]
    covers = sieve(patterns)
    for name in (name for size in (1, 2, 3) for name in product(["a", "aa", "[b]?", "a.py", "b.py"], repeat=size)):
        file = pattern_of(f"file:{'/'.join(name)}", edited=True)
        assert bool(covers(file.name)) == any(map(file.overlaps, patterns)), name


@pytest.mark.parametrize("root", ["/", "//", "/a", "//a", "/a/ab"])
def test_a_path_is_in_a_checkout_unless_the_way_there_leads_upwards(root):
    for path in map("/".join, product(["", ".", "..", "..a", "a", "ab"], repeat=4)):
        way = posixpath.relpath(posixpath.join(root, path), root)
        expected = None if way.split("/")[0] == ".." else posixpath.normpath(f"{REPO}/{way}")
        assert path_in(checkout(root), path) == expected, path
