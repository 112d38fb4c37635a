import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iacp.coding.setup.json_text import spliced, without_comments

TYPED = """\
// Mine.
{
    "url": "https://a/*b*/", /* why */
    "list": [1, 2], // two
    "hooks": {
        // None yet.
    },
    "last": 1.0 // end
}
"""


def test_adding_and_removing_leaves_a_typed_file_as_it_was():
    old = json.loads(without_comments(TYPED))
    new = old | {"list": [1, 2, {"a": 1}], "hooks": {"Stop": [1]}, "more": {"b": "//"}}
    changed = spliced(TYPED, new)
    assert json.loads(without_comments(changed)) == new
    assert '"last": 1.0, // end\n    "more": {\n        "b": "//"' in changed
    assert spliced(changed, old) == TYPED


values = st.recursive(
    st.none() | st.integers(2, 4) | st.sampled_from(["", "//", "/*", '",']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
)
documents = st.dictionaries(st.sampled_from("abc"), values)


@pytest.mark.slow
@settings(max_examples=500, database=None, deadline=None)
@given(documents, documents, st.sampled_from([None, 2]), st.sampled_from(["\n", "\r\n", " // note\n", " /* , */\n"]))
def test_any_change_gives_exactly_the_new_value(old, new, indent, line_end):
    text = json.dumps(old, indent=indent).replace("\n", line_end)
    assert json.loads(without_comments(spliced(text, new))) == new
