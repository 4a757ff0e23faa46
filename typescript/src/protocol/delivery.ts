/**
 * Chooses the delivery step for an inbox message from its stored attempts.
 *
 * The worker maintains one invariant: it claims a room's next message only after the previous
 * turn's sends are persisted. Therefore only the most recently claimed message can be unfinished.
 */

import { ATTEMPT_INTERRUPTED, ATTEMPT_PAUSED } from "../generated/limits.js";
import type { Message } from "../generated/platform.js";
import { MIN_TIME, parseTime, type Time } from "./messages.js";

// After this many crashes, a message's turn runs in isolation to identify the cause of a crash.
export const CRASHES_BEFORE_ISOLATION = 2;
const MAX_CRASHES = 5;

const RESUMABLE_ERRORS: unknown[] = [ATTEMPT_INTERRUPTED, ATTEMPT_PAUSED];

export type Step = "run" | "resume" | "give up" | "acknowledge" | "skip";

/** A summary of one agent's attempts at one message. */
export interface Attempts {
  count: number;
  isOpen: boolean;
  /** True if an attempt succeeded or failed permanently. */
  isTerminal: boolean;
  /** The number of interrupted attempts, including any that is still open. */
  crashCount: number;
  firstClaim: Time;
  /** The time of the last claim, ignoring claims made after a terminal attempt. */
  lastClaim: Time;
  /** True if the message's `delivery_status` has an entry for this agent. */
  isTracked: boolean;
}

export const NO_ATTEMPTS: Readonly<Attempts> = {
  count: 0,
  isOpen: false,
  isTerminal: false,
  crashCount: 0,
  firstClaim: MIN_TIME,
  lastClaim: MIN_TIME,
  isTracked: false,
};

interface AttemptRecord {
  attempt_number: number;
  status: string;
  started_at?: string;
  error?: string;
}

type DeliveryStatus = Record<string, { attempts?: AttemptRecord[] } | undefined> | undefined;

export function getAttempts(message: Message, agentId: string): Attempts {
  const deliveryStatus = (message.metadata?.delivery_status as DeliveryStatus)?.[agentId];
  const attemptRecords = (deliveryStatus?.attempts ?? []).toSorted(
    (leftRecord, rightRecord) => leftRecord.attempt_number - rightRecord.attempt_number,
  );
  const attempts = {
    ...NO_ATTEMPTS,
    count: attemptRecords.length,
    isOpen: attemptRecords.some((attemptRecord) => attemptRecord.status === "processing"),
    firstClaim: parseTime(attemptRecords[0]?.started_at),
    isTracked: deliveryStatus != null,
  };
  for (const { status, started_at, error } of attemptRecords) {
    attempts.lastClaim = parseTime(started_at);
    if (status === "processing" || error === ATTEMPT_INTERRUPTED) attempts.crashCount += 1;
    attempts.isTerminal = status !== "processing" && !RESUMABLE_ERRORS.includes(error);
    if (attempts.isTerminal) break;
  }
  return attempts;
}

export function getLatestClaimTime(messages: readonly Message[], agentId: string): Time {
  return Math.max(MIN_TIME, ...messages.map((message) => getAttempts(message, agentId).lastClaim));
}

export function chooseStep(attempts: Attempts, latestRoomClaim: Time): Step {
  if (attempts.count === 0) return "run";
  if (attempts.isTerminal) return attempts.isOpen ? "acknowledge" : "skip";
  if (attempts.isOpen && attempts.lastClaim < latestRoomClaim) return "acknowledge";
  return attempts.crashCount >= MAX_CRASHES ? "give up" : "resume";
}
