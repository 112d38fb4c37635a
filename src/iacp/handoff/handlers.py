"""An app's function as a tool of FastMCP's: read for what it takes and gives, and always ending in a handoff."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Any, TypeVar, cast, get_type_hints

from fastmcp.exceptions import NotFoundError
from fastmcp.server.middleware import CallNext, Middleware, MiddlewareContext
from fastmcp.tools import Tool, ToolResult
from fastmcp.utilities.json_schema import compress_schema, dereference_refs
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model
from pydantic.json_schema import JsonSchemaMode, SkipJsonSchema

from iacp.handoff import journal
from iacp.handoff.conversations import Conversations, locate
from iacp.handoff.replies import ConversationResults, Problem, Reply
from iacp.handoff.results import Failure, Step, ToolResults, as_step, bad_arguments, internal_error

log = logging.getLogger("iacp.handoff")

M = TypeVar("M", bound=BaseModel)

Translations = Mapping[type[Exception], Callable[[Any], Failure]]
APP_ONLY = {"ui": {"visibility": ["app"]}, "openai/visibility": "private", "openai/widgetAccessible": True}


class Handler:
    def __init__(self, function: Callable[..., Any], omits_defaults: bool = False) -> None:
        self.function = function
        self.name = function.__name__
        self.description = inspect.getdoc(function) or ""
        hints = get_type_hints(function, include_extras=True)
        returns = hints.get("return")
        if not (inspect.isclass(returns) and issubclass(returns, ToolResults) and returns is not ToolResults):
            raise TypeError(f"{self.name} must be annotated to return ToolResults[SomeModel].")
        self.output_type = cast(Any, returns.model_fields["output"].annotation)
        self.parameters: dict[str, Any] = {}
        for name, parameter in inspect.signature(function).parameters.items():
            if name not in hints:
                raise TypeError(f"The parameter `{name}` of {self.name} needs a type.")
            self.parameters[name] = hints[name], ... if parameter.default is parameter.empty else parameter.default
        self._output: TypeAdapter[Any] = TypeAdapter(self.output_type)
        self._omits_defaults = omits_defaults

    def take(self, base: type) -> tuple[str, Any] | None:
        """The name and type of its parameter of that class, which the kit then supplies."""
        for name, (hint, _) in self.parameters.items():
            if inspect.isclass(given := getattr(hint, "__origin__", hint)) and issubclass(given, base):
                del self.parameters[name]
                return name, given
        return None

    def arguments_model(self, **added: Any) -> type[BaseModel]:
        if taken := added.keys() & self.parameters.keys():
            raise TypeError(f"{self.name} cannot have a parameter `{min(taken)}`: the kit adds one of that name.")
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **self.parameters, **added)

    def output_fields(self) -> list[str]:
        return list(compress_schema(self._output.json_schema(mode="serialization")).get("properties", ()))

    def output_schema(self, in_conversation: bool) -> dict[str, Any]:
        envelope: Any = ConversationResults if in_conversation else ToolResults
        # A failure fits it too, since some clients check those as well.
        mode: JsonSchemaMode = "validation" if self._omits_defaults else "serialization"
        return schema_of(envelope[self.output_type | Problem], mode)

    async def run(
        self,
        arguments: dict[str, Any],
        accept: Callable[[Step[Any]], None],
        translations: Translations,
        writes: bool,
    ) -> Reply:
        """`accept` raises if the step is one that this function may not take."""
        try:
            if inspect.iscoroutinefunction(self.function):
                step = as_step(await self.function(**arguments))
            else:
                step = as_step(await asyncio.to_thread(self.function, **arguments))
            output = step.output if step.is_ignored else self._dumped(step.output)
            accept(step)
        except Exception as error:
            return Reply.of(failure_for(error, translations, writes, self.name))
        return Reply.after(step).but(output=output)

    def _dumped(self, output: object) -> Any:
        checked = self._output.validate_python(output)
        return self._output.dump_python(
            checked, mode="json", by_alias=True, exclude_defaults=self._omits_defaults, warnings="error"
        )


def failure_for(error: Exception, translations: Translations, writes: bool, where: str) -> Failure:
    if isinstance(error, Failure):
        return error
    for kind, translate in translations.items():
        if isinstance(error, kind):
            return translate(error)
    log.error("%s failed", where, exc_info=error)
    failure = internal_error(may_have_written=writes)
    failure.__cause__ = error
    return failure


def parse(model: type[M], arguments: dict[str, Any]) -> M:
    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        raise bad_arguments(error) from None


def schema_of(model: type[BaseModel], mode: JsonSchemaMode = "validation") -> dict[str, Any]:
    # FastMCP would otherwise inline the references anew for every listing.
    return dereference_refs(compress_schema(model.model_json_schema(mode=mode), prune_titles=True))


class HandoffTool(Tool):
    """One that is `seen_through` runs to its end even if its caller hangs up, so that a retry finds its outcome."""

    answer: SkipJsonSchema[Callable[[dict[str, Any]], Awaitable[ToolResult]]] = Field(exclude=True)
    translations: SkipJsonSchema[Translations] = Field(exclude=True)
    writes: bool = Field(exclude=True)
    seen_through: bool = Field(exclude=True)

    async def run(self, arguments: dict[str, Any]) -> ToolResult:
        try:
            answering = self.answer(arguments)
            return await (asyncio.shield(answering) if self.seen_through else answering)
        except Exception as error:
            return Reply.of(failure_for(error, self.translations, self.writes, self.name)).result()


class OldDefinitions(Middleware):
    """A host keeps the tool definitions that it was given, perhaps for weeks."""

    def __init__(self, renamed: Mapping[str, str], tools: Collection[str], store: Conversations | None) -> None:
        self._renamed = renamed
        self._tools = tools
        self._store = store

    async def on_call_tool(self, context: MiddlewareContext[Any], call_next: CallNext[Any, ToolResult]) -> ToolResult:
        if name := self._renamed.get(context.message.name):
            context = context.copy(message=context.message.model_copy(update={"name": name}))
        try:
            return await call_next(context)
        except NotFoundError:
            step = f"Use one of {', '.join(self._tools)}. If you have none of them, ask the user to refresh this app."
            reply = Reply.of(Failure("unknown_tool", "This app has no such tool any more.", step))
            if self._store:
                given = context.message.arguments or {}
                line = journal.Line("model", context.message.name, given)
                await self._store.record(locate(given.get("conversation")), line, reply, "refused")
            return reply.result()
