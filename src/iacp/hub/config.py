"""`iacp.toml`. It is read again whenever it changes, and a version that is wrong leaves the last in force."""

import logging
import time
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from iacp.protocol.durations import parse_duration
from iacp.rules.policy import Duration, Policy, Rule

log = logging.getLogger(__name__)

DAY = 86_400


def _kept_for(value: object) -> float | None:
    if str(value).strip().lower() == "forever":
        return None
    # Idempotency keys, and what they refer to, must last their day.
    if not 2 * DAY <= (seconds := parse_duration(value)) <= 36_500 * DAY:
        raise ValueError('it is from "2d" to "36500d", or "forever"')
    return seconds


KeptFor = Annotated[float | None, BeforeValidator(_kept_for)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Retention(Section):
    events: KeptFor = 31 * DAY
    messages: KeptFor = None

    @model_validator(mode="after")
    def _messages_outlast_their_events(self) -> Self:
        if self.messages is not None and (self.events is None or self.messages < self.events):
            raise ValueError("`messages` are kept at least as long as `events`, which is 31d unless you set it")
        return self


class Limits(Section):
    calls_per_minute: Annotated[int, Field(ge=1, strict=True)] | None = None
    slow_watcher: Duration = 30


class Config(Section):
    rule: list[Rule] = []
    retention: Retention = Retention()
    limits: Limits = Limits()


class Loaded:
    """`problem` says why the file as it is now was refused."""

    def __init__(self, config: Config, problem: str | None = None) -> None:
        self.config = config
        self.policy = Policy.model_validate({"rules": config.rule, "problem": problem})
        self.retention, self.limits = config.retention, config.limits


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp: object = None
        self._looked_at = 0.0
        self._loaded: Loaded | None = None

    def current(self) -> Loaded:
        try:
            found = self._path.stat()
            stamp: object = found.st_mtime_ns, found.st_size, found.st_ino
        except OSError:
            stamp = None
        if self._loaded is None or stamp != self._stamp:
            self._stamp, self._loaded = stamp, self._read() if stamp else Loaded(Config())
        self._looked_at = time.monotonic()
        return self._loaded

    def recent(self) -> Loaded:
        """As of a second ago at most, for what is asked at every call."""
        return self._loaded if self._loaded and time.monotonic() - self._looked_at < 1 else self.current()

    def _read(self) -> Loaded:
        try:
            return Loaded(Config.model_validate(tomllib.loads(self._path.read_text(encoding="utf-8-sig"))))
        except ValidationError as error:
            problem = f"{self._path}: {_explain(error)}."
        except (OSError, ValueError) as error:
            problem = f"{self._path}: {error}."
        if self._loaded:
            log.error("%s The configuration stays as it was.", problem)
        return Loaded(self._loaded.config if self._loaded else Config(), problem)


def _explain(error: ValidationError) -> str:
    problem = error.errors()[0]
    why, is_unknown = problem["msg"].removeprefix("Value error, "), problem["type"] == "extra_forbidden"
    match problem["loc"]:
        case (str(key),) if is_unknown:
            return f"`{key}` is not a key here; there are [[rule]], [retention] and [limits]"
        case ("rule",):
            return "`rule`: each rule starts with a line [[rule]], in double brackets"
        case ("rule", int(index), *keys):
            where, known = f"rule {index + 1}", list(Rule.model_fields)
        case (section, *keys):
            where, known = f"[{section}]", [*Retention.model_fields, *Limits.model_fields]
    if is_unknown:
        near = "".join(f"; did you mean `{each}`" for each in get_close_matches(str(keys[0]), known, 1))
        return f"{where} has the unknown key `{keys[0]}`{near}"
    return f"{where}, `{keys[0]}`: {why}" if keys else f"{where}: {why}"
