"""The policy: ordered rules that set the terms of a lease by who asks, and for what.

Each setting comes from the first rule that sets it and covers the resource. A rule that only overlaps the
resource can tighten a setting but never loosen it, so asking for more gains nothing.
"""

from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from iacp.protocol.answers import Setting
from iacp.protocol.durations import parse_duration
from iacp.protocol.errors import Refusal
from iacp.protocol.records import Checkout
from iacp.protocol.resources import canonical, pattern_of

OnConflict = Literal["deny", "warn", "ignore"]

_DEFAULTS: dict[str, Any] = {"priority": 0, "max_ttl": None, "max_hold": None, "edits": "deny"}
_ANYWHERE = Checkout.model_construct(repo="**", root="/")


def _resource(text: str) -> str:
    """A bare path means that path in any repository, at any depth."""
    try:
        return canonical(text, _ANYWHERE)
    except Refusal as refusal:
        raise ValueError(refusal.detail.removesuffix(".")) from None


Glob = Annotated[str, AfterValidator(str.lower)]
Duration = Annotated[float, BeforeValidator(parse_duration), Field(ge=1, le=365 * 86_400)]


class Requester(NamedTuple):
    """Who asks. `token` is the name of their token."""

    workspace: str
    token: str | None
    identity: str


class Terms(NamedTuple):
    priority: int = 0
    max_ttl: float | None = None
    max_hold: float | None = None
    edits: OnConflict = "deny"

    def allowed(self, ttl: float) -> float:
        return min(ttl, self.max_ttl or ttl)


class Rule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    workspace: Glob | None = None
    token: Glob | None = None
    agent: Glob | None = None
    resource: Annotated[str, AfterValidator(_resource)] | None = None

    priority: Annotated[int, Field(ge=-100, le=100, strict=True)] | None = None
    max_ttl: Duration | None = None
    max_hold: Duration | None = None
    edits: OnConflict | None = None

    @model_validator(mode="after")
    def _cannot_be_claimed_by_renaming(self) -> Self:
        if self.agent and not self.token and (self.priority or 0) > 0:
            raise ValueError("`priority` for an `agent` also needs `token`, because an agent chooses its own name")
        return self

    def is_for(self, who: Requester) -> bool:
        forms = who.identity, who.identity.partition(":")[0], who.identity.partition("@")[0]
        return (
            fnmatchcase(who.workspace, self.workspace or "*")
            and fnmatchcase(who.token or "", self.token or "*")
            and any(fnmatchcase(form, self.agent or "*") for form in forms)
        )


class Policy(BaseModel):
    """`problem` says why a newer version of the file was refused."""

    model_config = ConfigDict(frozen=True)

    rules: list[Rule] = []
    problem: str | None = None

    def terms(self, who: Requester, resources: list[str], edited: bool = False) -> Terms:
        """The strictest of what the resources would get one by one."""
        if not self.rules:
            return Terms()
        each = [self.settings(who, resource, edited) for resource in resources]
        values: dict[str, Any] = {name: min((one[name] for one in each), key=_leniency).value for name in _DEFAULTS}
        return Terms(**values)

    def settings(self, who: Requester, resource: str, edited: bool = False) -> dict[str, Setting]:
        asked, as_one_name = pattern_of(resource, edited), pattern_of(resource.removesuffix("/"), edited=True)
        found: dict[str, list[Setting]] = {name: [] for name in _DEFAULTS}
        unsettled = set(_DEFAULTS)
        for number, rule in enumerate(self.rules, start=1):
            pattern = pattern_of(rule.resource) if rule.resource else None
            if not rule.is_for(who) or (pattern and not pattern.overlaps(asked)):
                continue
            names = {name for name in unsettled if getattr(rule, name) is not None}
            for name in names:
                found[name].append(Setting(value=getattr(rule, name), rule=number))
            if pattern is None or pattern.overlaps(as_one_name):
                unsettled -= names
        for name in unsettled:
            found[name].append(Setting(value=_DEFAULTS[name]))
        return {name: min(settings, key=_leniency) for name, settings in found.items()}


def _leniency(setting: Setting) -> float:
    if isinstance(setting.value, str):
        return ("deny", "warn", "ignore").index(setting.value)
    return float("inf") if setting.value is None else setting.value
