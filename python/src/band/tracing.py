"""Optional OpenTelemetry spans. Without OpenTelemetry, a span costs one dictionary lookup."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from band.protocol.redaction import redact


@contextmanager
def start_span(name: str, attributes: dict[str, str]) -> Iterator[None]:
    """Trace a block. Record only an exception's type, because its message may contain secrets."""
    # Importing OpenTelemetry is slow, and an application that uses it has already imported it.
    trace_module = sys.modules.get("opentelemetry.trace")
    if trace_module is None:
        yield
        return
    # Tool names come from the model, so `name` and `attributes` are redacted.
    with trace_module.get_tracer("band").start_as_current_span(
        redact(name),
        attributes={attribute_name: redact(value) for attribute_name, value in attributes.items()},
        record_exception=False,
        set_status_on_exception=False,
    ) as active_span:
        try:
            yield
        except Exception as error:
            active_span.set_status(trace_module.StatusCode.ERROR, type(error).__name__)
            raise
