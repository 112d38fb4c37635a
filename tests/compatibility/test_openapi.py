"""Two additions take no name away, and still break a release's clients."""

import json
import re

import pytest

from tests.compatibility.schemas import alternatives

PRINT_DOCUMENT = "import json, iacp.server.openapi as openapi; print(json.dumps(openapi.document()))"


@pytest.fixture(scope="module")
def documents(release, shared_hubs):
    hub = shared_hubs("sqlite")
    old = json.loads(hub.machine.run(release.python, "-c", PRINT_DOCUMENT).stdout)
    return old, hub.http.get("/openapi.json").json()


def test_no_request_needs_a_field_that_it_did_not(documents):
    def needed(schemas):
        return {f"{name}.{field}" for name, schema in schemas.items() for field in schema.get("required", [])}

    old, new = (schemas_of(document, "requestBody") for document in documents)
    assert needed({name: new[name] for name in old}) - needed(old) == set()


def test_no_field_of_an_answer_can_have_a_value_that_it_could_not(documents):
    """A release's SDK ignores a field that it does not know, but cannot read a new status, kind or null."""
    old, new = (schemas_of(document, "responses") for document in documents)
    assert [
        f"{name}.{field}: {kind}"
        for name, schema in old.items()
        for field, before in schema["properties"].items()
        for kind in alternatives(new[name]["properties"][field]) - alternatives(before)
    ] == []


def schemas_of(document, part):
    """Every schema that this part of an operation leads to."""
    found = {}
    pending = [operation.get(part) for methods in document["paths"].values() for operation in methods.values()]
    while pending:
        for name in set(re.findall(r'"#/components/schemas/(.+?)"', json.dumps(pending.pop()))) - found.keys():
            found[name] = document["components"]["schemas"][name]
            pending.append(found[name])
    assert found
    return found
