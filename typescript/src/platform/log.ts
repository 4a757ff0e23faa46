/** The room history visible to the agent: its own posts, and the messages that mention it. */

import { BandApiError } from "../errors.js";
import type { Message } from "../generated/platform.js";
import { type StoredMessage, toStoredMessage } from "../protocol/messages.js";
import { type Cursor, PAGE_SIZE, type RestClient } from "./rest.js";

const RECENT_PAGES = 11;

/** Caches the cursors of the last pages, because the platform only lists oldest first. */
export class RoomLog {
  #recentCursors: Cursor[] = [undefined];

  constructor(
    private readonly rest: RestClient,
    private readonly roomPath: string,
  ) {}

  get lastPageCursor(): Cursor {
    return this.#recentCursors.at(-1);
  }

  /** The cursor of the newest 1,000 rows, as of the last read that reached the end. */
  get recentPagesCursor(): Cursor {
    return this.#recentCursors[0];
  }

  /** Returns a cursor at least `rowCount` rows before the end, or else the oldest cached one. */
  getCursorBefore(rowCount: number): Cursor {
    return this.#recentCursors[
      Math.max(this.#recentCursors.length - 1 - Math.ceil(rowCount / PAGE_SIZE), 0)
    ];
  }

  /** Yields `[cursor, messages]` for each page from `start` to the newest. */
  async *iteratePages(
    startCursor: Cursor,
    signal?: AbortSignal,
  ): AsyncGenerator<[Cursor, StoredMessage[]]> {
    const pages = this.rest
      .withSignal(signal)
      .iteratePages<Message>(`${this.roomPath}/context`, startCursor);
    const visitedCursors = this.#recentCursors.slice(
      0,
      Math.max(this.#recentCursors.indexOf(startCursor), 0),
    );
    let hasReadPage = false;
    try {
      for await (const [cursor, rows] of pages) {
        hasReadPage = true;
        if (visitedCursors.push(cursor) > RECENT_PAGES) visitedCursors.shift();
        yield [cursor, rows.map(toStoredMessage)];
      }
      this.#recentCursors = visitedCursors;
    } catch (error) {
      const isCursorRejected = error instanceof BandApiError && error.statusCode === 422;
      if (!startCursor || hasReadPage || !isCursorRejected) throw error;
      yield* this.iteratePages(undefined, signal); // Retry without the expired cached cursor.
    }
  }

  async *iterateMessages(start: Cursor, signal?: AbortSignal): AsyncGenerator<StoredMessage> {
    for await (const [, messages] of this.iteratePages(start, signal)) yield* messages;
  }
}
