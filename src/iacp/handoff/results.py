"""The envelope of every tool result."""

from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints

T = TypeVar("T")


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
