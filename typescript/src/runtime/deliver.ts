/** Taking one message from the queue to `processed` or `failed`. */

import { sleep } from "../concurrency.js";
import type { AgentInput } from "../core/types.js";
import {
  AuthenticationError,
  BandApiError,
  BandSdkError,
  LimitError,
  ProviderUnavailableError,
  RoomExecutionStoppedError,
  TurnError,
  TurnInterruptedError,
} from "../errors.js";
import { ATTEMPT_INTERRUPTED, ATTEMPT_PAUSED } from "../generated/limits.js";
import * as texts from "../generated/texts.js";
import { generateBackoffDelays } from "../protocol/backoff.js";
import { CRASHES_BEFORE_ISOLATION } from "../protocol/delivery.js";
import { parseKind } from "../protocol/messages.js";
import type { Job } from "../protocol/queue.js";
import { AgentTools } from "../tools/agent-tools.js";
import { runInSpan } from "../tracing.js";
import { Attempt, type Ledger } from "./attempt.js";
import { Conclusion } from "./conclusion.js";
import { followsFromUs } from "./history.js";
import type { RoomState } from "./room-state.js";
import { showWorking } from "./working.js";

/** The platform refused the claim, or remembers attempts that we did not know of. */
class NotOursError extends BandSdkError {}

/**
 * A message's turn, tried again after a stop or a provider's outage until it ends.
 * The message of a local turn is in no inbox, so nothing is claimed.
 */
export class Delivery {
  readonly #ledger: Ledger;
  readonly #conclusion: Conclusion;
  #attempt?: Attempt;
  #claim?: Promise<void>;
  #isClaiming = false;
  #attemptNumber?: number;
  #mustCountCrash: boolean;
  #hasLoaded = false;
  #hasStarted = false;

  constructor(
    private readonly room: RoomState,
    private readonly job: Job,
    private readonly isLocal = false,
  ) {
    const addresseeId = job.message.sender_id;
    this.#ledger = {
      job,
      addresseeId,
      posts: [],
      errors: [],
      takenIds: new Set(),
      hasReplied: false,
    };
    this.#conclusion = new Conclusion(room, this.#ledger, isLocal);
    this.#attemptNumber = job.step === "run" ? 1 : undefined;
    this.#mustCountCrash = job.step === "resume" && job.attempts.isOpen;
  }

  abortTurn(reason: Error): void {
    this.#attempt?.abortTurn(reason);
  }

  async run(): Promise<void> {
    const { room, job } = this;
    if (job.step === "acknowledge") return this.#conclusion.acknowledge();
    let error: Error | undefined;
    try {
      error = await this.#tryUntilDone();
      await this.#confirmClaim();
    } catch (refusal) {
      if (!(refusal instanceof NotOursError)) throw refusal;
      const { id } = job.message;
      room.context.logger.warn(`Message ${id} was left in the inbox: ${refusal.message}`);
      for (const each of [id, ...this.#ledger.takenIds]) room.inbox.queue.untrack(each);
      return;
    }
    if (!this.#hasStarted && !this.isLocal) room.session.noteHeard(job.message);
    await this.#conclusion.conclude(error instanceof TurnInterruptedError ? undefined : error);
  }

  /** Closes the attempt that shutting down cut short, so that it is not counted as a crash. */
  async pauseForShutdown(): Promise<void> {
    if (!this.#claim || this.#conclusion.isAcknowledging) return;
    await this.#claim;
    await this.room.client.outbox.messages.wait();
    await this.room.claims.close(this.job.message.id, ATTEMPT_PAUSED);
  }

  /** Returns what the turn failed with, if it did. */
  async #tryUntilDone(): Promise<Error | undefined> {
    const { claims, client, context, work } = this.room;
    const delays = generateBackoffDelays();
    for (let pauseMs = 0, failures = 0; ;) {
      const { nudges } = claims;
      work.signal.throwIfAborted();
      const attempt = new Attempt(this.room, this.#ledger);
      this.#attempt = attempt;
      try {
        await attempt.supervise(() => this.#try(attempt, pauseMs));
        return undefined;
      } catch (error) {
        work.signal.throwIfAborted();
        if (error instanceof NotOursError || error instanceof AuthenticationError) throw error;
        if (error instanceof RoomExecutionStoppedError) {
          if (this.isLocal) return error;
          claims.isKnownRunning = false;
          this.#claim = undefined;
          await claims.waitForPlay(nudges, work.signal);
        } else if (error instanceof ProviderUnavailableError) {
          this.#conclusion.reportOutage(error);
          pauseMs = delays.next().value + error.retryAfterMs;
        } else if (!(ranOutOfTime(error) && client.rest.outage.isOngoing)) {
          // The platform's outage is no fault of this message; anything else is.
          failures += 1;
          const isFinal = error instanceof LimitError || error instanceof TurnInterruptedError;
          if (isFinal || failures >= context.config.maxMessageRetries) return asError(error);
        }
      }
    }
  }

  async #try(attempt: Attempt, pauseMs: number): Promise<void> {
    const { gate } = this.room.context;
    const turn = () => this.#prepareAndRun(attempt);
    if (pauseMs) await sleep(pauseMs, attempt.signal);
    const isSuspect = this.job.attempts.crashCount >= CRASHES_BEFORE_ISOLATION;
    await (isSuspect ? gate.runAlone(turn, attempt.signal) : gate.run(turn, attempt.signal));
  }

  async #prepareAndRun(attempt: Attempt): Promise<void> {
    const { claims, session, inbox, client } = this.room;
    const startsEarly = this.job.wasPushed && claims.isKnownRunning && session.isReady;
    if (!this.isLocal) attempt.waitFor(this.#startClaim());
    if (this.#needsNoTurn) return attempt.waitUntilReady();
    if (!this.#hasLoaded) {
      const traces = await session.load(this.job, inbox.queue, attempt.signal);
      this.#ledger.posts.push(...(traces?.posts ?? []));
      this.#ledger.errors.push(...(traces?.errors ?? []));
      this.#hasLoaded = true;
    }
    if (!startsEarly) await attempt.waitUntilReady();
    // An earlier attempt's last send must be on the ledger before this one consults it.
    await client.outbox.messages.wait(attempt.signal);
    if (!this.#needsNoTurn) await this.#runHandler(attempt);
  }

  get #needsNoTurn(): boolean {
    const { message } = this.job;
    return parseKind(message).kind === "notice" || this.room.session.takenIds.has(message.id);
  }

  async #runHandler(attempt: Attempt): Promise<void> {
    const { room, job } = this;
    const { session, client, context } = room;
    if (job.step === "give up") {
      throw new TurnError(texts.crashLimitExceeded({ count: job.attempts.crashCount }), {
        code: "crashed",
      });
    }
    if (!this.#hasStarted) {
      const limit = room.budget.maxDepth;
      if (job.depth > limit && !(await followsFromUs(client, job.message, limit, attempt.signal))) {
        this.#ledger.job = { ...job, depth: 1 };
      }
      const refusal = room.budget.consumeTurn(job.message, this.#ledger.job.depth);
      if (refusal) throw new LimitError(refusal, { code: "exchange_limit" });
      this.#hasStarted = true;
      this.#ledger.addresseeId = session.handoffs.resolveAddressee(job.message);
    }

    attempt.begin();
    this.#conclusion.turn = attempt.turn;
    const tools = new AgentTools(attempt, { isHubRoom: client.id === context.hubRoomId });
    const input = session.inputFor(job.message, tools);
    if (!this.isLocal) session.noteHeard(job.message);
    const attributes = { "band.room.id": client.id, "band.message.id": job.message.id };
    const hideWorking = showWorking(room, (reason) => attempt.abortTurn(reason));
    try {
      await runInSpan("band.turn", attributes, () => attempt.run(() => this.#call(input)));
    } finally {
      hideWorking();
    }
  }

  async #call(given: AgentInput): Promise<void> {
    const { adapter, preprocessor, profile } = this.room.context;
    const { roomId } = given;
    const event = { type: "message_created", payload: this.job.message, roomId } as const;
    const chosen =
      preprocessor && !this.isLocal ? await preprocessor.process(given, event, profile.id) : given;
    if (!chosen) return;
    this.room.session.noteDelivered(given);
    await adapter.onEvent(chosen);
  }

  /** The claim outlives the attempt: cancelling a turn must not leave it in doubt. */
  #startClaim(): Promise<void> {
    if (!this.#claim || !this.#isClaiming) this.#claim = this.#makeClaim();
    return this.#claim;
  }

  async #makeClaim(): Promise<void> {
    const { claims, inbox } = this.room;
    const { id } = this.job.message;
    this.#isClaiming = true;
    try {
      if (this.#mustCountCrash) await claims.close(id, ATTEMPT_INTERRUPTED);
      this.#mustCountCrash = false;
      const number = await claims.claim(id);
      if (number > (this.#attemptNumber ?? number)) {
        inbox.invalidate();
        throw new NotOursError("it has been attempted before, so the inbox is read again");
      }
      this.#attemptNumber = number;
    } catch (refusal) {
      if (!(refusal instanceof BandApiError)) throw refusal;
      if (this.#mustCountCrash && refusal.statusCode === 422) inbox.invalidate();
      throw new NotOursError(refusal.message, { cause: refusal });
    } finally {
      this.#isClaiming = false;
    }
  }

  /** An interrupt can end a turn before its claim has landed, or has even been made. */
  async #confirmClaim(): Promise<void> {
    const { claims, work } = this.room;
    const confirm = () =>
      (this.#claim ?? this.#startClaim()).catch((error: unknown) => {
        if (error instanceof RoomExecutionStoppedError) this.#claim = undefined;
        throw error;
      });
    if (!this.isLocal) await claims.outlastStop(confirm, work.signal);
  }
}

function ranOutOfTime(error: unknown): boolean {
  return error instanceof LimitError && error.code === "timeout";
}

function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error("A value was thrown.", { cause: thrown });
}
