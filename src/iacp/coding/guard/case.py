"""What every check needs to know: whose call it is, and what the hub says of the others."""

from collections.abc import Iterable

from iacp.coding import changes
from iacp.coding.reports import as_text
from iacp.coding.session import Session
from iacp.coding.tool_call import Part, ToolCall

# Of the guard's time, so much is left for asking the hub.
_RESERVE = 0.3
_MOST_ASKED = 20


class Case:
    def __init__(self, session: Session, agent: str, call: ToolCall, deadline: float) -> None:
        self.agent = agent
        self.call = call
        self.git_deadline = deadline - _RESERVE
        self._session = session
        self._deadline = deadline
        self._presence: dict[str, bool] = {}

    def peers_among(self, agents: Iterable[str]) -> list[str]:
        """The others who are present. One that has left blocks nobody."""
        others = sorted(set(agents) - {self.agent, ""})
        if unknown := [each for each in others if each not in self._presence]:
            present = changes.present(self._session, self.call.own.activity, unknown, self._deadline)
            self._presence |= {each: each in present for each in unknown}
        return [each for each in others if self._presence[each]]

    def is_leased(self, part: Part) -> bool:
        asked = {"checkout": part.repository.as_json(), "paths": [*map(as_text, part.writes)][:_MOST_ASKED]}
        return bool(self._session.hub.post("/v1/leases.conflicts", asked, self._deadline).get("text"))
