import re

from iacp.protocol.errors import STATUS
from iacp.protocol.operations import OPERATIONS
from tests.support.machine import PROJECT


def test_every_promise_in_the_protocol_has_a_test_and_no_test_claims_another():
    section = (PROJECT / "docs/protocol.md").read_text().partition("## Promises")[2].partition("\n## ")[0]
    promised = set(re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE))
    sources = "".join(path.read_text() for path in (PROJECT / "tests").glob("*/test_*.py"))
    assert promised
    assert promised == set(re.findall(r'mark\.promise\("(\w+)"\)', sources))


def test_the_protocol_page_names_every_operation_and_refusal():
    page = (PROJECT / "docs/protocol.md").read_text()
    assert [name for name in (*OPERATIONS, *STATUS) if f"`{name}`" not in page] == []
