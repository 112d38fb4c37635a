"""A call from a widget: with proof that it is the widget's, once, and saved before the model hears of it."""

import logging
import re
import secrets
from collections.abc import Sequence
from string import Formatter
from typing import Annotated, Any

from fastmcp.tools import ToolResult
from pydantic import BaseModel, Field, ValidationError

from iacp.handoff import conversations, developer, journal
from iacp.handoff.calls import Surroundings, Visit
from iacp.handoff.conversations import Conversation, Conversations, digest
from iacp.handoff.handlers import Handler, failure_for, parse
from iacp.handoff.memory import OVERTAKEN, Memory, News, Showing, dumped, restored
from iacp.handoff.replies import Reply
from iacp.handoff.results import AgentDirections, Failure, Step, as_step, ignored
from iacp.handoff.views import Decision, Event, Report, View
from iacp.handoff.widgets import Widget

log = logging.getLogger("iacp.handoff")

# Too short and too plain to carry an instruction: a number, a time, a code, a UUID.
_ID = re.compile(r"[A-Za-z0-9]{1,24}([.:/_-][A-Za-z0-9]{1,24}){0,2}|[0-9a-fA-FTZ.:+-]{1,40}")
_NOTHING = Reply(directions=AgentDirections("Nothing more is needed."), output=None, kind="done")


class OpenView(BaseModel):
    widget: str
    view: str | None = None


class Action:
    """`reports` is what the model is told, with `{fields}` of the event or of the output."""

    def __init__(self, handler: Handler, widget: Widget, reports: str, once: bool, closes: Sequence[Widget]) -> None:
        self.handler = handler
        self.widget = widget
        self._closes = closes
        self._reports = reports
        self._once = once
        self._context, self._view, event = handler.take(Conversation), handler.take(View), handler.take(Event)
        if event is None or handler.parameters:
            raise TypeError(f"{handler.name} must take an Event, and besides that only its View and a Conversation.")
        self._event_parameter, event_type = event
        if event_type not in widget.view_type.events:
            raise TypeError(f"The widget {widget.name} has no event {event_type.__name__}, which {handler.name} takes.")
        self.event_name: str = event_type.event_name()
        known = {*event_type.model_fields, *handler.output_fields()}
        self._reported = {name for _, name, _, _ in Formatter().parse(reports) if name is not None}
        if unknown := self._reported - known:
            raise TypeError(f"{handler.name} reports {{{min(unknown)}}}, which is not in its event or its output.")
        self.arguments = handler.arguments_model(
            view=(str, ...),
            proof=(str, ...),
            action_id=(Annotated[str, Field(min_length=1)], ...),
            event=(event_type, ...),
        )

    async def __call__(self, given: dict[str, Any], around: Surroundings) -> ToolResult:
        store = around.conversations
        assert store is not None, "only an app with conversations has widgets"
        id, proof = str(given.get("view", "")), str(given.get("proof", ""))
        place = conversations.locate_view(id) if id else conversations.locate(None)
        line = journal.Line("widget" if proof else "model", self.handler.name, given)
        async with store.recording_refusal(place, line), store.alone(place):
            if not proof:
                raise _not_the_widget()
            memory = await store.load(place) or Memory()
            showing = _showing(memory, id, self.widget)
            if not secrets.compare_digest(proof.encode(), showing.proof.encode()):
                raise _not_the_widget()
            arguments = dict(parse(self.arguments, given))
            line.arguments = dict(arguments["event"])
            action = digest(place.key, id, self.event_name, arguments["action_id"])[:32]
            visit = Visit(store, place, memory, around, line)
            if (reply := memory.actions.get(action)) is None:
                reply = await self._act(arguments["event"], action, showing, visit)
            else:
                visit.outcome = "replayed"
                # A retry is given the report too, since the first answer may never have arrived.
                reply = reply if reply.widget_events else self._reported_as(self._failed(reply), action, reply, memory)
            # A killed process has done its write, and has saved nothing since it began.
            if not (visit.outcome is None and developer.asks_for_a_kill()):
                await visit.end(reply)
        starts_a_turn = reply.code is None and reply.kind in ("call", "explain")
        reports = [Report(text=text, by="message" if starts_a_turn else "context") for text in reply.widget_events]
        return reply.but(widget_events=[]).result(shown=showing.state(id, self.widget, *reports))

    async def _act(self, event: Event, action: str, showing: Showing, visit: Visit) -> Reply:
        memory = visit.memory
        try:
            view = await _current(showing, self.widget)
            if view.outcome is not None:
                visit.outcome = "ignored"
                return self._too_late(showing, memory)
            view.check(event)
        except Exception as error:
            reply = Reply.of(failure_for(error, visit.around.translations, False, self.handler.name))
            visit.outcome = "refused"
        else:
            # Pressing again after "this may have been done" is a retry, though the widget gives it a new id.
            press = self.event_name if self._once else digest(self.event_name, event.model_dump_json())[:24]
            first_try = showing.unsure.setdefault(press, action)
            memory.changes += 1
            await visit.begin_write(action)
            reply = await self._run(event, view, first_try, showing, visit)
            # That a later try failed says nothing of the first.
            if reply.code is None or (reply.code != "outcome_unknown" and first_try == action):
                del showing.unsure[press]
        if reply.code is not None:
            return self._reported_as(self._failed(reply), action, reply, memory)
        if reply.is_ignored:
            visit.outcome = "ignored"
            return self._reported_as(self._ignored(reply), action, reply, memory)
        news = self._done(event, reply)
        if not showing.is_open:
            showing.decision = Decision(event=self.event_name, data=event.model_dump(mode="json", by_alias=True))
            showing.news, showing.decided_at = news, memory.changes
        for widget in self._closes:
            memory.close(widget, OVERTAKEN)
        return self._reported_as(news, action, reply, memory)

    def _too_late(self, showing: Showing, memory: Memory) -> Reply:
        """Its report takes the place of the widget's last, so it repeats what was decided."""
        if showing.unsure:
            step = ignored("It is closed, and an earlier try may or may not have been done.")
        else:
            step = ignored("It had been replaced." if showing.is_replaced else "It had been settled already.")
        reply = Reply.after(as_step(step))
        report = self._ignored(reply).text
        if news := showing.news:
            report += f" Before that: {news.told() if news in memory.news else news.text}"
        return reply.but(widget_events=[report])

    async def _run(self, event: Event, view: View, action: str, showing: Showing, visit: Visit) -> Reply:
        memory, around = visit.memory, visit.around
        chat = visit.store.context(memory, action)

        def accept(step: Step[Any]) -> None:
            around.check_next_tool(step)
            after = step.view or view
            if not isinstance(after, self.widget.view_type):
                raise TypeError(f"its widget does not show a {type(after).__name__}")
            if step.kind != "wait" and not step.is_ignored:
                after.outcome = after.outcome or ("Cancelled." if self.event_name == "cancelled" else "Done.")
            showing.view, memory.state = dumped(after), dumped(chat.state)

        supplied = [(self._context, chat), (self._view, view)]
        arguments = {self._event_parameter: event, **{taken[0]: value for taken, value in supplied if taken}}
        return await self.handler.run(arguments, accept, around.translations, writes=True)

    def _reported_as(self, news: News, action: str, reply: Reply, memory: Memory) -> Reply:
        reply = reply.but(widget_events=[news.told()])
        memory.note_news(news)
        memory.note_action(action, reply)
        return reply

    # The host gives these texts the user's authority, so nothing goes into them but the app's words and ids.

    @property
    def _press(self) -> str:
        return f"The user's action `{self.event_name}` in the widget `{self.widget.name}`"

    def _failed(self, reply: Reply) -> News:
        fate = "may or may not have been done" if reply.code == "outcome_unknown" else "failed"
        return News(text=f"{self._press} {fate} ({reply.code}). The widget has told them.")

    def _ignored(self, reply: Reply) -> News:
        return News(text=f"{self._press} was ignored. {reply.output['detail']}")

    def _done(self, event: Event, reply: Reply) -> News:
        facts = event.model_dump(mode="json") | (reply.output if isinstance(reply.output, dict) else {})
        text = self._reports.format_map({name: _as_id(facts.get(name)) for name in self._reported})
        if reply.kind == "wait":
            return News(text=text, next_step="Wait for their next action.")
        return News(text=text, next_step=reply.directions.assistant_instruction, next_tool=reply.tool)


async def open_view(given: dict[str, Any], widgets: dict[str, Widget], store: Conversations) -> ToolResult:
    """For a widget whose host has withheld its state, or replayed an old one. It changes nothing."""
    arguments = parse(OpenView, given)
    place = conversations.locate_view(arguments.view) if arguments.view else conversations.locate(None)
    memory = await store.load(place) or Memory()
    own = [id for id, showing in memory.showings.items() if showing.widget == arguments.widget]
    id = arguments.view or (own[-1] if own else "")
    if (widget := widgets.get(arguments.widget)) is None:
        raise _expired()
    await _current(showing := _showing(memory, id, widget), widget)
    return _NOTHING.result(shown=showing.state(id, widget))


def _showing(memory: Memory, id: str, widget: Widget) -> Showing:
    showing = memory.showings.get(id)
    if showing is None or showing.widget != widget.name:
        raise _expired()
    return showing


async def _current(showing: Showing, widget: Widget) -> View:
    try:
        view = restored(widget.view_type, showing.view)
    except ValidationError:  # It was shown by an older version of the app.
        raise _expired() from None
    if widget.refresh and (view.outcome is None or widget.refreshes_settled):
        await widget.refresh(view)
        showing.view = dumped(view)
    return view


def _as_id(value: object) -> str:
    if _ID.fullmatch(text := str(value)) and len(text) <= 40:
        return text
    log.warning("A value was left out of a widget's report, because it is not an id.")
    return "(shown in the widget)"


def _expired() -> Failure:
    return Failure("view_expired", "This is no longer available. Ask for it again in the chat.", "Show it afresh.")


def _not_the_widget() -> Failure:
    return Failure("widget_only", "Only the widget can do this.", "Do not call this. Ask the user to use the widget.")
