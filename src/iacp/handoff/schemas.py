"""The JSON schema from which widgets' TypeScript types are generated. Run as a module, it prints the kit's own."""

import json
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from iacp.handoff import stock
from iacp.handoff.views import View, ViewState


def widget_schema(views: Iterable[type[View]], **others: type[BaseModel]) -> JsonSchemaValue:
    """For a view `SeatMap` it defines `SeatMapWidget`: the view as it is sent, and its events as they are accepted."""
    views = list(dict.fromkeys(views))
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [
        *((model, "serialization") for model in (*views, *others.values())),
        *((event, "validation") for view in views for event in view.events),
    ]
    references, definitions = models_json_schema(models, schema_generator=_ForTypeScript)

    def widget(view: type[View]) -> JsonSchemaValue:
        events = {event.event_name(): references[event, "validation"] for event in view.events}
        return _object({"view": references[view, "serialization"], "events": _object(events)})

    widgets = {view.__name__: widget(view) | {"title": f"{view.__name__}Widget"} for view in views}
    return _object(widgets | {name: references[model, "serialization"] for name, model in others.items()}) | definitions


def _object(properties: dict[str, Any]) -> JsonSchemaValue:
    return {"type": "object", "properties": properties, "required": list(properties)}


class _ForTypeScript(GenerateJsonSchema):
    """Leaves out what the generator would turn into a type of its own, and writes tuples as it reads them."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        described = super().tuple_schema(schema)
        if "prefixItems" in described:
            described["items"] = described.pop("prefixItems")
        return described


if __name__ == "__main__":
    print(json.dumps(widget_schema(stock.FILES, state=ViewState)))
