"""Failures are results: each has a stable code, what happened, and what to do."""

from typing import Any

from pydantic import ValidationError


class Failure(Exception):
    """A step failed, and changed nothing. `detail` is for the user too, and `facts` go into the output.

    `next_step` is an instruction to the model, so it holds only the app's own words.
    """

    def __init__(
        self, code: str, detail: str, next_step: str = "Tell the user what went wrong, and stop.", /, **facts: Any
    ) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.next_step = next_step
        self.facts = facts


def bad_arguments(error: ValidationError) -> Failure:
    """It names the first thing that is wrong, and echoes no value."""
    # A misspelt field also shows up as a missing one, and the misspelling is the cause.
    problem = min(error.errors(include_input=False), key=lambda each: each["type"] != "extra_forbidden")
    field = ".".join(map(str, problem["loc"]))[:100]
    if problem["type"] == "extra_forbidden":
        return Failure("unknown_field", f"There is no field `{field}`.", "Call it again without that field.")
    why = problem["msg"].removeprefix("Value error, ")
    return Failure("invalid_field", f"{field}: {why}.", "Correct that field, and call it again.")


def internal_error(may_have_written: bool) -> Failure:
    if may_have_written:
        return Failure(
            "outcome_unknown",
            "Something went wrong, and this may or may not have been done.",
            "Tell the user to check whether it happened, and do not repeat it unasked.",
        )
    return Failure("internal_error", "Something went wrong in the app.", "Tell the user that it failed, and stop.")
