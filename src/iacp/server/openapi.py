"""The OpenAPI document, made from the table of operations."""

import json
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from iacp import __version__
from iacp.protocol.operations import OPERATIONS
from iacp.protocol.records import Event, Message


class Problem(BaseModel):
    """Why a request was refused. The members after `next_step` come only with some codes."""

    model_config = ConfigDict(extra="allow")

    title: str
    status: int
    code: str
    detail: str
    next_step: str
    missed: list[Message] = []
    receipt: str | None = None
    responder: str | None = None
    candidates: list[str] = []
    cycle: list[str] = []


class _ForGenerators(GenerateJsonSchema):
    """Schemas from which a client's types come out right with no options."""

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        # Generators take a field with a `default` to be always there, and would make a caller send it.
        described = super().default_schema(schema)
        default = described.pop("default", None)
        if self.mode == "validation" and default is not None:
            described["description"] = f"Default: {json.dumps(default)}."
        return described

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


@cache
def document() -> dict[str, Any]:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(Problem, "serialization"), (Event, "serialization")]
    for operation in OPERATIONS.values():
        models += [(operation.command, "validation"), (operation.answer, "serialization")]
    references, schemas = models_json_schema(
        models, ref_template="#/components/schemas/{model}", schema_generator=_ForGenerators
    )

    def responses(media_type: str, model: type[BaseModel]) -> dict[str, Any]:
        return {
            "200": {"description": "Done.", **_content(media_type, references[model, "serialization"])},
            "default": {
                "description": "Refused; nothing was changed.",
                **_content("application/problem+json", references[Problem, "serialization"]),
            },
        }

    agent = _parameter("IACP-Agent", "header", "string", "The identity; an agent's token needs it.")
    acting_as = _parameter("IACP-As", "header", "string", "The person or bot that a bridge acts for.")
    key = _parameter("Idempotency-Key", "header", "string", "A retry under it changes nothing again.")
    paths: dict[str, Any] = {
        f"/v1/{name}": {
            "post": {
                "operationId": name,
                "description": operation.command.__doc__,
                "x-roles": sorted(operation.roles),
                "parameters": [agent, acting_as] if operation.reads else [agent, acting_as, key],
                "requestBody": {
                    "required": True,
                    **_content("application/json", references[operation.command, "validation"]),
                },
                "responses": responses("application/json", operation.answer),
            }
        }
        for name, operation in OPERATIONS.items()
    }
    paths["/v1/events"] = {
        "get": {
            "operationId": "events",
            "description": "Follow the workspace's events. Each `data:` line is one Event.",
            "parameters": [agent, _parameter("after", "query", "integer", "The last number seen; else now.")],
            "responses": responses("text/event-stream", Event),
        }
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "IACP", "version": __version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _content(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {media_type: {"schema": schema}}}


def _parameter(name: str, where: str, type: str, description: str) -> dict[str, Any]:
    return {"name": name, "in": where, "schema": {"type": type}, "description": description}
