"""The payload keys and the answers that several clients have in common."""

from iacp.coding.contract import Client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from iacp.coding.contract import Json


class ConventionalClient(Client):
    def locate(self, payload: "Json") -> tuple[str, str | None]:
        return payload["session_id"], payload.get("cwd")

    def answer(self, payload: "Json", proceed: bool, text: str) -> "Json":
        event = payload["hook_event_name"]
        if not proceed:
            return self.refuse(event, text)
        # Never `allow`: that would skip the user's own permission prompt.
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else {}

    def refuse(self, event: str, text: str) -> "Json":
        if event == "Stop":
            return {"decision": "block", "reason": text}
        denial = {"permissionDecision": "deny", "permissionDecisionReason": text}
        return {"hookSpecificOutput": {"hookEventName": event, **denial}}

    def warn(self, text: str) -> "Json":
        return {"systemMessage": text}
