/** A room's incoming messages, from pushes and from the platform's inbox. */

import { Semaphore, sleep } from "../concurrency.js";
import type { Message } from "../generated/platform.js";
import { PAGE_SIZE, type Page, type RestClient } from "../platform/rest.js";
import type { RoomClient } from "../platform/room.js";
import {
  type Attempts,
  chooseStep,
  getAttempts,
  getLatestClaimTime,
} from "../protocol/delivery.js";
import type { ExchangeBudget } from "../protocol/exchange.js";
import {
  isAddressedTo,
  MIN_TIME,
  type StoredMessage,
  type Time,
  toStoredMessage,
} from "../protocol/messages.js";
import { createJob, type Job, RoomQueue } from "../protocol/queue.js";
import type { Interceptor } from "../tools/scope.js";
import type { AgentContext } from "./context.js";

interface Leftovers {
  /** What an earlier attempt left behind. */
  claimed: { message: StoredMessage; attempts: Attempts }[];
  latest: Time;
}

/** Nothing is handed out until the inbox has been read since the room's channel was joined. */
export class Inbox {
  readonly queue = new RoomQueue();
  isStale = true;
  readonly #rest: RestClient;
  readonly #reading = new Semaphore();
  readonly #interceptors = new Set<Interceptor>();

  constructor(
    private readonly context: AgentContext,
    private readonly room: RoomClient,
    private readonly budget: ExchangeBudget,
    private readonly signal: AbortSignal,
  ) {
    this.#rest = room.rest.withSignal(signal);
  }

  get isBehind(): boolean {
    return this.isStale || (!this.queue.waiting.length && this.queue.overflowTime !== undefined);
  }

  /** Pushes may have been missed, or another process may have been at work. */
  invalidate(): void {
    this.isStale = true;
    this.queue.clear();
  }

  /** A push. Only text that mentions the agent can start a turn. */
  receive(message: StoredMessage): void {
    const { agentId } = this.room;
    if (isAddressedTo(message, agentId)) {
      this.#offer(message, { wasPushed: true });
    } else if (message.message_type !== "text" && message.sender_id !== agentId) {
      this.#isIntercepted(message);
    }
  }

  async intercept<T>(interceptor: Interceptor, wait: () => Promise<T>): Promise<T> {
    this.#interceptors.add(interceptor);
    try {
      return await wait();
    } finally {
      this.#interceptors.delete(interceptor);
    }
  }

  /** Reads the platform's inbox, after any read in progress, if that `isNeeded` by then. */
  catchUp(isNeeded: () => boolean): Promise<void> {
    return this.#reading.run(async () => {
      if (!isNeeded()) return;
      this.isStale = false;
      await this.#read();
    });
  }

  async #read(): Promise<void> {
    let { claimed, latest } = await this.#readPages();
    const wait = this.context.resumeAfter - performance.now();
    if (wait > 0 && claimed.some(({ attempts }) => attempts.isOpen)) {
      await sleep(wait, this.signal);
      this.queue.clear();
      ({ claimed, latest } = await this.#readPages());
    }
    if (claimed.length) latest = Math.max(latest, await this.#latestClaimAmongProcessed());
    for (const { message, attempts } of claimed) {
      // A stray claim reopened it, perhaps after we were done.
      if (attempts.isTerminal) this.queue.reopen(message.id);
      this.#offer(message, { step: chooseStep(attempts, latest), attempts });
    }
  }

  /** Queues what is new. */
  async #readPages(): Promise<Leftovers> {
    const claimed = new Map<string, Leftovers["claimed"][number]>();
    let latest = MIN_TIME;
    this.queue.overflowTime = undefined;
    for await (const message of this.#unprocessed()) {
      const attempts = getAttempts(message, this.room.agentId);
      latest = Math.max(latest, attempts.lastClaim);
      const needsAttention = attempts.isTerminal
        ? attempts.isOpen
        : !this.queue.isTracked(message.id);
      if (attempts.count === 0) this.#offer(message);
      else if (needsAttention) claimed.set(message.id, { message, attempts });
    }
    return { claimed: [...claimed.values()], latest };
  }

  async *#unprocessed(status?: string): AsyncGenerator<StoredMessage> {
    const path = `${this.room.path}/messages`;
    for await (const [, rows] of this.#rest.iteratePages<Message>(path, undefined, { status })) {
      const messages = rows.map(toStoredMessage);
      yield* messages;
      // A flood stays on the platform, unless a turn is waiting for something in it.
      const newest = messages.at(-1);
      if (!status && newest && this.queue.isOverflow(newest) && !this.#interceptors.size) {
        // An unfinished turn may lie behind it.
        yield* this.#unprocessed("processing");
        yield* this.#unprocessed("failed");
        return;
      }
    }
  }

  async #latestClaimAmongProcessed(): Promise<Time> {
    const query = { status: "processed", sort_order: "desc", limit: PAGE_SIZE };
    const page = await this.#rest.get<Page<Message>>(`${this.room.path}/messages`, query);
    return getLatestClaimTime(page.data, this.room.agentId);
  }

  #offer(message: StoredMessage, details: Partial<Job> = {}): void {
    const isNew = (details.step ?? "run") === "run";
    if (this.queue.isTracked(message.id) || (isNew && this.#isIntercepted(message))) return;
    this.queue.enqueue(
      createJob(message, { ...details, depth: this.budget.recordArrival(message) }),
    );
  }

  #isIntercepted(message: StoredMessage): boolean {
    return this.#interceptors.values().some((interceptor) => interceptor(message));
  }
}
