"""What a tool or a widget's action gives back: the envelope, each step that can come next, and a failure."""

from typing import Annotated, Any, Generic, Literal, LiteralString, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from iacp.handoff.views import View

T = TypeVar("T")

Kind = Literal["call", "wait", "explain", "done"]


class AgentDirections(BaseModel):
    """The model's next step, in the app's own words. What anyone else wrote belongs in `output`."""

    model_config = ConfigDict(frozen=True)

    assistant_instruction: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    reason: str | None = None

    def __init__(self, assistant_instruction: str, reason: str | None = None) -> None:
        super().__init__(assistant_instruction=assistant_instruction, reason=reason)


class ToolResults(BaseModel, Generic[T]):
    """What to do next, and the facts to do it with."""

    model_config = ConfigDict(frozen=True)

    agent_directions: AgentDirections
    output: T


class Step(ToolResults[T], Generic[T]):
    """A result that also tells the kit what its directions mean."""

    kind: Kind = Field(exclude=True)
    tool: str | None = Field(None, exclude=True)
    view: View | None = Field(None, exclude=True)
    is_ignored: bool = Field(False, exclude=True)


def call_tool(tool: str, output: T, instruction: LiteralString = "") -> ToolResults[T]:
    """The model is to call that tool next. `instruction` may say with what."""
    return _step("call", output, f"Next, call `{tool}`. {instruction}", tool=tool)


def wait_for_widget(output: T, view: View, instruction: LiteralString = "") -> ToolResults[T]:
    """Show `view`, and have the model wait for the user. From an action, it updates the widget and leaves it open."""
    wait = "The user now sees this in a widget. Do not repeat it or decide for them: stop, and wait for their action."
    return _step("wait", output, instruction or wait, view=view)


def explain(output: T, instruction: LiteralString = "Explain this to the user, then stop.") -> ToolResults[T]:
    return _step("explain", output, instruction)


def done(output: T) -> ToolResults[T]:
    """Nothing need be said. From an action, it settles the widget with no turn of the chat."""
    return _step("done", output, "Nothing more is needed.")


def ignored(because: LiteralString) -> ToolResults[Any]:
    """From an action that did not do what was pressed. The user and the model are told why, in place of `reports`.

    It fits any output type. Changes to the view and the state are kept, and only an outcome settles the view.
    """
    # Shaped as a problem, which every output schema allows.
    return _step("done", {"code": "ignored", "detail": because}, "Nothing more is needed.", is_ignored=True)


def as_step(results: object) -> Step[Any]:
    if not isinstance(results, ToolResults):
        raise TypeError(f"it returned {type(results).__name__}, and must return ToolResults")
    return results if isinstance(results, Step) else Step(kind="explain", **dict(results))


def _step(kind: Kind, output: T, instruction: str, **traits: Any) -> Step[T]:
    return Step(agent_directions=AgentDirections(instruction), output=output, kind=kind, **traits)


class Failure(Exception):
    """A step failed, and changed nothing. `detail` is for the user too, and `facts` go into the output.

    `next_step` is an instruction to the model, so it holds only the app's own words. With the fact
    `can_retry=True`, a widget offers to try again.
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
