"""A result as it is sent, and as it is kept for a retry."""

import traceback
from typing import Any, Generic, Self, TypeVar

from fastmcp.tools import ToolResult
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_jsonable_python

from iacp.handoff import developer
from iacp.handoff.results import AgentDirections, Failure, Kind, Step, ToolResults
from iacp.handoff.views import VIEW_KEY, ViewState

T = TypeVar("T")


class Problem(BaseModel):
    model_config = ConfigDict(extra="allow")

    code: str
    detail: str


class ConversationResults(ToolResults[T], Generic[T]):
    view: str | None = Field(None, description="For the widget.")
    conversation: str | None = Field(None, description="Pass it to this app's tools.")
    widget_events: list[str] | None = Field(None, description="What the user did in a widget since your last call.")


class Reply(BaseModel):
    directions: AgentDirections
    output: Any
    kind: Kind = "explain"
    tool: str | None = None
    code: str | None = None
    view: str | None = None
    widget_events: list[str] = []
    is_ignored: bool = False
    trace: str | None = Field(default=None, exclude=True)

    @classmethod
    def of(cls, failure: Failure) -> Self:
        facts = to_jsonable_python(failure.facts, fallback=str)
        bug = failure.__cause__ if failure.code in ("internal_error", "outcome_unknown") else None
        return cls(
            directions=AgentDirections(failure.next_step, reason=failure.code),
            output={"code": failure.code, "detail": failure.detail, **facts},
            code=failure.code,
            trace="".join(traceback.format_exception(bug)) if bug else None,
        )

    @classmethod
    def after(cls, step: Step[Any]) -> Self:
        traits: dict[str, Any] = {"kind": step.kind, "tool": step.tool, "is_ignored": step.is_ignored}
        return cls(directions=step.agent_directions, output=step.output, **traits)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def result(self, handle: str | None = None, shown: ViewState | None = None) -> ToolResult:
        extras = {"view": self.view, "conversation": handle, "widget_events": self.widget_events}
        content = {"agent_directions": self.directions.model_dump(), "output": self.output}
        meta: dict[str, Any] = {VIEW_KEY: shown.model_dump(mode="json")} if shown else {}
        if self.trace and developer.is_calling():
            meta[developer.TRACEBACK] = self.trace
        return ToolResult(
            structured_content=content | {name: value for name, value in extras.items() if value},
            meta=meta or None,
            is_error=self.code is not None,
        )
