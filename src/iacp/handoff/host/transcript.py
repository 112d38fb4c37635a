"""What happens in a conversation, and the text that the model is given for it.

The page, the tests and a real model all read `for_model`, so they cannot disagree about what the model saw.
"""

import json
import secrets
from collections.abc import Iterable
from typing import Any, Literal

from mcp_types import CallToolResult, ContentBlock, EmbeddedResource, ResourceLink, TextContent, TextResourceContents
from pydantic import BaseModel, Field, computed_field

Caller = Literal["model", "widget", "sidebar"]


class Call(BaseModel):
    """It is still running while it has neither a result nor a failure."""

    kind: Literal["call"] = "call"
    id: str = Field(default_factory=secrets.token_hex)
    by: Caller
    tool: str
    arguments: dict[str, Any]
    is_by_hand: bool = False
    has_widget: bool = False
    times_sent: int = 0
    result: CallToolResult | None = None
    failure: str | None = None
    traceback: str | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def for_model(self) -> str | None:
        if self.by != "model":
            return None
        if self.result is None:
            return self.failure and f"Error:\n{self.failure}"
        text = as_text(self.result.content, self.result.structured_content)
        return f"Error:\n{text}" if self.result.is_error else text


class Remark(BaseModel):
    """Words of the `user`, the model's `reply`, a widget's `message` or `context`, or the host's own `problem`."""

    kind: Literal["user", "reply", "message", "context", "problem"]
    id: str = Field(default_factory=secrets.token_hex)
    text: str
    is_dropped: bool = False
    is_replaced: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def for_model(self) -> str | None:
        return None if self.is_dropped or self.kind in ("reply", "problem") else self.text


Entry = Call | Remark


def as_text(content: Iterable[ContentBlock], structured: Any = None) -> str:
    """Structured content is given once, although servers repeat it as text."""
    texts = [_block_as_text(block) for block in content]
    if structured is None:
        return "\n".join(texts)
    others = [text for text in texts if not _is_json_of(structured, text)]
    return "\n".join([*others, json.dumps(structured, indent=2, ensure_ascii=False)])


def _block_as_text(block: ContentBlock) -> str:
    match block:
        case TextContent(text=text) | EmbeddedResource(resource=TextResourceContents(text=text)):
            return text
        case ResourceLink():
            return block.model_dump_json(by_alias=True, exclude_none=True, exclude={"meta"})
        case _:
            return f"[{block.type}]"


def _is_json_of(value: Any, text: str) -> bool:
    try:
        return bool(json.loads(text) == value)
    except ValueError:
        return False
