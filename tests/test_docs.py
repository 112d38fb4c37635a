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


def test_the_architecture_page_names_each_package_and_each_module_of_the_rules_and_no_other():
    packages, _, rest = (PROJECT / "docs/architecture.md").read_text().partition("## The rules")
    for text, folder in ((packages, "src/iacp"), (rest.partition("\n## ")[0], "src/iacp/rules")):
        named = set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\| (`.*?) \|", text, re.MULTILINE))))
        found = {path.stem for path in (PROJECT / folder).iterdir() if path.suffix in ("", ".py")}
        assert named == {name for name in found if not name.startswith("_")}


def test_every_link_between_the_pages_leads_to_a_file_and_a_heading():
    for page in (*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], page.name
