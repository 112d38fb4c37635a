"""An app's state and views as JSON, from which they come back as they were."""

import json
from typing import Any, TypeVar

from pydantic import BaseModel, Secret, SecretBytes, SecretStr
from pydantic_core import to_jsonable_python

from iacp.handoff.views import View

M = TypeVar("M", bound=BaseModel)

_MASKED = "**********"


def dumped(model: BaseModel) -> dict[str, Any]:
    """A view is kept as its widget reads it, with aliases and computed fields, and state by its fields' names."""
    is_view = isinstance(model, View)
    form: dict[str, Any] = {"by_alias": is_view, "round_trip": not is_view, "warnings": "error"}
    content = model.model_dump(mode="json", **form)
    if _MASKED in json.dumps(content):
        content = _unmasked(content, model.model_dump(**form))
    restored(type(model), content)  # A function may have assigned anything to its fields.
    return content


def restored(model: type[M], content: dict[str, Any]) -> M:
    is_view = issubclass(model, View)
    return model.model_validate_json(
        json.dumps(content), by_alias=is_view, by_name=not is_view, extra="ignore" if is_view else None
    )


def _unmasked(content: Any, original: Any) -> Any:
    """Pydantic writes a secret as asterisks, and has no switch for that."""
    match content, original:
        case _, Secret() | SecretStr() | SecretBytes():
            return to_jsonable_python(original.get_secret_value())
        case dict(), dict():
            return dict(zip(content, _unmasked([*content.values()], [*original.values()]), strict=True))
        case list(), list() | tuple() | set() | frozenset():
            return [_unmasked(*pair) for pair in zip(content, original, strict=True)]
    return content
