/** Runs one room's turns, one at a time. */

import { startTimer, Tasks, waitForCompletion } from "../concurrency.js";
import { SimpleAdapter } from "../core/simple-adapter.js";
import {
  AuthenticationError,
  BandApiError,
  type BandSdkError,
  RoomExecutionStoppedError,
  TurnInterruptedError,
} from "../errors.js";
import type { StoredMessage } from "../protocol/messages.js";
import { createJob } from "../protocol/queue.js";
import type { AgentContext } from "./context.js";
import { Delivery } from "./deliver.js";
import { RoomState } from "./room-state.js";

interface LocalTurn {
  message: StoredMessage;
  onEnded(): void;
}

/** Runs only while it has work, so an idle room costs next to nothing. */
export class RoomWorker {
  readonly room: RoomState;
  readonly #tasks: Tasks;
  readonly #localTurns: LocalTurn[] = [];
  #delivery?: Delivery;
  #idleTimer?: NodeJS.Timeout;
  #isOnline = false;
  #isWorking = false;
  #isClosing = false;
  #shouldRelease = false;

  constructor(
    context: AgentContext,
    roomId: string,
    private readonly onFatal: (error: BandSdkError) => void,
  ) {
    this.room = new RoomState(context, roomId);
    this.#tasks = new Tasks(context.logger);
  }

  get queueDepth(): number {
    return this.room.inbox.queue.waiting.length + this.#localTurns.length;
  }

  get hasTurn(): boolean {
    return this.#delivery !== undefined;
  }

  get #mayWork(): boolean {
    return this.#isOnline && !this.#isClosing;
  }

  /** No turn starts while the channel is down: we could not know if we had been replaced. */
  setOnline(isOnline: boolean): void {
    this.#isOnline = isOnline;
    this.room.inbox.invalidate();
    this.room.claims.isKnownRunning = false;
    if (isOnline) this.room.claims.nudge();
  }

  receive(message: StoredMessage): void {
    this.room.inbox.receive(message);
    this.room.claims.nudge();
    this.#wake();
  }

  /** Reads the inbox, also during a turn: it may be waiting for an answer that is there. */
  async catchUp({ evenIfCurrent = false } = {}): Promise<void> {
    if (this.#mayWork) await this.#read(() => evenIfCurrent || this.room.inbox.isStale);
    if (this.queueDepth) this.#wake();
  }

  control(mode: string): void {
    const { context, claims, client, session } = this.room;
    if (mode === "play") {
      claims.nudge();
      context.background.spawn(this.catchUp({ evenIfCurrent: true }));
      return;
    }
    if (mode === "stop") {
      claims.isKnownRunning = false;
      this.#delivery?.abortTurn(new RoomExecutionStoppedError(client.id));
    } else if (mode === "interrupt") {
      this.#delivery?.abortTurn(new TurnInterruptedError("A person interrupted the turn."));
    } else {
      return;
    }
    const { adapter } = context;
    if (adapter instanceof SimpleAdapter && session.hasBegun) {
      context.callBack(() => adapter.onInterrupt(client.id, mode));
    }
  }

  /** Runs a turn for a message that is in no inbox, and resolves when it is over or dropped. */
  submit(message: StoredMessage): Promise<void> {
    return new Promise((onEnded) => {
      if (this.#isClosing) return onEnded();
      this.#localTurns.push({ message, onEnded });
      this.#wake();
    });
  }

  /** Starts no more turns, and resolves when the running one has ended. */
  async finish(): Promise<void> {
    this.#isClosing = true;
    if (this.#delivery) await this.#tasks.wait();
  }

  /**
   * Cancels any turn, and lets what is in flight land. False if a turn was cancelled.
   * If the room `isOurs` no longer, a cancelled turn is left exactly as it stands.
   */
  async close(flushMs: number, { isOurs }: { isOurs: boolean }): Promise<boolean> {
    const { client, claims, work, requests } = this.room;
    const cutShort = this.#delivery;
    this.#isClosing = true;
    clearTimeout(this.#idleTimer);
    if (!isOurs) client.outbox.abort();
    work.cancel();
    cutShort?.abortTurn(work.signal.reason);

    const flush = async () => {
      await this.#tasks.wait();
      if (isOurs) await Promise.allSettled([cutShort?.pauseForShutdown()]);
      await client.outbox.events.wait();
      await claims.acknowledgements.wait();
    };
    await waitForCompletion(flushMs, flush());
    client.outbox.abort();
    requests.cancel();
    await this.#tasks.wait();
    for (const turn of this.#localTurns.splice(0)) turn.onEnded();
    return !cutShort;
  }

  #wake(): void {
    if (!this.#mayWork || this.#isWorking) return;
    this.#isWorking = true;
    this.#tasks.spawn(this.#work());
  }

  async #work(): Promise<void> {
    const { inbox } = this.room;
    clearTimeout(this.#idleTimer);
    try {
      if (this.#shouldRelease) await this.#release();
      while (this.#mayWork) {
        await this.#read(() => inbox.isBehind);
        if (inbox.isStale || !this.#mayWork) continue;
        const isResuming = inbox.queue.waiting.some((job) => job.step !== "run");
        const local = isResuming ? undefined : this.#localTurns.shift();
        const job = local ? createJob(local.message) : inbox.queue.pop();
        if (!job) return this.#startIdleTimer();
        this.#delivery = new Delivery(this.room, job, local !== undefined);
        try {
          await this.room.session.holdWindow(this.#delivery);
        } finally {
          this.#delivery = undefined;
          local?.onEnded();
        }
      }
    } catch (error) {
      if (!(error instanceof AuthenticationError)) throw error;
      this.onFatal(error);
    } finally {
      this.#isWorking = false;
    }
  }

  async #read(isNeeded: () => boolean): Promise<void> {
    const { inbox, context, client, work } = this.room;
    try {
      await inbox.catchUp(isNeeded);
    } catch (error) {
      if (work.signal.aborted) return;
      if (!(error instanceof BandApiError)) throw error;
      if (error.statusCode === 404) this.onFatal(error);
      else context.logger.warn(`The inbox of room ${client.id} cannot be read: ${error.message}`);
    }
  }

  #startIdleTimer(): void {
    if (!this.room.session.holdsMemory) return;
    this.#idleTimer = startTimer(this.room.context.config.idleReleaseSeconds * 1000, () => {
      this.#shouldRelease = true;
      this.#wake();
    });
  }

  async #release(): Promise<void> {
    const { session, context, client } = this.room;
    this.#shouldRelease = false;
    try {
      await session.release();
    } catch (error) {
      context.logger.error(`Releasing idle room ${client.id} failed`, { error });
    }
  }
}
