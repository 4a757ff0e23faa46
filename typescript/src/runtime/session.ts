/** What an adapter has been told about a room, and what its next turn must tell it. */

import { formatRoster } from "../core/prompt.js";
import { SimpleAdapter } from "../core/simple-adapter.js";
import {
  type AgentInput,
  HistoryProvider,
  resolveLabels,
  toHistoryItem,
  toPlatformMessage,
} from "../core/types.js";
import { BandApiError } from "../errors.js";
import type { Message } from "../generated/platform.js";
import type { RoomClient } from "../platform/room.js";
import { Handoffs } from "../protocol/exchange.js";
import type { Json } from "../protocol/json.js";
import {
  getRecipientIds,
  parseKind,
  type StoredMessage,
  toStoredMessage,
} from "../protocol/messages.js";
import type { Job, RoomQueue } from "../protocol/queue.js";
import { SpeakerDirectory } from "../protocol/speakers.js";
import type { AgentTools } from "../tools/agent-tools.js";
import type { AgentContext } from "./context.js";
import { HistoryWindow, noTakenIds, readPast, type Traces } from "./history.js";

const MAX_CONTACT_NEWS = 50;

export class Session {
  hasBegun = false;
  handoffs = new Handoffs();
  takenIds = noTakenIds();
  readonly remembered = new Map<string, Json>();
  readonly #contactNews: string[] = [];
  #speakers = new SpeakerDirectory();
  #isNew = true;
  #hasReadEverything = false;
  #toldRoster?: string;
  /** Read once, then extended with what the agent hears and posts. */
  #window?: HistoryWindow;
  #windowUsedAt = 0;
  /** How many rows the window had when it was dropped. */
  #droppedRows = Number.POSITIVE_INFINITY;

  readonly #dropWindow = (): void => {
    this.#droppedRows = this.#window?.rows.length ?? this.#droppedRows;
    this.#window = undefined;
  };

  constructor(
    private readonly context: AgentContext,
    private readonly room: RoomClient,
  ) {
    room.outbox.onPost = (post) => this.#window?.add(this.#signed(post));
  }

  /** Whether a turn could start with no read. */
  get isReady(): boolean {
    return !this.#isNew && !this.#needsWindow && this.room.roster.isCurrent;
  }

  get holdsMemory(): boolean {
    return this.room.roster.participants.length > 0;
  }

  get #showsHistory(): boolean {
    return (
      this.context.config.enableContextHydration && (this.#isNew || !this.#adapterKeepsHistory)
    );
  }

  get #adapterKeepsHistory(): boolean {
    const { adapter } = this.context;
    return adapter instanceof SimpleAdapter && adapter.keepsHistory;
  }

  get #needsWindow(): boolean {
    const { enableContextCache, contextCacheTtlSeconds: ttl } = this.context.config;
    const hasExpired = ttl > 0 && performance.now() - this.#windowUsedAt > ttl * 1000;
    return this.#showsHistory && (!this.#window || !enableContextCache || hasExpired);
  }

  /** Runs a delivery. The window can be dropped only between them. */
  async holdWindow(delivery: { run(): Promise<void> }): Promise<void> {
    const { restingWindows } = this.context;
    restingWindows.remove(this.#dropWindow);
    try {
      await delivery.run();
    } finally {
      if (this.#window) restingWindows.add(this.#dropWindow, this.#window.rows.length);
    }
  }

  /** Reads whatever this job's turn needs, all at once. Returns what it has already sent. */
  async load(job: Job, queue: RoomQueue, signal: AbortSignal): Promise<Traces | undefined> {
    // A message that was waiting may be an answer that a turn took just before a crash.
    const needsPast = job.step !== "run" || this.#needsWindow || (this.#isNew && !job.wasPushed);
    const [traces] = await Promise.all([
      needsPast ? this.#readPast(job, queue, signal) : undefined,
      this.#refreshRoster(signal),
    ]);
    if (needsPast && !this.hasBegun) this.#replayHandoffs();
    return traces;
  }

  inputFor(message: StoredMessage, tools: AgentTools): AgentInput {
    const { room } = this;
    const { labels, participants } = room.roster;
    const rows = this.#showsHistory ? (this.#window?.rows ?? []) : [];
    const earlier = rows.filter((row) => row.id !== message.id);
    const roster = formatRoster(participants, room.agentId);
    this.#recordSpeakers([...earlier, message]);
    const speakers = this.#speakers;
    const presentRow = (row: StoredMessage) =>
      resolveLabels(toPlatformMessage(row, room, labels), speakers);
    return {
      message: presentRow(message),
      tools,
      history: new HistoryProvider(() =>
        earlier.map((row) => toHistoryItem(presentRow(row), room.agentId)),
      ),
      participantsMessage: roster === this.#toldRoster ? null : roster,
      contactsMessage: this.#contactNews.join("\n") || null,
      isSessionBootstrap: this.#isNew,
      roomId: room.id,
    };
  }

  /** The adapter is about to get this input, so its news is news no longer. */
  noteDelivered(given: AgentInput): void {
    this.hasBegun = true;
    this.#isNew = false;
    this.#toldRoster = given.participantsMessage ?? this.#toldRoster;
    this.#contactNews.length = 0;
    this.#windowUsedAt = performance.now();
    if (!this.#showsHistory) this.#window = undefined;
  }

  /** Makes a message from someone else part of the history of later turns. */
  noteHeard(message: StoredMessage): void {
    if (!this.#window?.rows.some((row) => row.id === message.id)) this.#window?.add(message);
  }

  noteContactNews(news: string): void {
    if (this.#contactNews.push(news) > MAX_CONTACT_NEWS) this.#contactNews.shift();
  }

  noteSend(onBehalfOf: string, recipientIds: readonly string[]): void {
    const agents = recipientIds.filter((id) => this.room.roster.get(id)?.type === "Agent");
    this.handoffs.recordSend(onBehalfOf, agents);
  }

  /** Lets go of an idle room's memory. Its next turn rebuilds it. */
  async release(): Promise<void> {
    const { adapter } = this.context;
    this.room.roster.clear();
    this.takenIds = noTakenIds();
    this.context.restingWindows.remove(this.#dropWindow);
    this.#dropWindow();
    if (adapter instanceof SimpleAdapter && (await adapter.onIdle(this.room.id))) {
      this.#isNew = true;
      this.#toldRoster = undefined;
      this.#speakers = new SpeakerDirectory();
    }
  }

  /** Names stay reserved after their participants leave, since their messages remain. */
  #recordSpeakers(messages: readonly StoredMessage[]): void {
    const { profile: agent, roster } = this.room;
    this.#speakers.add(agent.id, agent.name, agent.handle);
    // The owner may be absent from the room. An agent's handle starts with its owner's.
    this.#speakers.add(agent.owner_uuid ?? "", agent.handle?.split("/").at(-2));
    for (const { id, name, handle } of roster.participants) this.#speakers.add(id, name, handle);
    for (const { sender_id, sender_name } of messages) this.#speakers.add(sender_id, sender_name);
  }

  /** Completes `post` in place, because the outbox gives an event its id later. */
  #signed(post: Message): StoredMessage {
    const { id: sender_id, name: sender_name } = this.room.profile;
    return Object.assign(post, toStoredMessage(post), {
      sender_id,
      sender_name,
      sender_type: "Agent",
    });
  }

  async #readPast(job: Job, queue: RoomQueue, signal: AbortSignal): Promise<Traces | undefined> {
    const maxMessages = this.context.config.maxContextMessages;
    // Resume state may lie anywhere, so the first read covers the whole room.
    const start = this.#hasReadEverything
      ? this.room.log.getCursorBefore(this.#droppedRows)
      : undefined;
    try {
      const past = await readPast(this.room, { job, queue, maxMessages, start, signal });
      for (const [key, state] of past.remembered) this.remembered.set(key, state);
      this.takenIds = past.takenIds;
      this.#window = past.window;
      this.#hasReadEverything = true;
      this.#droppedRows = Number.POSITIVE_INFINITY;
      return past;
    } catch (error) {
      this.#warnUnreadable("history", error);
      this.#window ??= new HistoryWindow(maxMessages);
      return undefined;
    }
  }

  async #refreshRoster(signal: AbortSignal): Promise<void> {
    const { roster } = this.room;
    if (roster.isCurrent) return;
    await roster.refresh(signal).catch((error) => this.#warnUnreadable("participants", error));
  }

  #warnUnreadable(what: string, error: unknown): void {
    if (!(error instanceof BandApiError)) throw error;
    this.context.logger.warn(
      `The ${what} of room ${this.room.id} cannot be read: ${error.message}`,
    );
  }

  /** Work handed out before a restart still reports to whoever asked for it. */
  #replayHandoffs(): void {
    this.handoffs = new Handoffs();
    let addressee: string | undefined;
    for (const row of this.#window?.rows ?? []) {
      if (row.sender_id !== this.room.agentId) {
        addressee = this.handoffs.resolveAddressee(row);
      } else if (addressee && row.message_type === "text" && parseKind(row).kind === "plain") {
        this.noteSend(addressee, getRecipientIds(row));
      }
    }
  }
}
