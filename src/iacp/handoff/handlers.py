"""An app's function, read for what it takes and gives, and called so that whatever happens is a reply."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast, get_type_hints

from fastmcp.utilities.json_schema import compress_schema, dereference_refs
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, create_model
from pydantic.json_schema import JsonSchemaMode

from iacp.handoff.failures import Failure, bad_arguments, internal_error
from iacp.handoff.replies import ConversationResults, Problem, Reply
from iacp.handoff.results import ToolResults
from iacp.handoff.steps import Step, as_step

log = logging.getLogger("iacp.handoff")

M = TypeVar("M", bound=BaseModel)

Translations = Mapping[type[Exception], Callable[[Any], Failure]]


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
            checked = self._output.validate_python(step.output)
            output = self._output.dump_python(
                checked, mode="json", by_alias=True, exclude_defaults=self._omits_defaults, warnings="error"
            )
            accept(step)
        except Exception as error:
            return Reply.of(failure_for(error, translations, writes, self.name))
        return Reply(directions=step.agent_directions, output=output, kind=step.kind, tool=step.tool)


def failure_for(error: Exception, translations: Translations, writes: bool, where: str) -> Failure:
    if isinstance(error, Failure):
        return error
    for kind, translate in translations.items():
        if isinstance(error, kind):
            return translate(error)
    log.error("%s failed", where, exc_info=error)
    return internal_error(may_have_written=writes)


def parse(model: type[M], arguments: dict[str, Any]) -> M:
    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        raise bad_arguments(error) from None


def schema_of(model: type[BaseModel], mode: JsonSchemaMode = "validation") -> dict[str, Any]:
    # FastMCP would otherwise inline the references anew for every listing.
    return dereference_refs(compress_schema(model.model_json_schema(mode=mode), prune_titles=True))
