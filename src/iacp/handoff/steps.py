"""What can come next. A tool returns one of these, and so does a widget's action."""

from typing import Any, Generic, Literal, LiteralString, TypeVar

from pydantic import Field

from iacp.handoff.results import AgentDirections, ToolResults
from iacp.handoff.views import View

T = TypeVar("T")

Kind = Literal["call", "wait", "explain", "done"]


class Step(ToolResults[T], Generic[T]):
    """A result that also tells the kit what its directions mean."""

    kind: Kind = Field(exclude=True)
    tool: str | None = Field(None, exclude=True)
    view: View | None = Field(None, exclude=True)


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


def as_step(results: object) -> Step[Any]:
    if not isinstance(results, ToolResults):
        raise TypeError(f"it returned {type(results).__name__}, and must return ToolResults")
    return results if isinstance(results, Step) else Step(kind="explain", **dict(results))


def _step(kind: Kind, output: T, instruction: str, **traits: Any) -> Step[T]:
    return Step(agent_directions=AgentDirections(instruction), output=output, kind=kind, **traits)
