/** The execution context that the tools require from their caller. */

import { CancelScope } from "../concurrency.js";
import { AskError } from "../errors.js";
import type { Attachment, MessageReceipt, Participant } from "../generated/platform.js";
import * as texts from "../generated/texts.js";
import type { RestClient } from "../platform/rest.js";
import type { RoomClient } from "../platform/room.js";
import type { Json } from "../protocol/json.js";
import type { StoredMessage } from "../protocol/messages.js";
import { TurnRecord } from "./effects.js";

/** Called before a message or event is queued. Returning true consumes it, so no turn starts. */
export type Interceptor = (message: StoredMessage) => boolean;

/** The context for tools outside a turn. In a turn, the runtime supplies a subclass. */
export class ToolScope {
  readonly turn = new TurnRecord();
  /** Aborts, with the reason, when the turn is cancelled. */
  readonly signal: AbortSignal;
  /** The room's REST client. Its requests are cancelled when `signal` aborts. */
  readonly rest: RestClient;
  /** The recipient of the final text, if not the sender: the requester of delegated work. */
  addresseeId?: string;
  /** The messages that a previous, interrupted attempt at this turn sent. */
  alreadySent: readonly string[] = [];
  /** For each reserved key, the metadata of the agent's newest task event that has it. */
  storedState = new Map<string, Json>();
  /** The files listed or sent so far, by id. A cache hit skips the history search. */
  readonly files = new Map<string, Attachment>();
  readonly #cancelScope = new CancelScope();

  constructor(readonly room: RoomClient) {
    this.signal = this.#cancelScope.signal;
    this.rest = room.rest.withSignal(this.signal);
  }

  /** Resolves when tool calls are allowed. Rejects if the turn has ended. */
  async waitUntilReady(): Promise<void> {
    this.signal.throwIfAborted();
  }

  /** Counts a model's tool call. Throws `LimitError` above the turn's limit. */
  countCall(): void {}

  /** Aborts the turn with `reason`, which cancels its running handler. */
  abortTurn(reason: Error): void {
    this.#cancelScope.cancel(reason);
  }

  /** Pauses the turn's timeout while `wait` runs. */
  pauseTimeout<T>(wait: () => Promise<T>): Promise<T> {
    return wait();
  }

  /** While `wait` runs, passes incoming messages to `interceptor` first. */
  intercept<T>(_interceptor: Interceptor, _wait: () => Promise<T>): Promise<T> {
    return Promise.reject(new AskError(texts.ASK_OUTSIDE_TURN));
  }

  /** Posts an event in the background. It is persisted before the turn is acknowledged. */
  postEvent(kind: string, content: string, metadata?: Json): void {
    this.room.outbox.queueEvent(kind, content, metadata);
  }

  send(
    content: string,
    recipients: readonly Participant[],
    attachmentIds?: readonly string[],
  ): Promise<MessageReceipt> {
    return this.room.outbox.send(content, recipients, { attachmentIds });
  }

  ask(_peer: Participant, _question: string, _timeoutMs: number | null): Promise<string> {
    return Promise.reject(new AskError(texts.ASK_OUTSIDE_TURN));
  }
}
