import { inspect } from "node:util";
import { redact } from "./protocol/redaction.js";

export type LogContext = Record<string, unknown>;

/** The SDK's logging interface. An error that a handler threw is in `context.error`. */
export interface Logger {
  debug(message: string, context?: LogContext): void;
  info(message: string, context?: LogContext): void;
  warn(message: string, context?: LogContext): void;
  error(message: string, context?: LogContext): void;
}

/** The default logger, which discards every message. */
export class NoopLogger implements Logger {
  debug(_message: string, _context?: LogContext): void {}
  info(_message: string, _context?: LogContext): void {}
  warn(_message: string, _context?: LogContext): void {}
  error(_message: string, _context?: LogContext): void {}
}

/** Logs to the console, with secrets redacted. */
export class ConsoleLogger implements Logger {
  debug(message: string, context?: LogContext): void {
    console.debug(formatLogLine(message, context));
  }

  info(message: string, context?: LogContext): void {
    console.info(formatLogLine(message, context));
  }

  warn(message: string, context?: LogContext): void {
    console.warn(formatLogLine(message, context));
  }

  error(message: string, context?: LogContext): void {
    console.error(formatLogLine(message, context));
  }
}

function formatLogLine(message: string, context?: LogContext): string {
  return redact(context ? `${message} ${inspect(context)}` : message);
}
