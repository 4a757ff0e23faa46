/** A bounded queue of a room's pending messages, deduplicated by id and ordered oldest first. */

import { type Attempts, NO_ATTEMPTS, type Step } from "./delivery.js";
import { getSentTime, type StoredMessage, type Time } from "./messages.js";

export const MAX_WAITING_MESSAGES = 200;
const MAX_WAITING_CHARACTERS = 2_000_000;
// A duplicate of an evicted message id is detected by the attempt number in the claim response.
const MAX_FINISHED_IDS = 32;

/** A bounded set that evicts its oldest id above `limit`. */
export class RecentIds {
  readonly #ids = new Set<string>();

  constructor(private readonly limit: number) {}

  has(id: string): boolean {
    return this.#ids.has(id);
  }

  /** Adds `id`. Returns false if it was already present. */
  add(id: string): boolean {
    if (this.#ids.has(id)) return false;
    this.#ids.add(id);
    const [oldestId = id] = this.#ids;
    if (this.#ids.size > this.limit) this.#ids.delete(oldestId);
    return true;
  }

  delete(id: string): void {
    this.#ids.delete(id);
  }
}

export interface Job {
  readonly message: StoredMessage;
  readonly step: Step;
  readonly attempts: Attempts;
  readonly wasPushed: boolean;
  readonly depth: number;
}

export function createJob(message: StoredMessage, overrides: Partial<Job> = {}): Job {
  return { message, step: "run", attempts: NO_ATTEMPTS, wasPushed: false, depth: 0, ...overrides };
}

function isOrderedAfter(job: Job, queuedJob: Job): boolean {
  // Sort resumed jobs first: claiming a newer message would make them appear finished.
  if ((job.step === "run") !== (queuedJob.step === "run")) return job.step === "run";
  return getSentTime(job.message) >= getSentTime(queuedJob.message);
}

/** Tracks each message from arrival to acknowledgement, and the recently finished ids. */
export class RoomQueue {
  readonly #pendingJobs: Job[] = [];
  readonly #unfinishedIds = new Set<string>();
  readonly #finishedIds = new RecentIds(MAX_FINISHED_IDS);
  #characterCount = 0;
  /** Messages at or after this timestamp remain in the platform's inbox until the queue drains. */
  overflowTime?: Time;

  get waiting(): readonly Job[] {
    return this.#pendingJobs;
  }

  isTracked(id: string): boolean {
    return this.#unfinishedIds.has(id) || this.#finishedIds.has(id);
  }

  enqueue(job: Job): void {
    if (this.isTracked(job.message.id) || (job.step === "run" && this.isOverflow(job.message)))
      return;
    const pendingJobs = this.#pendingJobs;
    pendingJobs.splice(
      pendingJobs.findLastIndex((queuedJob) => isOrderedAfter(job, queuedJob)) + 1,
      0,
      job,
    );
    this.#characterCount += job.message.content.length;
    this.#unfinishedIds.add(job.message.id);
    while (
      pendingJobs.length > MAX_WAITING_MESSAGES ||
      this.#characterCount > MAX_WAITING_CHARACTERS
    ) {
      const { message: newestMessage } = this.#removeJob(pendingJobs.length - 1);
      this.untrack(newestMessage.id);
      this.overflowTime = getSentTime(newestMessage);
    }
  }

  /** Whether `message` is at or after the overflow time. Enqueuing it would reorder messages. */
  isOverflow(message: StoredMessage): boolean {
    return this.overflowTime !== undefined && getSentTime(message) >= this.overflowTime;
  }

  pop(): Job | undefined {
    return this.#pendingJobs.length ? this.#removeJob(0) : undefined;
  }

  /** Marks `id` as handled outside the queue, whether or not it has arrived yet. */
  markConsumed(id: string): void {
    this.#unfinishedIds.add(id);
    const index = this.#pendingJobs.findIndex((job) => job.message.id === id);
    if (index >= 0) this.#removeJob(index);
  }

  markFinished(id: string): void {
    this.#unfinishedIds.delete(id);
    this.#finishedIds.add(id);
  }

  /** Allows a finished message to be enqueued again. */
  reopen(id: string): void {
    this.#finishedIds.delete(id);
  }

  /** Stops tracking an unfinished message, so that it can be enqueued again. */
  untrack(id: string): void {
    this.#unfinishedIds.delete(id);
  }

  /** Drops the pending jobs before a resync: another process may have handled them. */
  clear(): void {
    for (const job of this.#pendingJobs.splice(0)) this.untrack(job.message.id);
    this.#characterCount = 0;
    this.overflowTime = undefined;
  }

  #removeJob(index: number): Job {
    const [job] = this.#pendingJobs.splice(index, 1) as [Job];
    this.#characterCount -= job.message.content.length;
    return job;
  }
}
