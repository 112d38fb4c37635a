"""Reading JSON Schema."""

import json


def alternatives(schema):
    """What a value may be, such as `{"null", "list of string"}`. Each member of an enum is one."""
    if "$ref" in schema:
        return {schema["$ref"].rpartition("/")[2]}
    if "anyOf" in schema:
        return {kind for each in schema["anyOf"] for kind in alternatives(each)}
    if "enum" in schema or "const" in schema:
        return {json.dumps(each) for each in schema.get("enum") or [schema["const"]]}
    if "items" in schema:
        return {f"list of {kind}" for kind in alternatives(schema["items"])}
    if isinstance(values := schema.get("additionalProperties"), dict):
        return {f"map of {kind}" for kind in alternatives(values)}
    return {schema.get("type", "anything")}
