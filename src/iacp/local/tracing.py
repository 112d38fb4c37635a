"""OpenTelemetry traces. They are off, and nothing is imported, unless the standard variables name an endpoint.

A span holds an operation's name, its caller and an error's code: never a token, or anything that was written.
"""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from opentelemetry.trace import Span


@cache
def is_on() -> bool:
    variable = os.environ.get
    has_endpoint = variable("OTEL_EXPORTER_OTLP_ENDPOINT") or variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    is_disabled = variable("OTEL_SDK_DISABLED", "").lower() == "true" or variable("OTEL_TRACES_EXPORTER") == "none"
    return bool(has_endpoint) and not is_disabled


@cache
def start(service: str) -> bool:
    """Whether traces are on. A program that has set up its own provider keeps it."""
    if not is_on():
        return False
    from opentelemetry import trace

    if not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        return True
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        logging.getLogger("iacp").warning("No traces are sent: install IACP with its extra `otel`.")
        return False
    name = os.environ.get("OTEL_SERVICE_NAME", service)
    provider = TracerProvider(resource=Resource.create({"service.name": name}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    return True


def flush() -> None:
    if is_on():
        from opentelemetry import trace

        getattr(trace.get_tracer_provider(), "force_flush", lambda _: None)(2000)


@contextmanager
def calling(operation: str, headers: dict[str, str]) -> Iterator[None]:
    """Adds to `headers` what lets the hub's span follow this one."""
    if not start("iacp-client"):
        yield
        return
    from opentelemetry import propagate, trace

    with _span(operation, kind=trace.SpanKind.CLIENT):
        propagate.inject(headers)
        yield


def serving(operation: str, headers: Mapping[str, str], caller: str) -> AbstractContextManager[object]:
    if not is_on():
        return nullcontext()
    from opentelemetry import propagate, trace

    attributes = {"iacp.caller": caller}
    return _span(operation, kind=trace.SpanKind.SERVER, context=propagate.extract(headers), attributes=attributes)


@contextmanager
def _span(operation: str, **options: Any) -> Iterator["Span"]:
    from opentelemetry import trace

    quietly: dict[str, Any] = {"record_exception": False, "set_status_on_exception": False}
    with trace.get_tracer("iacp").start_as_current_span(f"iacp {operation}", **quietly, **options) as span:
        try:
            yield span
        except Exception as error:
            span.set_attribute("error.type", getattr(error, "code", type(error).__name__))
            span.set_status(trace.StatusCode.ERROR)
            raise
