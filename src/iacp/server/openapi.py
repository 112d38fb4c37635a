"""The OpenAPI document, made from the table of operations."""

from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from iacp import __version__
from iacp.protocol.operations import OPERATIONS
from iacp.protocol.records import Event


class Problem(BaseModel):
    """Why a request was refused. Some codes add members, such as `missed` or `candidates`."""

    model_config = ConfigDict(extra="allow")

    title: str
    status: int
    code: str
    detail: str
    next_step: str


@cache
def document() -> dict[str, Any]:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(Problem, "serialization"), (Event, "serialization")]
    for operation in OPERATIONS.values():
        models += [(operation.command, "validation"), (operation.answer, "serialization")]
    references, schemas = models_json_schema(models, ref_template="#/components/schemas/{model}")

    def responses(media_type: str, model: type[BaseModel]) -> dict[str, Any]:
        return {
            "200": {"description": "Done.", **_content(media_type, references[model, "serialization"])},
            "default": {
                "description": "Refused; nothing was changed.",
                **_content("application/problem+json", references[Problem, "serialization"]),
            },
        }

    agent = _parameter("IACP-Agent", "header", "string", "The identity; an agent's token needs it.")
    key = _parameter("Idempotency-Key", "header", "string", "A retry under it changes nothing again.")
    paths: dict[str, Any] = {
        f"/v1/{name}": {
            "post": {
                "operationId": name,
                "description": operation.command.__doc__,
                "x-roles": sorted(operation.roles),
                "parameters": [agent] if operation.reads else [agent, key],
                "requestBody": _content("application/json", references[operation.command, "validation"]),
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
