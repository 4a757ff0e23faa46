// A sliding window over a room's messages, limited to `MAX_MESSAGES`.

import { api } from "../lib/api.js";

const PAGE_SIZE = 50;
const MAX_MESSAGES = 250;

export class History {
  /** The loaded messages, oldest first and contiguous. */
  messages = [];
  hasOlder = false;
  hasNewer = false;
  isLoaded = false;
  /** Whether the user is scrolled to the bottom, so new messages may evict the oldest. */
  isFollowing = true;

  #path;
  #onChange;
  /** The in-flight read, with the pushed changes that are deferred until it completes. */
  #pendingRead = null;

  constructor(roomPath, onChange) {
    this.#path = `${roomPath}/messages`;
    this.#onChange = onChange;
  }

  get isReading() {
    return this.#pendingRead !== null;
  }

  /** False if the window is full and `isFollowing`: the read would evict visible messages. */
  get canReadOlder() {
    const hasSpace = this.messages.length + PAGE_SIZE <= MAX_MESSAGES;
    return this.hasOlder && (hasSpace || !this.isFollowing);
  }

  readLatestPage() {
    return this.#readPage({}, (page, hasMore) => this.#replaceMessages(page, hasMore, false));
  }

  /** `has_more` does not specify a direction, so it sets both `hasOlder` and `hasNewer`. */
  readPageAround(id) {
    const query = { around: id, limit: 2 * PAGE_SIZE };
    return this.#readPage(query, (page, hasMore) => this.#replaceMessages(page, hasMore, hasMore));
  }

  readOlderPage() {
    return this.#readPage({ before: this.messages[0].id }, (page, hasMore) => {
      this.messages.unshift(...page.reverse());
      this.hasOlder = hasMore;
      if (this.messages.splice(MAX_MESSAGES).length) this.hasNewer = true;
    });
  }

  readNewerPage() {
    return this.#readPage({ after: this.messages.at(-1).id }, (page, hasMore) => {
      this.messages.push(...page);
      this.hasNewer = hasMore;
      this.#dropOldestMessages();
    });
  }

  add(message) {
    this.#applyOrDefer(() => {
      // Timestamps are strictly increasing, so an earlier `inserted_at` indicates a duplicate.
      if (this.hasNewer || message.inserted_at <= (this.messages.at(-1)?.inserted_at ?? "")) return;
      if (this.isFollowing || this.messages.length < MAX_MESSAGES) this.messages.push(message);
      else this.hasNewer = true;
      this.#dropOldestMessages();
    });
  }

  updateMessageMetadata({ id, metadata }) {
    this.#applyOrDefer(() => {
      const existingMessage = this.messages.findLast((message) => message.id === id);
      if (existingMessage) existingMessage.metadata = metadata;
    });
  }

  #applyOrDefer(applyChange) {
    if (this.#pendingRead) {
      this.#pendingRead.changes.push(applyChange);
    } else if (this.isLoaded) {
      applyChange();
      this.#onChange();
    }
  }

  /** Fetches a page and passes it to `mergePage`. A later read supersedes an in-flight read. */
  async #readPage(query, mergePage) {
    const pendingRead = { changes: this.#pendingRead?.changes ?? [] };
    this.#pendingRead = pendingRead;
    try {
      const page = await api.getPage(this.#path, { limit: PAGE_SIZE, include: "html", ...query });
      if (this.#pendingRead === pendingRead) mergePage(page.data, page.metadata.has_more);
    } finally {
      if (this.#pendingRead === pendingRead) {
        this.#pendingRead = null;
        for (const applyChange of pendingRead.changes) this.#applyOrDefer(applyChange);
      }
    }
    this.#onChange();
  }

  #replaceMessages(newestFirst, hasOlder, hasNewer) {
    Object.assign(this, { messages: newestFirst.reverse(), hasOlder, hasNewer, isLoaded: true });
  }

  #dropOldestMessages() {
    if (this.messages.splice(0, this.messages.length - MAX_MESSAGES).length) this.hasOlder = true;
  }
}
