"""Every way in which the hub says no: a stable code, what happened, and what to do next."""

from functools import cached_property
from typing import Any

from pydantic import ValidationError

STATUS = {
    # The request is wrong in itself.
    "malformed_body": 400,
    "bad_identity": 400,
    "body_too_large": 413,
    "unknown_field": 422,
    "invalid_field": 422,
    "over_limit": 422,
    "bad_resource": 422,
    "bad_receipt": 422,
    "key_reused": 422,
    "unknown_address": 422,
    "ambiguous_address": 422,
    "not_found": 404,
    "wrong_method": 405,
    # The caller may not.
    "unauthorized": 401,
    "forbidden": 403,
    "wrong_host": 403,
    # The workspace has moved on.
    "stale_context": 409,
    "already_claimed": 409,
    "already_answered": 409,
    "changed": 409,
    "name_taken": 409,
    "inbox_full": 409,
    "lease_lost": 409,
    "deadlock": 409,
    "not_ready": 409,
    "claim_lost": 409,
    "unread_mail": 409,
    "cursor_expired": 410,
    "too_many": 429,
    # The hub is at fault.
    "internal_error": 500,
    "not_built": 501,
    "store_failed": 503,
    "overloaded": 503,
}

_MOST_FAULTS = 2_000
_UNKNOWN = {"extra_forbidden", "unexpected_keyword_argument"}
_LIMITS = {"too_long", "string_too_long", "less_than_equal", "greater_than_equal", "over_limit"}


class IacpError(Exception):
    """Something that IACP could not do. `next_step` never holds text that another member wrote."""

    def __init__(self, code: str, detail: str, next_step: str) -> None:
        super().__init__(code, detail, next_step)
        self.code = code
        self.detail = detail
        self.next_step = next_step

    def __str__(self) -> str:
        return f"{self.detail} {self.next_step}".rstrip()


class Refusal(IacpError):
    """The hub said no, and changed nothing. `facts` holds the problem's other members, as JSON values."""

    def __init__(self, code: str, detail: str, next_step: str, /, **facts: Any) -> None:
        super().__init__(code, detail, next_step)
        self.facts = facts

    @cached_property
    def status(self) -> int:
        return STATUS.get(self.code, 400)

    @property
    def may_pass(self) -> bool:
        """Whether it says nothing about the call itself, so that the same one may succeed later."""
        return self.status == 429 or self.status >= 500


def invalid(field: str, why: str) -> Refusal:
    return Refusal("invalid_field", f"{field}: {why}.", f"Correct `{field}` and try again.")


def not_found(what: str, next_step: str = "Check the id.") -> Refusal:
    return Refusal("not_found", f"There is no {what}.", next_step)


def refusal_for(error: ValidationError) -> Refusal:
    """Name the first thing that is wrong with a command, without echoing its values."""
    if (count := error.error_count()) > _MOST_FAULTS:  # Listing them would hold up every other caller.
        return Refusal("malformed_body", f"It has {count:,} faults.", "Compare it with /openapi.json.")
    problems = error.errors(include_url=False, include_input=False)
    # A misspelt field also shows up as a missing one, and the misspelling is the cause.
    problem = min(problems, key=lambda each: each["type"] not in _UNKNOWN)
    field = ".".join(str(part) for part in problem["loc"])[:100]
    why = problem["msg"].removeprefix("Value error, ")
    if problem["type"] in _UNKNOWN:
        return Refusal("unknown_field", f"There is no field `{field}`.", "Leave it out, or check its spelling.")
    if not field:
        return Refusal("malformed_body", f"{why}.", "Send one JSON object, in UTF-8.")
    if problem["type"] in _LIMITS:
        return Refusal("over_limit", f"{field}: {why}.", "Stay within that limit.")
    return invalid(field, why)
