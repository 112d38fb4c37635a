"""OpenTelemetry traces. They are off unless the standard variables name somewhere to send them."""

import os

from iacp.local.home import LocalError


def start(service: str) -> bool:
    """Whether traces are on."""
    variable = os.environ.get
    has_endpoint = variable("OTEL_EXPORTER_OTLP_ENDPOINT") or variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    if not has_endpoint or variable("OTEL_SDK_DISABLED", "").lower() == "true":
        return False
    try:
        from opentelemetry import trace
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        raise LocalError("OTEL_EXPORTER_OTLP_ENDPOINT is set, so install IACP with its extra `otel`.") from None
    provider = TracerProvider(resource=Resource.create({"service.name": variable("OTEL_SERVICE_NAME", service)}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    return True
