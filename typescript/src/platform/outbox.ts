/** Posts to a room exactly once, although the platform has no idempotency key. */

import { awaitUnlessAborted, CancelScope, Semaphore, sleep, Tasks } from "../concurrency.js";
import { BandToolError, UnknownOutcomeError } from "../errors.js";
import { MAX_EVENT_CHARACTERS, MAX_MESSAGE_BYTES } from "../generated/limits.js";
import type { EventReceipt, Message, MessageReceipt, Participant } from "../generated/platform.js";
import * as texts from "../generated/texts.js";
import { getAttempts } from "../protocol/delivery.js";
import { removeHeldSecrets } from "../protocol/held-secrets.js";
import { type Json, mapStrings, replaceLoneSurrogates } from "../protocol/json.js";
import { addLeadingMentions, isSameText } from "../protocol/mentions.js";
import { getSentTime, MIN_TIME, type StoredMessage } from "../protocol/messages.js";
import { truncateMiddle } from "../protocol/truncation.js";
import type { RoomLog } from "./log.js";
import type { Cursor, RestClient } from "./rest.js";

// The delay before searching the room history for a write that received no response.
export const PERSIST_DELAY_MS = 2000;
const MAX_QUEUED_EVENTS = 1000;

export interface SendOptions {
  attachmentIds?: readonly string[];
  /** Cancels a send that has not started. A started request runs to completion. */
  signal?: AbortSignal;
  onSent?(receipt: MessageReceipt): void;
}

type Matcher = (row: StoredMessage) => boolean;

/** Builds the receipt of a message that is known to be persisted. */
export function buildReceipt(id: string, participants: readonly Participant[]): MessageReceipt {
  const recipients = participants.map((participant) => ({
    ...toMention(participant),
    name: participant.name ?? undefined,
  }));
  return { id, success: true, recipients };
}

function toMention({ id, handle }: Participant) {
  return { id, handle: handle ?? undefined };
}

/** Returns `text` as the platform persists it. Length limits and comparisons use this form. */
function sanitizeText(text: string): string {
  return replaceLoneSurrogates(removeHeldSecrets(text));
}

/** A FIFO queue that sends either messages or events, one request at a time. */
class SendQueue extends Tasks {
  readonly lock = new Semaphore();
  /** The id of the agent's last confirmed post. Unconfirmed posts follow it in the history. */
  newestId?: string;
}

/** Sends messages and events through separate queues, so that neither blocks the other. */
export class Outbox {
  readonly messages: SendQueue;
  readonly events: SendQueue;
  /** Called for each message when it is persisted, and for each event when it is queued. */
  onPost: (post: Message) => void = () => {};
  readonly #cancelScope = new CancelScope();
  readonly #rest: RestClient;

  constructor(
    rest: RestClient,
    private readonly roomPath: string,
    private readonly agentId: string,
    private readonly log: RoomLog,
  ) {
    this.#rest = rest.withSignal(this.#cancelScope.signal);
    this.messages = new SendQueue(rest.logger);
    this.events = new SendQueue(rest.logger);
  }

  async send(
    text: string,
    recipients: readonly Participant[],
    { attachmentIds, signal, onSent }: SendOptions = {},
  ): Promise<MessageReceipt> {
    const content = sanitizeText(text);
    const byteCount = Buffer.byteLength(content);
    if (byteCount > MAX_MESSAGE_BYTES) {
      throw new BandToolError(texts.messageTooLong({ size: byteCount, limit: MAX_MESSAGE_BYTES }));
    }
    const mentions = recipients.map(toMention);
    const message = { content, mentions, attachment_ids: attachmentIds };
    const isMatch: Matcher = (row) =>
      row.message_type === "text" && isSameText(row.content, content, recipients);

    const postMessage = async () => {
      const response: MessageReceipt = await this.#postOnce(
        this.messages,
        "message",
        message,
        isMatch,
      );
      const receipt = response.recipients ? response : buildReceipt(response.id, recipients);
      this.onPost({
        id: receipt.id,
        content: addLeadingMentions(content, recipients),
        metadata: { mentions },
        attachments: attachmentIds?.map((id) => ({ id })),
      });
      onSent?.(receipt);
      return receipt;
    };
    return awaitUnlessAborted(
      this.messages.start(this.messages.lock.run(postMessage, signal)),
      signal,
    );
  }

  sendEvent(messageType: string, content: string, metadata?: Json): Promise<EventReceipt> {
    return this.events.start(this.#postEvent(messageType, content, metadata));
  }

  /** Posts an event in the background. If the queue is full, drops it unless it has metadata. */
  queueEvent(kind: string, content: string, metadata?: Json): void {
    if (this.events.size >= MAX_QUEUED_EVENTS && !metadata) {
      this.#rest.logger.warn(`Over ${MAX_QUEUED_EVENTS} events are queued; dropped a ${kind}.`);
    } else {
      this.events.spawn(this.#postEvent(kind, content, metadata));
    }
  }

  /** Records `post`, an agent's post from the room history, as the last confirmed one. */
  recordAgentPost(post: StoredMessage): void {
    const sendQueue = post.message_type === "text" ? this.messages : this.events;
    if (!sendQueue.size) sendQueue.newestId = post.id;
  }

  abort(): void {
    this.#cancelScope.cancel();
  }

  async #postEvent(messageType: string, text: string, metadata?: Json): Promise<EventReceipt> {
    const content = truncateMiddle(sanitizeText(text), MAX_EVENT_CHARACTERS);
    const event = {
      content,
      message_type: messageType,
      metadata: mapStrings(metadata, sanitizeText),
    };
    const isMatch: Matcher = (row) =>
      row.message_type === messageType && row.content.trim() === content.trim();
    // Call `onPost` now: the next turn may start before the event is persisted and has an id.
    const postedEvent = { id: "", ...event };
    this.onPost(postedEvent);
    const response = await this.events.lock.run(() =>
      this.#postOnce(this.events, "event", event, isMatch),
    );
    postedEvent.id = response.id;
    return { id: postedEvent.id, message_type: messageType, success: true, ...(response as Json) };
  }

  async #postOnce(
    sendQueue: SendQueue,
    resourceName: string,
    body: Json,
    isMatch: Matcher,
  ): Promise<{ id: string }> {
    // A concurrent read may move the cursor past this post.
    const startCursor = this.log.lastPageCursor;
    let receipt: { id: string } | undefined;
    do {
      try {
        receipt = await this.#rest.post(`${this.roomPath}/${resourceName}s`, {
          [resourceName]: body,
        });
        break;
      } catch (error) {
        if (!(error instanceof UnknownOutcomeError)) throw error;
        await sleep(Math.max(PERSIST_DELAY_MS, error.retryAfterMs), this.#cancelScope.signal);
        receipt = await this.#findPersistedPost(sendQueue, isMatch, startCursor);
      }
    } while (!receipt);
    if (!receipt) throw new UnknownOutcomeError(texts.OUTCOME_NOT_KNOWN);
    sendQueue.newestId = receipt.id;
    return receipt;
  }

  /** Returns a matching, unconfirmed post that the agent made since the latest turn began. */
  async #findPersistedPost(
    sendQueue: SendQueue,
    isMatch: Matcher,
    startCursor: Cursor,
  ): Promise<{ id: string } | undefined> {
    let persistedPost: StoredMessage | undefined;
    let turnStartedAt = MIN_TIME;
    for await (const row of this.log.iterateMessages(startCursor, this.#cancelScope.signal)) {
      if (row.sender_id !== this.agentId) {
        turnStartedAt = Math.max(turnStartedAt, getAttempts(row, this.agentId).firstClaim);
      } else if (row.id === sendQueue.newestId) {
        persistedPost = undefined;
      } else if (isMatch(row)) {
        persistedPost = row;
      }
    }
    // Without `newestId`, only the claim time separates this turn's posts from older ones.
    return persistedPost && (sendQueue.newestId || getSentTime(persistedPost) >= turnStartedAt)
      ? { id: persistedPost.id }
      : undefined;
  }
}
