"""`slack.toml`, which says what is mirrored, and the tokens, which come from the environment."""

import os
import re
import tomllib
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, HttpUrl, ValidationError, field_validator

from iacp.local.home import LocalError
from iacp.protocol.fields import NOTICES, Channel, Name


def _slack_id(initials: str, expected: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(f"[{initials}][A-Z0-9]+", text):
            raise ValueError(f"give {expected}")
        return text

    return AfterValidator(check)


ChannelId = Annotated[str, _slack_id("CG", "the channel's ID, such as C0123ABCD, from the foot of its About tab")]
MemberId = Annotated[str, _slack_id("UW", "the member ID, such as U0123ABCD, from the menu of their profile")]


class Config(BaseModel):
    """Both tables go from a name in the hub to an ID in Slack."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    channels: dict[Channel, ChannelId]
    people: dict[Name, MemberId] = {}
    api_url: HttpUrl = HttpUrl("https://slack.com/api/")

    @field_validator("channels", "people")
    @classmethod
    def _one_to_one(cls, table: dict[str, str]) -> dict[str, str]:
        ids = list(table.values())
        if twice := [each for each in ids if ids.count(each) > 1]:
            raise ValueError(f"{twice[0]} is given twice")
        return table

    @field_validator("channels")
    @classmethod
    def _can_be_mirrored(cls, channels: dict[str, str]) -> dict[str, str]:
        if not channels:
            raise ValueError('it is empty; add a line such as general = "C0123ABCD"')
        if NOTICES in channels:
            raise ValueError(f"`{NOTICES}` holds the hub's own notices, and is never mirrored")
        return channels

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except FileNotFoundError:
            problem = 'there is no such file. Create it with the lines [channels] and general = "C0123ABCD"'
        except ValidationError as error:
            problem = _explain(error)
        except ValueError as error:
            problem = str(error)
        raise LocalError(f"{path}: {problem}.")


def _explain(error: ValidationError) -> str:
    # A misspelt key also shows up as a missing one, and the misspelling is the cause.
    problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    key = ".".join(map(str, problem["loc"][:2]))
    if problem["type"] == "extra_forbidden":
        near = "".join(f"; did you mean `{each}`" for each in get_close_matches(key, Config.model_fields, 1))
        return f"`{key}` is not a key here{near}"
    if problem["type"] == "string_type" and isinstance(problem["input"], dict):
        return f"`{key}`: put a name that has a dot in quotes"
    return f"`{key}`: {problem['msg'].removeprefix('Value error, ')}"


@dataclass(frozen=True)
class Tokens:
    bot: str = field(repr=False)
    app: str = field(repr=False)
    hub: str = field(repr=False)

    @classmethod
    def from_environment(cls) -> Self:
        return cls(*map(_token, SOURCES, ("xoxb-", "xapp-", "")))


SOURCES = {
    "SLACK_BOT_TOKEN": "Set it to the Bot User OAuth Token (xoxb-...) on the app's page OAuth & Permissions.",
    "SLACK_APP_TOKEN": "Set it to an app-level token (xapp-...) with connections:write, made under Basic Information.",
    "IACP_TOKEN": "Set it to the secret from `iacp token create slack --role bridge`.",
}


def _token(variable: str, prefix: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not re.fullmatch(f"{prefix}[!-~]+", token):
        raise LocalError(f"{variable} is {'not that kind of token' if token else 'not set'}. {SOURCES[variable]}")
    return token
