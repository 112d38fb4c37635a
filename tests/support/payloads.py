"""Each coding client's sample payloads."""

import json

from tests.support.machine import PROJECT


def samples_of(name, folder="/home/dev/repo"):
    text = (PROJECT / f"tests/coding/clients/samples/{name}.json").read_text()
    return json.loads(text.replace("/home/dev/repo", str(folder)))
