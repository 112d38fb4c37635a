"""What real hosts do to an app. Each is a switch."""

from collections.abc import Iterable
from typing import Literal

Fault = Literal[
    "meta_replaced",
    "no_result_after_reload",
    "wrong_result_after_reload",
    "follow_up_dropped",
    "call_repeated",
    "no_conversation_id",
    "visibility_enforced",
    "csp_enforced",
    "killed_during_action",
]

EFFECTS: dict[Fault, str] = {
    "meta_replaced": "The result that a widget opens with has the host's _meta. Replies to its own calls keep theirs.",
    "no_result_after_reload": "A reloaded widget is sent no result.",
    "wrong_result_after_reload": "A reloaded widget is sent a result of another shape.",
    "follow_up_dropped": "A widget's messages and context are accepted, and lost.",
    "call_repeated": "Every call is sent twice, and the first answer is lost.",
    "no_conversation_id": "Calls carry no openai/session.",
    "visibility_enforced": "The model cannot call a widget's tools, nor a widget the model's.",
    "csp_enforced": "A widget reaches only the domains that it declares.",
    "killed_during_action": "A widget's next write gets no answer. An app on the kit acts as if killed just after it.",
}
# Those that an app must get through with nothing more from its user. After a kill, they have to press Retry.
FAULTS: tuple[Fault, ...] = tuple(each for each in EFFECTS if each != "killed_during_action")
ON_BY_DEFAULT: frozenset[Fault] = frozenset({"visibility_enforced", "csp_enforced"})


def switched_on(faults: Iterable[Fault] = (), without: Iterable[Fault] = ()) -> set[Fault]:
    on, off = set(faults), set(without)
    if unknown := (on | off).difference(EFFECTS):
        raise ValueError(f"There is no switch {', '.join(sorted(unknown))}. There are: {', '.join(EFFECTS)}.")
    return (on | ON_BY_DEFAULT) - off
