/** What a turn needs from a room's past, gathered in one pass and in bounded memory. */

import type { Cursor } from "../platform/rest.js";
import type { RoomClient } from "../platform/room.js";
import { wasClaimedBefore } from "../protocol/exchange.js";
import type { Json } from "../protocol/json.js";
import {
  getRecipientIds,
  getSentTime,
  isReservedKey,
  type StoredMessage,
} from "../protocol/messages.js";
import { type Job, RecentIds, type RoomQueue } from "../protocol/queue.js";

/** Lists the messages that a finished turn took as answers, so that none starts a turn later. */
export const TAKEN_KEY = "band_taken";

// Events are many and small, so they get more places in the window than messages do.
const ROWS_PER_MESSAGE = 10;
const MAX_WINDOW_CHARACTERS = 2_000_000;
const MAX_RESTING_ROWS = 4000;
const REMEMBERED_TAKEN_IDS = 10_000;

/** A message that a turn has sent, with the cursor of a page at or before it. */
export interface Post {
  id: string;
  content: string;
  recipientIds: readonly string[];
  page: Cursor;
}

/** A room's newest messages, with the events between them. */
export class HistoryWindow {
  readonly #rows: StoredMessage[] = [];
  #messages = 0;
  #characters = 0;

  constructor(private readonly maxMessages: number) {}

  get rows(): readonly StoredMessage[] {
    return this.#rows;
  }

  add(row: StoredMessage): void {
    this.#rows.push(row);
    this.#count(row, 1);
    if (this.#messages > this.maxMessages) {
      while (this.#messages > this.maxMessages || this.#rows[0]?.message_type !== "text") {
        this.#dropOldest();
      }
    }
    const maxRows = this.maxMessages * ROWS_PER_MESSAGE;
    while (this.#rows.length > maxRows || this.#characters > MAX_WINDOW_CHARACTERS) {
      this.#dropOldest();
    }
  }

  #dropOldest(): void {
    this.#count(this.#rows.shift() as StoredMessage, -1);
  }

  #count(row: StoredMessage, sign: 1 | -1): void {
    if (row.message_type === "text") this.#messages += sign;
    this.#characters += sign * row.content.length;
  }
}

/** The windows of rooms between turns. Past a limit for them all, the longest unused are dropped. */
export class RestingWindows {
  readonly #rowsByDrop = new Map<() => void, number>();
  #rows = 0;

  add(drop: () => void, rows: number): void {
    this.#rowsByDrop.set(drop, rows);
    this.#rows += rows;
    for (const oldest of this.#rowsByDrop.keys()) {
      if (this.#rows <= MAX_RESTING_ROWS) return;
      this.remove(oldest);
      oldest();
    }
  }

  remove(drop: () => void): void {
    this.#rows -= this.#rowsByDrop.get(drop) ?? 0;
    this.#rowsByDrop.delete(drop);
  }
}

export function noTakenIds(): RecentIds {
  return new RecentIds(REMEMBERED_TAKEN_IDS);
}

/** What earlier processes posted for a turn. */
export interface Traces {
  posts: Post[];
  errors: string[];
}

export interface Past extends Traces {
  window: HistoryWindow;
  remembered: Map<string, Json>;
  takenIds: RecentIds;
}

interface Reading {
  job: Job;
  queue: RoomQueue;
  maxMessages: number;
  start: Cursor;
  signal: AbortSignal;
}

/** Later incoming messages are left out; the agent's own posts never are. */
export async function readPast(room: RoomClient, reading: Reading): Promise<Past> {
  const { job, queue, maxMessages, start, signal } = reading;
  const past: Past = {
    window: new HistoryWindow(maxMessages),
    posts: [],
    errors: [],
    remembered: new Map(),
    takenIds: noTakenIds(),
  };
  const arrived = getSentTime(job.message);
  const waiting = new Set([job, ...queue.waiting].map(({ message }) => message.id));
  for await (const [page, rows] of room.log.iteratePages(start, signal)) {
    for (const row of rows) {
      if (row.sender_id !== room.agentId) {
        if (!waiting.has(row.id) && getSentTime(row) <= arrived) past.window.add(toKeep(row));
        continue;
      }
      past.window.add(toKeep(row));
      room.outbox.recordAgentPost(row);
      if (row.message_type === "task") {
        noteState(past, row.metadata ?? {});
      } else if (row.message_type === "error" && belongsTo(job, row)) {
        past.errors.push(row.content);
      } else if (row.message_type === "text" && belongsTo(job, row)) {
        const { id, content } = row;
        past.posts.push({ id, content, recipientIds: getRecipientIds(row), page });
      }
    }
  }
  return past;
}

/**
 * Whether any of our last `depth` messages can have led to `message`.
 * If none has been taken up, its sender is handing out jobs, and we are only keeping pace.
 */
export async function followsFromUs(
  room: RoomClient,
  message: StoredMessage,
  depth: number,
  signal: AbortSignal,
): Promise<boolean> {
  const arrived = getSentTime(message);
  const takenUp: boolean[] = [];
  for await (const row of room.log.iterateMessages(room.log.recentPagesCursor, signal)) {
    const isOwnText = row.sender_id === room.agentId && row.message_type === "text";
    if (isOwnText && getSentTime(row) < arrived) takenUp.push(wasClaimedBefore(row, arrived));
    if (takenUp.length > depth) takenUp.shift();
  }
  return takenUp.includes(true) || !takenUp.length;
}

/** `row` without what no handler is shown, or would be shown stale. */
function toKeep(row: StoredMessage): StoredMessage {
  const { chat_room_id, thread_id, updated_at, ...kept } = row;
  const { delivery_status, ...metadata } = row.metadata ?? {};
  return { ...kept, metadata };
}

function noteState(past: Past, state: Json): void {
  for (const key of Object.keys(state).filter(isReservedKey)) past.remembered.set(key, state);
  for (const id of [state[TAKEN_KEY] ?? []].flat()) past.takenIds.add(String(id));
}

function belongsTo(job: Job, post: StoredMessage): boolean {
  return job.step !== "run" && getSentTime(post) >= job.attempts.firstClaim;
}
