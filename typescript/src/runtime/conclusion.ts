/** The end of a turn: telling the room and the sender what went wrong, then acknowledging. */

import { awaitUnlessAborted } from "../concurrency.js";
import {
  BandApiError,
  BandSdkError,
  getErrorName,
  ignoreErrors,
  LimitError,
  type ProviderUnavailableError,
  RoomExecutionStoppedError,
  TurnError,
} from "../errors.js";
import * as texts from "../generated/texts.js";
import { isSameText } from "../protocol/mentions.js";
import { addMarker, parseKind } from "../protocol/messages.js";
import type { TurnRecord } from "../tools/effects.js";
import { AgentFailure, buildFailureEvent } from "../tools/failure.js";
import type { Ledger } from "./attempt.js";
import { TAKEN_KEY } from "./history.js";
import type { RoomState } from "./room-state.js";

// So many ids fit in one event's metadata.
const TAKEN_IDS_PER_EVENT = 1000;
// Past this, the room waits for its events and acknowledgements to catch up.
const MAX_PENDING_ACKNOWLEDGEMENTS = 32;

const ignoreRefusal = ignoreErrors(BandApiError, RoomExecutionStoppedError);

/** What the room may know. Only our own errors have text that is fit for it. */
function describe(error: unknown): AgentFailure {
  if (error instanceof TurnError) {
    const { provider = texts.RUNTIME_PROVIDER, message, code, detail } = error;
    return new AgentFailure(provider, message, code, detail);
  }
  const isOurs = error instanceof BandSdkError;
  const message = isOurs ? error.message : texts.turnCrashed({ error: getErrorName(error) });
  return new AgentFailure(texts.RUNTIME_PROVIDER, message);
}

export class Conclusion {
  /** The record of the latest attempt, if a handler ran. */
  turn?: TurnRecord;
  isAcknowledging = false;
  readonly #signal: AbortSignal;
  #hasReportedOutage = false;

  constructor(
    private readonly room: RoomState,
    private readonly ledger: Ledger,
    private readonly isLocal: boolean,
  ) {
    this.#signal = room.work.signal;
  }

  reportOutage({ message, provider, code, cause }: ProviderUnavailableError): void {
    if (this.#hasReportedOutage) return;
    this.#hasReportedOutage = true;
    const text = texts.providerPaused({ reason: message });
    this.#report(new TurnError(text, { provider, code, cause }));
  }

  async conclude(error: Error | undefined): Promise<void> {
    const { room, turn } = this;
    await room.client.outbox.messages.wait(this.#signal);
    const event = error && buildFailureEvent(describe(error));
    const text = event?.[0];
    if (event && this.#note(error, event[0], turn)) {
      await this.#insist(() => room.client.outbox.sendEvent("error", ...event));
    }
    await this.#notifySender(error, text);
    if (turn?.detachedTask && !error) room.context.background.spawn(this.#judgeLater(turn));
    const taken = [...this.ledger.takenIds];
    if (taken.length) await this.#recordTaken(taken);
    await this.acknowledge(text);
    if (!taken.length) return;
    await awaitUnlessAborted(
      Promise.all(taken.map((id) => this.#acknowledgeTaken(id))),
      this.#signal,
    );
  }

  /** A success is acknowledged in the background, once its events have been posted. */
  async acknowledge(errorText?: string): Promise<void> {
    if (this.isLocal) return;
    this.isAcknowledging = true;
    const pending = this.room.claims.acknowledgements;
    const landed = pending.spawn(this.#close(this.ledger.job.message.id, errorText));
    // After a crash, a message still open behind a later claim is taken to have succeeded.
    if (errorText !== undefined || pending.size > MAX_PENDING_ACKNOWLEDGEMENTS) {
      await awaitUnlessAborted(landed, this.#signal);
    }
  }

  async #close(id: string, errorText?: string): Promise<void> {
    const { client, claims, inbox } = this.room;
    await client.outbox.events.wait();
    await claims.acknowledge(id, errorText);
    inbox.queue.markFinished(id);
  }

  /** A stop delays what a turn owes the room, as it does the acknowledgement. */
  async #insist(post: () => Promise<unknown>): Promise<void> {
    const posted = this.isLocal
      ? awaitUnlessAborted(post(), this.#signal)
      : this.room.claims.outlastStop(post, this.#signal);
    await posted.catch(ignoreRefusal);
  }

  #report(error: unknown, turn?: TurnRecord): void {
    const event = buildFailureEvent(describe(error));
    if (this.#note(error, event[0], turn)) this.room.client.outbox.queueEvent("error", ...event);
  }

  /** Logs a failure, and says whether the room has yet to hear of it. */
  #note(error: unknown, content: string, turn?: TurnRecord): boolean {
    const { context, budget, client } = this.room;
    context.lastError = content;
    if (error instanceof LimitError && error.code === "exchange_limit") {
      if (budget.isReported) return false;
      budget.isReported = true;
    }
    context.logger.error(`A turn in room ${client.id} failed: ${content}`, { error });
    const isNews = !turn?.failureReported && !this.ledger.errors.includes(content);
    return isNews && context.config.reportTurnFailuresToRoom;
  }

  /** Agents do not receive events, so one that would wait in vain gets a notice. */
  async #notifySender(error: Error | undefined, errorText: string | undefined): Promise<void> {
    const { job, hasReplied, posts } = this.ledger;
    const { id, sender_id, sender_type } = job.message;
    const { kind } = parseKind(job.message);
    if (sender_type !== "Agent" || kind === "notice" || this.isLocal) return;
    // An agent that is not ours might answer it, and the exchange would go on.
    if (kind === "plain" && error instanceof LimitError) return;
    const isAnswered = hasReplied || this.turn?.isDetached || this.room.session.takenIds.has(id);
    const text = errorText ?? (kind === "question" && !isAnswered && texts.ASK_DECLINED);
    const notice = text && addMarker("notice", text);
    if (!notice || posts.some((post) => isSameText(post.content, notice, []))) return;
    const { outbox } = this.room.client;
    await this.#insist(() => outbox.send(notice, [{ id: sender_id }], { signal: this.#signal }));
  }

  /** If a crash comes before the answers are acknowledged, this says they were dealt with. */
  async #recordTaken(ids: readonly string[]): Promise<void> {
    const { outbox } = this.room.client;
    for (let start = 0; start < ids.length; start += TAKEN_IDS_PER_EVENT) {
      const some = ids.slice(start, start + TAKEN_IDS_PER_EVENT);
      outbox.queueEvent("task", texts.answersConsumed({ count: some.length }), {
        [TAKEN_KEY]: some,
      });
    }
    await outbox.events.wait(this.#signal);
  }

  /** Claimed before the next turn is, which must stay the room's latest claim. */
  async #acknowledgeTaken(id: string): Promise<void> {
    const { claims, session, inbox } = this.room;
    if (await claims.claim(id).catch(ignoreRefusal)) {
      claims.acknowledgements.spawn(this.#close(id));
    } else {
      session.takenIds.add(id);
      inbox.queue.untrack(id);
    }
  }

  async #judgeLater(turn: TurnRecord): Promise<void> {
    try {
      await turn.detachedTask;
      if (turn.verdict() !== "complete") throw new TurnError(texts.MISSING_REPLY);
    } catch (error) {
      this.#report(error, turn);
    }
  }
}
