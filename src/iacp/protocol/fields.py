"""The small types that commands are made of, each with its limit."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, Field
from pydantic_core import PydanticCustomError

from iacp.protocol import limits
from iacp.protocol.identity import parse_name

GENERAL = "general"
NOTICES = "iacp"

_CHANNEL = re.compile(r"[\w.~+-][\w./~+-]{0,254}")


def _at_most(size: int) -> Any:
    def check(text: str) -> str:
        if len(text.encode()) > size:
            raise PydanticCustomError("over_limit", "at most {size} bytes of UTF-8", {"size": size})
        if "\0" in text:
            raise ValueError("text cannot hold a NUL character")
        return text

    return AfterValidator(check)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


def _channel(text: str) -> str:
    name = text.removeprefix("#").lower()
    if not _CHANNEL.fullmatch(name):
        raise ValueError("a channel's name is at most 255 letters, digits and any of . / ~ + - _")
    return name


Id = Annotated[int, Field(ge=0, lt=2**63)]
Name = Annotated[str, AfterValidator(parse_name)]
Channel = Annotated[str, AfterValidator(_channel)]
Line = Annotated[str, _at_most(limits.LINE_BYTES)]
Phrase = Annotated[Line, AfterValidator(_not_blank)]
Text = Annotated[str, _at_most(limits.TEXT_BYTES)]
Result = Annotated[str, _at_most(limits.RESULT_BYTES)]
Path = Annotated[str, _at_most(4096)]
Ttl = Annotated[float, Field(ge=limits.SHORTEST_TTL, le=limits.LONGEST_TTL)]
Wait = Annotated[float, Field(ge=0, le=limits.LONGEST_WAIT)]
Budget = Annotated[int, Field(ge=limits.SMALLEST_BUDGET, le=limits.TEXT_BYTES)]
Resources = Annotated[list[str], Field(min_length=1, max_length=limits.RESOURCES)]
