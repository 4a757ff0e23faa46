/** Telling the platform how a room's messages are getting on. */

import { awaitUnlessAborted, Notifier, Tasks, waitForCompletion } from "../concurrency.js";
import { BandApiError, RoomExecutionStoppedError } from "../errors.js";
import type { RoomClient } from "../platform/room.js";
import type { SessionSettings } from "./config.js";

/** Claims and acknowledgements. The platform refuses both with 204 while a room is stopped. */
export class Claims {
  nudges = 0;
  isKnownRunning = false;
  readonly acknowledgements: Tasks;
  readonly #nudged = new Notifier();
  readonly #probeMs: number;

  constructor(
    private readonly room: RoomClient,
    config: SessionSettings,
    private readonly signal: AbortSignal,
  ) {
    this.acknowledgements = new Tasks(room.rest.logger);
    this.#probeMs = (config.stoppedResyncSeconds ?? config.idleResyncSeconds) * 1000;
  }

  /** Something suggests that a stop has been lifted; a play may have been missed. */
  nudge(): void {
    this.nudges += 1;
    this.#nudged.notify();
  }

  async waitForPlay(nudgesBeforeRefusal: number, signal: AbortSignal): Promise<void> {
    if (this.nudges !== nudgesBeforeRefusal) return;
    await waitForCompletion(this.#probeMs, this.#nudged.wait(), signal);
  }

  /** Opens an attempt, or confirms the open one, and returns its number. */
  async claim(messageId: string): Promise<number> {
    const answer = await this.#mark(messageId, "processing");
    this.isKnownRunning = true;
    return answer.attempt_number || 1;
  }

  /** Closes the open attempt, as failed if there is an `error`. Throws if it is refused. */
  async close(messageId: string, error?: string): Promise<void> {
    if (error === undefined) await this.#mark(messageId, "processed");
    else await this.#mark(messageId, "failed", { error });
  }

  /** `close`, waiting out a stop. */
  async acknowledge(messageId: string, error?: string): Promise<void> {
    try {
      await this.outlastStop(() => this.close(messageId, error));
    } catch (refusal) {
      if (!(refusal instanceof BandApiError)) throw refusal;
      // Most often an earlier try landed and its answer was lost. Never claim again.
      this.room.rest.logger.info(`Acknowledging ${messageId} was refused: ${refusal.message}`);
    }
  }

  /** Makes a write, and if the room is stopped, makes it again on play. */
  async outlastStop<T>(write: () => Promise<T>, signal = this.signal): Promise<T> {
    for (;;) {
      const { nudges } = this;
      try {
        return await awaitUnlessAborted(write(), signal);
      } catch (error) {
        if (!(error instanceof RoomExecutionStoppedError)) throw error;
        await this.waitForPlay(nudges, signal);
      }
    }
  }

  async #mark(messageId: string, state: string, body?: object) {
    const { rest, path, id } = this.room;
    const answer = await rest.post<{ attempt_number?: number } | undefined>(
      `${path}/messages/${encodeURIComponent(messageId)}/${state}`,
      body,
      { repeatable: true },
    );
    if (answer) return answer;
    this.isKnownRunning = false;
    throw new RoomExecutionStoppedError(id);
  }
}
