import type { Entry } from "../core/transcript.js";
import type { Turn } from "../core/turn.js";
import { hasCode } from "./provider-errors.js";

/** Records a room's entries that the provider rejected, so that later requests exclude them. */
export class RejectionTracker {
  #entries: Entry[] = [];
  #messageId?: string;

  /** Removes the previous turn's entries if rejected, and calls `run` with its message ID. */
  async runWithoutRejectedEntries<T>(
    turn: Turn,
    run: (rejectedId?: string) => Promise<T>,
  ): Promise<T> {
    const { transcript } = turn.room;
    const rejectedEntries = this.#entries.splice(0);
    transcript.removeEntries(rejectedEntries);
    try {
      return await run(rejectedEntries.length ? this.#messageId : undefined);
    } catch (error) {
      if (hasCode(error, "refusal") || hasCode(error, "bad_request")) {
        // After two consecutive rejections, drop all entries: a restart can reload a rejected one.
        this.#entries = rejectedEntries.length ? [...transcript] : transcript.current;
        this.#messageId = turn.message.id;
      }
      throw error;
    }
  }
}
