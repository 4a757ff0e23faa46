import { type Cleanup, runCleanups } from "../concurrency.js";
import { BandToolError, ValidationError } from "../errors.js";
import * as texts from "../generated/texts.js";
import type { RoomClient } from "../platform/room.js";
import type { Json } from "../protocol/json.js";
import { isReservedKey } from "../protocol/messages.js";
import { redact } from "../protocol/redaction.js";
import type { ToolScope } from "../tools/scope.js";
import type { Toolset } from "../tools/toolset.js";
import type { Transcript } from "./transcript.js";
import type { Turn } from "./turn.js";

/** An adapter's per-room state, which exists while the agent is in the room. */
export class Room {
  readonly id: string;
  activeTurn?: Turn;
  readonly #client: RoomClient;
  readonly #resumeState: Map<string, Json>;
  readonly #cleanupCallbacks: Cleanup[] = [];

  constructor(
    scope: ToolScope,
    /** The room's toolset. An adapter's `join` may add its framework's tools. */
    public toolset: Toolset,
    /** The conversation history, which each turn updates. */
    readonly transcript: Transcript,
    /** The output of a custom `historyConverter`. If set, `transcript` omits the history. */
    readonly convertedHistory?: unknown,
  ) {
    this.id = scope.room.id;
    this.#client = scope.room;
    this.#resumeState = scope.storedState;
  }

  /** The active turn, for tool wrappers that are reused across turns. */
  get turn(): Turn {
    if (!this.activeTurn) throw new BandToolError(texts.NO_TURN);
    return this.activeTurn;
  }

  /** Stores resume `state` in the room as a task event. Custom keys must start with `band_`. */
  remember(summary: string, state: Json): void {
    const stateKeys = Object.keys(state);
    const unreservedKey = stateKeys.find((stateKey) => !isReservedKey(stateKey));
    if (unreservedKey) {
      throw new ValidationError(
        `State key '${unreservedKey}' is not reserved, so a model could forge it. ` +
          `Rename it to band_${unreservedKey}.`,
      );
    }
    for (const stateKey of stateKeys) this.#resumeState.set(stateKey, state);
    if (this.activeTurn) this.activeTurn.tools.scope.postEvent("task", redact(summary), state);
    else this.#client.outbox.queueEvent("task", redact(summary), state);
  }

  /** Returns the latest state stored with `key` in this agent's events, if any. */
  recall(key: string): Json | undefined {
    return this.#resumeState.get(key);
  }

  /** Registers `cleanup` to run on leave or idle timeout, in reverse registration order. */
  addCleanup(cleanup: Cleanup): void {
    this.#cleanupCallbacks.push(cleanup);
  }

  close(): Promise<void> {
    return runCleanups(this.#cleanupCallbacks);
  }
}
