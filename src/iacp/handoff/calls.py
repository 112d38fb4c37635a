"""A call from the model: in its conversation, once if it writes, and not in a loop."""

import time
from collections.abc import Container
from dataclasses import dataclass
from typing import Annotated, Any

from fastmcp.tools import ToolResult
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from iacp.handoff import conversations, decided, journal
from iacp.handoff.conversations import Conversation, Conversations, Place, digest
from iacp.handoff.handlers import Handler, Translations, parse
from iacp.handoff.memory import EarlierCall, Memory, dumped
from iacp.handoff.replies import Reply
from iacp.handoff.results import AgentDirections, Failure, Step, internal_error
from iacp.handoff.views import View
from iacp.handoff.widgets import Widget

# In seconds: the same call and the same result within this is a loop.
LOOP_WITHIN = 60

_HANDLE = Annotated[str | None, Field(description="From an earlier result of this app, if one had it.")], None
_ACTION_ID = Annotated[str, Field(min_length=1, description="Make up a new one for each request; reuse it to retry.")]
_START_OVER = Annotated[bool, Field(description="Only if the user has decided, and asks to do it again.")], False


@dataclass(frozen=True)
class Surroundings:
    """What a call needs from its app."""

    conversations: Conversations | None
    translations: Translations
    tools: Container[str]

    def check_next_tool(self, step: Step[Any]) -> None:
        if step.tool is not None and step.tool not in self.tools:
            raise LookupError(f"its directions name `{step.tool}`, which is not a tool that the model can call")


@dataclass
class Visit:
    """One call's time alone in its conversation. `outcome` is for the log."""

    store: Conversations
    place: Place
    memory: Memory
    around: Surroundings
    line: journal.Line
    outcome: journal.Outcome | None = None

    async def begin_write(self, action: str) -> None:
        """Saves what a retry is told if this process dies before it knows better."""
        self.memory.note_action(action, Reply.of(internal_error(may_have_written=True)))
        await self.store.save(self.place, self.memory)
        await self.store.record(self.place, self.line, None, "unfinished")

    async def end(self, reply: Reply) -> None:
        await self.store.save(self.place, self.memory)
        await self.store.record(self.place, self.line, reply, self.outcome)


class ModelTool:
    """One that `polls` may be asked the same thing again, even after the user has decided."""

    def __init__(
        self, handler: Handler, widget: Widget | None, hints: ToolAnnotations, polls: bool, remembers: bool
    ) -> None:
        self.handler = handler
        self.widget = widget
        self._only_reads = hints.read_only_hint
        self._may_harm = not (hints.read_only_hint or hints.idempotent_hint)
        self._writes = self._may_harm and remembers
        self._polls = polls
        self._context = handler.take(Conversation)
        if self._context and not remembers:
            raise TypeError(f"{handler.name} takes a Conversation, but its app has `state=None`.")
        self._added = {
            **({"action_id": (_ACTION_ID, ...)} if self._writes else {}),
            **({"start_over": _START_OVER} if widget else {}),
            **({"conversation": _HANDLE} if remembers else {}),
        }
        self.arguments: type[BaseModel] = handler.arguments_model(**self._added)
        described = self.arguments.model_json_schema()["properties"]
        self._defaults = {name: each.get("default") for name, each in described.items()}

    async def __call__(self, given: dict[str, Any], around: Surroundings) -> ToolResult:
        if (store := around.conversations) is None:
            arguments = dict(parse(self.arguments, given))
            reply = await self.handler.run(
                arguments, lambda step: self._check(step, around), around.translations, self._may_harm
            )
            return reply.result()

        place, line = conversations.locate(given.get("conversation")), journal.Line("model", self.handler.name, given)
        async with store.recording_refusal(place, line), store.alone(place):
            memory = await store.load(place) or (Memory() if place.is_hosts or place.is_new else None)
            if memory is None:
                detail = "That conversation has expired, or is not yours."
                raise Failure(
                    "conversation_expired", detail, "Start again from the first step, without `conversation`."
                )
            visit = Visit(store, place, memory, around, line)
            try:
                parsed = parse(self.arguments, given)
                line.arguments = {name: value for name, value in parsed if name in parsed.model_fields_set}
                reply = await self._reply(dict(parsed), self._fingerprint(given), visit)
            except Failure as failure:
                reply, visit.outcome = Reply.of(failure), "refused"
            await visit.end(reply)
        showing = memory.showings.get(reply.view or "")
        shown = showing.state(str(reply.view), self.widget) if showing and self.widget else None
        return reply.result(None if place.is_hosts else place.handle, shown)

    def _fingerprint(self, given: dict[str, Any]) -> str:
        """Of what was sent, since parsing may add a new id or the time, or hide a secret."""
        own = {name: value for name, value in given.items() if name not in self._added}
        said = {name: value for name, value in own.items() if value != self._defaults.get(name)}
        return digest(self.handler.name, said)[:24]

    async def _reply(self, arguments: dict[str, Any], fingerprint: str, visit: Visit) -> Reply:
        memory = visit.memory
        own = {name: arguments[name] for name in self.handler.parameters}
        action = digest(visit.place.key, fingerprint, arguments["action_id"])[:32] if self._writes else None
        if action and visit.place.is_new:
            # Or the host's retry of this call would open a second conversation, and write again.
            raise Failure("conversation_started", "Nothing was done yet.", "Call it again, with this `conversation`.")

        last = memory.last_call(fingerprint)
        is_asked_afresh = self._polls or arguments.get("start_over")
        if not is_asked_afresh and (refusal := decided.by_call(fingerprint, memory)):
            return _in_place_of_asking(refusal, visit)
        if action and action in memory.actions:
            visit.outcome = "replayed"
            return _replayed(memory.actions[action])
        if action:
            await visit.begin_write(action)

        reply, view = await self._run(own, fingerprint, action, visit)
        earlier = None if self._polls else memory.calls.get(fingerprint)
        if view and self.widget:
            question = digest(self.widget.name, reply.output, dumped(view))[:24]
            # What has written must say so, whatever it goes on to ask.
            may_refuse = not (is_asked_afresh or action)
            if may_refuse and (refusal := decided.by_question(self.widget.name, question, memory)):
                return _in_place_of_asking(refusal, visit)
        if earlier and _is_a_loop(earlier, reply, dumped(view) if view else None, memory):
            reply = _repeated(earlier.reply)
        elif view and self.widget:
            reply = reply.but(view=memory.show(visit.place.handle, self.widget, view, fingerprint, question))

        events = [each.told(in_result_of=self.handler.name) for each in memory.news]
        if last and time.time() - last.at < journal.RETRY_WITHIN:
            events = [*last.reply.widget_events, *events]
        reply, memory.news = reply.but(widget_events=events), []
        if reply.code != "repeated_call":
            memory.note_call(fingerprint, EarlierCall(at=time.time(), changes=memory.changes, reply=reply))
        if action and reply.code in (None, "outcome_unknown"):
            memory.note_action(action, reply)
        elif action:
            del memory.actions[action]
        return reply

    async def _run(
        self, arguments: dict[str, Any], fingerprint: str, action: str | None, visit: Visit
    ) -> tuple[Reply, View | None]:
        memory, chat = visit.memory, visit.store.context(visit.memory, action)
        before, view = dumped(chat.state), None

        def accept(step: Step[Any]) -> None:
            nonlocal view
            self._check(step, visit.around)
            view, memory.state = step.view, dumped(chat.state)
            # An idempotent write changes nothing only if it comes straight after itself.
            has_written = self._writes or not (self._only_reads or memory.last_call(fingerprint))
            memory.changes += memory.state != before or has_written

        supplied = {self._context[0]: chat} if self._context else {}
        reply = await self.handler.run(arguments | supplied, accept, visit.around.translations, self._may_harm)
        return reply, view

    def _check(self, step: Step[Any], around: Surroundings) -> None:
        around.check_next_tool(step)
        if step.is_ignored:
            raise TypeError("only an action can return `ignored`")
        if step.view is not None:
            if not (self.widget and isinstance(step.view, self.widget.view_type)):
                raise TypeError(f"it has no widget that shows a {type(step.view).__name__}")
            dumped(step.view)


def _is_a_loop(earlier: EarlierCall, reply: Reply, view: dict[str, Any] | None, memory: Memory) -> bool:
    """Judged by the result as well, since what a tool reads may have changed outside the conversation."""
    showing = memory.showings.get(earlier.reply.view or "")
    then = earlier.changes, earlier.reply.output, earlier.reply.directions, showing and showing.view
    is_same = then == (memory.changes, reply.output, reply.directions, view)
    return is_same and reply.code is None and time.time() - earlier.at < LOOP_WITHIN


def _repeated(earlier: Reply) -> Reply:
    step = f"Do not call it again; output.earlier is its result. {earlier.directions.assistant_instruction}"
    failure = Failure(
        "repeated_call", "This call was just made, and nothing has changed.", step, earlier=earlier.output
    )
    return Reply.of(failure).but(view=earlier.view, kind=earlier.kind, tool=earlier.tool)


def _in_place_of_asking(refusal: Reply, visit: Visit) -> Reply:
    """The refusal tells of the decision, and whatever else the user did goes with it."""
    memory, visit.outcome = visit.memory, "refused"
    others = [each.told() for each in memory.news if each != memory.showings[str(refusal.view)].news]
    memory.news = []
    return refusal.but(widget_events=others)


def _replayed(reply: Reply) -> Reply:
    reason = reply.code or "This action_id was used before, so it was not done again."
    return reply.but(directions=AgentDirections(reply.directions.assistant_instruction, reason))
