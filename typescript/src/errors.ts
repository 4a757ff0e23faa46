/**
 * The SDK's error hierarchy.
 *
 * BandSdkError
 * ├── ValidationError              a setting or an argument is invalid
 * │   └── ToolArgumentsError       a tool's arguments do not match its schema
 * ├── UnsupportedFeatureError      a capability is disabled, or a dependency is missing
 * ├── RuntimeStateError            the operation is invalid in the agent's or link's state
 * ├── AuthenticationError          the platform rejected the API key
 * ├── AgentAlreadyRunningError     another process has this agent id
 * ├── TransportError               the platform is unreachable or unavailable
 * │   └── UnknownOutcomeError      a write may or may not have been stored
 * ├── BandApiError                 the platform rejected a request
 * ├── BandToolError                a tool failed; the text is safe to send to a model
 * │   ├── MentionError
 * │   └── AskError                 `ask` received no answer
 * │       └── AskTimeoutError
 * ├── TurnError                    a turn failed; the text is safe to post in the room
 * │   ├── LimitError               a step, time or exchange limit was reached
 * │   ├── ProviderUnavailableError provider outage; the room pauses and retries
 * │   └── TurnInterruptedError     a user interrupted the turn
 * └── RoomExecutionStoppedError    a user stopped the agent in this room
 */

/** The base class of every SDK error. */
export class BandSdkError extends Error {
  override name = this.constructor.name;
}

/** A setting or an argument is invalid. */
export class ValidationError extends BandSdkError {}

/** A tool's arguments do not match its schema. The message may be sent to the model. */
export class ToolArgumentsError extends ValidationError {
  constructor(
    message: string,
    readonly problems: readonly string[] = [],
  ) {
    super(message);
  }
}

/** A capability is disabled, or an optional dependency is not installed. */
export class UnsupportedFeatureError extends BandSdkError {}

/** The operation is invalid in the current state of the agent or link. */
export class RuntimeStateError extends BandSdkError {}

/** The platform rejected the API key. */
export class AuthenticationError extends BandSdkError {}

/** Another process is connected as this agent. */
export class AgentAlreadyRunningError extends BandSdkError {}

/** The platform is unreachable or temporarily unavailable. */
export class TransportError extends BandSdkError {
  readonly retryAfterMs: number;

  constructor(message: string, options: ErrorOptions & { retryAfterMs?: number } = {}) {
    super(message, options);
    this.retryAfterMs = options.retryAfterMs ?? 0;
  }
}

/** A write request received no response, so it may or may not have been stored. */
export class UnknownOutcomeError extends TransportError {}

/** The platform rejected a request with HTTP status `statusCode`. */
export class BandApiError extends BandSdkError {
  constructor(
    message: string,
    readonly statusCode: number,
    readonly code?: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

/** A tool failed. The message may be sent to the model and posted in the room. */
export class BandToolError extends BandSdkError {}

/** A mention or a name matches no participant, or more than one. */
export class MentionError extends BandToolError {}

/** `ask` failed: the peer reported a failure or is not a valid recipient. */
export class AskError extends BandToolError {}

/** The peer did not answer before the `ask` timeout. */
export class AskTimeoutError extends AskError {}

export interface TurnErrorOptions extends ErrorOptions {
  provider?: string;
  code?: string;
  detail?: unknown;
}

/** Fails the turn. Unlike other errors, its message is posted in the room. */
export class TurnError extends BandSdkError {
  readonly provider?: string;
  readonly code?: string;
  readonly detail?: unknown;

  constructor(message: string, options: TurnErrorOptions = {}) {
    super(message, options);
    this.provider = options.provider;
    this.code = options.code;
    this.detail = options.detail;
  }
}

/** The turn exceeded a limit. `message` names the setting that configures the limit. */
export class LimitError extends TurnError {}

/** The provider is unavailable, rate-limited or rejects the API key. The message is retried. */
export class ProviderUnavailableError extends TurnError {
  readonly retryAfterMs: number;

  constructor(message: string, options: TurnErrorOptions & { retryAfterMs?: number } = {}) {
    super(message, options);
    this.retryAfterMs = options.retryAfterMs ?? 0;
  }
}

/** A user interrupted the turn. */
export class TurnInterruptedError extends TurnError {}

/** A user stopped the agent in `roomId`. It cannot post there until the next play. */
export class RoomExecutionStoppedError extends BandSdkError {
  constructor(readonly roomId: string) {
    super(`The agent is stopped in room ${roomId}. Press play there to resume it.`);
  }
}

/** Returns the type name of `error`. Unlike its message, it is safe to send to a room or model. */
export function getErrorName(error: unknown): string {
  if (!(error instanceof Error)) return "Error";
  return error.name === "Error" ? error.constructor.name || "Error" : error.name;
}

/** Returns a `promise.catch` handler that ignores `errorClasses` and rethrows other errors. */
export function ignoreErrors(...errorClasses: (abstract new (...args: never[]) => Error)[]) {
  return (error: unknown): undefined => {
    if (!errorClasses.some((errorClass) => error instanceof errorClass)) throw error;
  };
}
