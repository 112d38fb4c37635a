"""JSON straight from CPython's C module. Importing `json` brings in `re`, and doubles the hook's time."""

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Decoding:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> "dict[str, Any]":
    """One JSON object. Anything else is a ValueError."""
    try:
        value, _ = _json.make_scanner(_Decoding)(text.strip(), 0)  # type: ignore[arg-type]
    except (StopIteration, SystemError):  # How it reports bad JSON when `json` has not been imported.
        value = None
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    return value


def dumps(value: object) -> str:
    encode = _json.make_encoder(None, str, _json.encode_basestring_ascii, None, ":", ",", False, False, True)
    return "".join(encode(value, 0))
