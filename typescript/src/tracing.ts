/** Optional OpenTelemetry spans. Without OpenTelemetry, a span costs one property lookup. */

import { getErrorName } from "./errors.js";
import { redact } from "./protocol/redaction.js";

type Attributes = Record<string, string>;

interface Span {
  setStatus(status: { code: number; message: string }): unknown;
  end(): void;
}

interface Tracer {
  startActiveSpan<T>(
    name: string,
    options: { attributes: Attributes },
    operation: (span: Span) => T,
  ): T;
}

// Every copy of @opentelemetry/api 1.x registers the application's provider under this symbol.
const OPENTELEMETRY_SYMBOL: unique symbol = Symbol.for("opentelemetry.js.api.1");
const STATUS_ERROR = 2;
const globalRegistry = globalThis as {
  [OPENTELEMETRY_SYMBOL]?: { trace?: { getTracer(name: string): Tracer } };
};

/** Traces `operation`. Records only an error's type, because its message may contain secrets. */
export function runInSpan<T>(
  name: string,
  attributes: Attributes,
  operation: () => Promise<T>,
): Promise<T> {
  const tracer = globalRegistry[OPENTELEMETRY_SYMBOL]?.trace?.getTracer("band");
  if (!tracer) return operation();
  // Tool names come from the model, so `name` and `attributes` are redacted.
  const entries = Object.entries(attributes).map(([key, value]) => [key, redact(value)]);
  const options = { attributes: Object.fromEntries(entries) };
  return tracer.startActiveSpan(redact(name), options, async (activeSpan) => {
    try {
      return await operation();
    } catch (error) {
      activeSpan.setStatus({ code: STATUS_ERROR, message: getErrorName(error) });
      throw error;
    } finally {
      activeSpan.end();
    }
  });
}
