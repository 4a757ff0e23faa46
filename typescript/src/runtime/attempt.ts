/** One attempt at a turn, as its tools see it. */

import { awaitUnlessAborted, Semaphore, waitForCompletion } from "../concurrency.js";
import { AskError, LimitError } from "../errors.js";
import type { MessageReceipt, Participant } from "../generated/platform.js";
import * as texts from "../generated/texts.js";
import { buildReceipt } from "../platform/outbox.js";
import type { Json } from "../protocol/json.js";
import { isSameText } from "../protocol/mentions.js";
import { addMarker, type Kind, type StoredMessage } from "../protocol/messages.js";
import type { Job } from "../protocol/queue.js";
import { type Interceptor, ToolScope } from "../tools/scope.js";
import { ask } from "./asking.js";
import { TurnClock } from "./clock.js";
import type { Post, Traces } from "./history.js";
import type { RoomState } from "./room-state.js";

// How long a cancelled handler gets to clean up before it is left behind, its tools refusing.
const CANCEL_GRACE_MS = 1000;

/** What a turn has done, across all its attempts. */
export interface Ledger extends Traces {
  job: Job;
  /** Messages that reached the turn past the queue. They stay unclaimed until it ends. */
  readonly takenIds: Set<string>;
  addresseeId: string;
  hasReplied: boolean;
}

/** Holds back the handler's first act until the claim lands, and can cancel it for a reason. */
export class Attempt extends ToolScope {
  readonly #clock: TurnClock;
  readonly #asking = new Map<string, Semaphore>();
  readonly #heldEvents: Parameters<ToolScope["postEvent"]>[] = [];
  #claim?: Promise<void>;
  #earlierPosts: Post[] = [];
  #toolCalls = 0;
  #isOver = false;

  constructor(
    readonly state: RoomState,
    readonly ledger: Ledger,
  ) {
    super(state.client);
    this.storedState = state.session.remembered;
    const seconds = state.context.config.maxCycleSeconds;
    this.#clock = new TurnClock(seconds, () =>
      this.abortTurn(new LimitError(texts.turnTimedOut({ seconds }), { code: "timeout" })),
    );
  }

  waitFor(claim: Promise<void>): void {
    const release = () => {
      this.#claim = undefined;
      for (const event of this.#heldEvents.splice(0)) super.postEvent(...event);
    };
    this.#claim = claim.then(release, (refusal: Error) => super.abortTurn(refusal));
  }

  /** The handler is about to start. What earlier attempts sent will not be sent again. */
  begin(): void {
    this.addresseeId = this.ledger.addresseeId;
    this.#earlierPosts = [...this.ledger.posts];
    this.alreadySent = this.#earlierPosts.map((post) => post.content);
  }

  /** Runs `work`. If the attempt is halted meanwhile, throws the reason, whatever `work` did. */
  async supervise(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } finally {
      this.#isOver = true;
      this.signal.throwIfAborted();
    }
  }

  /** Runs the handler against the clock. */
  async run(handler: () => Promise<void>): Promise<void> {
    this.#clock.start();
    const running = handler();
    try {
      await awaitUnlessAborted(running, this.signal);
    } finally {
      this.#clock.stop();
      if (this.signal.aborted) await waitForCompletion(CANCEL_GRACE_MS, running);
      // A refused claim matters more than what the handler threw.
      await this.waitUntilReady();
    }
  }

  override abortTurn(reason: Error): void {
    if (!this.#isOver) super.abortTurn(reason);
  }

  override async waitUntilReady(): Promise<void> {
    if (this.#claim) await awaitUnlessAborted(this.#claim, this.signal);
    this.signal.throwIfAborted();
  }

  override countCall(): void {
    const limit = this.state.context.config.maxToolCalls;
    this.#toolCalls += 1;
    if (this.#toolCalls <= limit) return;
    const error = new LimitError(texts.tooManyToolCalls({ limit }), { code: "limit" });
    this.abortTurn(error); // A framework may catch what its tools throw.
    throw error;
  }

  override pauseTimeout<T>(wait: () => Promise<T>): Promise<T> {
    return this.#clock.pausedFor(wait);
  }

  override async intercept<T>(interceptor: Interceptor, wait: () => Promise<T>): Promise<T> {
    if (this.#isOver) throw new AskError(texts.ASK_OUTSIDE_TURN);
    const takeIfWanted: Interceptor = (message) => {
      const isWanted = !this.#isOver && interceptor(message);
      if (isWanted && message.message_type === "text") this.take(message);
      return isWanted;
    };
    return this.state.inbox.intercept(takeIfWanted, wait);
  }

  /** Makes a message part of this turn, so that it starts none of its own. */
  take(message: StoredMessage): void {
    if (this.#isOver) return;
    this.ledger.takenIds.add(message.id);
    this.state.inbox.queue.markConsumed(message.id);
    this.state.session.noteHeard(message);
  }

  override postEvent(kind: string, content: string, metadata?: Json): void {
    // A cancelled handler may run on, unlike its turn.
    if (this.#isOver && this.signal.aborted) return;
    if (this.#claim) this.#heldEvents.push([kind, content, metadata]);
    else super.postEvent(kind, content, metadata);
  }

  override async send(
    content: string,
    recipients: readonly Participant[],
    attachmentIds?: readonly string[],
  ): Promise<MessageReceipt> {
    // Noted first, because the peer's answer can arrive ahead of our receipt.
    if (recipients.some((who) => who.type !== "User"))
      this.state.budget.recordSend(this.ledger.job.depth);
    const { receipt } = await this.post("plain", content, recipients, attachmentIds);
    this.ledger.hasReplied = true;
    return receipt;
  }

  /** Sends a message, unless an earlier attempt at this turn did. */
  async post(
    kind: Kind,
    text: string,
    recipients: readonly Participant[],
    attachmentIds?: readonly string[],
  ): Promise<Post & { receipt: MessageReceipt }> {
    await this.waitUntilReady();
    const content = addMarker(kind, text);
    const recipientIds = recipients.map((who) => who.id);
    const earlier = this.#takeEarlierPost(kind, content, recipientIds);
    if (earlier) return { ...earlier, receipt: buildReceipt(earlier.id, recipients) };

    const post = { content, recipientIds, page: this.room.log.lastPageCursor };
    const receipt = await this.room.outbox.send(content, recipients, {
      attachmentIds,
      signal: this.signal,
      onSent: ({ id }) => {
        this.ledger.posts.push({ id, ...post });
        if (kind === "plain") this.state.session.noteSend(this.ledger.addresseeId, recipientIds);
      },
    });
    return { id: receipt.id, ...post, receipt };
  }

  /** One question is open per peer; more wait their turn, and their time starts when sent. */
  override ask(peer: Participant, question: string, timeoutMs: number | null): Promise<string> {
    const turns = this.#asking.get(peer.id) ?? new Semaphore();
    this.#asking.set(peer.id, turns);
    return turns.run(() => ask(this, peer, question, timeoutMs), this.signal);
  }

  #takeEarlierPost(kind: Kind, content: string, ids: readonly string[]): Post | undefined {
    const people = this.room.roster.participants;
    const equal = this.#earlierPosts.filter((post) => isSameText(post.content, content, people));
    const hasSameRecipients = ({ recipientIds }: Post) =>
      recipientIds.length === ids.length && ids.every((id) => recipientIds.includes(id));
    const match = equal.find(hasSameRecipients) ?? (kind === "plain" ? equal[0] : undefined);
    this.#earlierPosts = this.#earlierPosts.filter((post) => post !== match);
    return match;
  }
}
