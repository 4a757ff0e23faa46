/** Agent-to-agent exchanges: depth and turn limits, handoff routing and answer matching. */

import * as texts from "../generated/texts.js";
import { getAttempts } from "./delivery.js";
import {
  getRecipientIds,
  getSentTime,
  isAddressedTo,
  MIN_TIME,
  parseKind,
  type StoredMessage,
  type Time,
} from "./messages.js";

const IDLE_RESET_MICROSECONDS = 30 * 60 * 1e6;
const MAX_OPEN_HANDOFFS = 1000;

/**
 * Limits reply loops between agents without blocking a backlog of independent messages.
 * An agent's message has the depth of the turn that made this agent's previous send, plus 1.
 */
export class ExchangeBudget {
  isReported = false;
  #depthOfLastSend = 0;
  #turnCount = 0;
  #lastArrival = MIN_TIME;

  constructor(
    readonly maxDepth: number,
    readonly maxTurns: number,
  ) {}

  recordArrival(message: StoredMessage): number {
    const arrivalTime = getSentTime(message);
    if (arrivalTime - this.#lastArrival > IDLE_RESET_MICROSECONDS) this.#reset();
    this.#lastArrival = Math.max(this.#lastArrival, arrivalTime);
    return isCounted(message) ? this.#depthOfLastSend + 1 : 0;
  }

  recordSend(depth: number): void {
    this.#depthOfLastSend = depth;
  }

  /** Counts a turn that is about to start. Returns an error message if it exceeds a limit. */
  consumeTurn(message: StoredMessage, depth: number): string | undefined {
    if (message.sender_type === "User") this.#reset();
    if (!isCounted(message)) return undefined;
    if (depth > this.maxDepth) return texts.exchangeTooDeep({ limit: this.maxDepth });
    if (this.#turnCount >= this.maxTurns) return texts.exchangeTooLong({ limit: this.maxTurns });
    this.#turnCount += 1;
    return undefined;
  }

  #reset(): void {
    this.#depthOfLastSend = 0;
    this.#turnCount = 0;
    this.isReported = false;
  }
}

function isCounted(message: StoredMessage): boolean {
  return message.sender_type === "Agent" && parseKind(message).kind === "plain";
}

/** Whether any recipient of `post` had claimed it by `cutoffTime`. */
export function wasClaimedBefore(post: StoredMessage, cutoffTime: Time): boolean {
  return getRecipientIds(post)
    .map((id) => getAttempts(post, id))
    .some(({ count, firstClaim }) => count > 0 && firstClaim <= cutoffTime);
}

/** Tracks work delegated to peers, so that a peer's result is routed to the requester. */
export class Handoffs {
  readonly #openHandoffs: { peer: string; requester: string }[] = [];

  recordSend(requester: string, agentIds: readonly string[]): void {
    for (const peerId of agentIds) {
      if (peerId !== requester) this.#openHandoffs.push({ peer: peerId, requester });
      if (this.#openHandoffs.length > MAX_OPEN_HANDOFFS) this.#openHandoffs.shift();
    }
  }

  /** Returns the reply recipient's id for `message`, and closes its sender's oldest handoff. */
  resolveAddressee(message: StoredMessage): string {
    const index = this.#openHandoffs.findIndex(({ peer }) => peer === message.sender_id);
    const isAnswer = index >= 0 && parseKind(message).kind !== "question";
    const [closedHandoff] = isAnswer ? this.#openHandoffs.splice(index, 1) : [];
    return closedHandoff?.requester ?? message.sender_id;
  }
}

/**
 * Whether `message` is the peer's answer to `question`, or its notice that there is none.
 * `peer.hasClaimed` means that the peer claimed a previous message from this agent, so it is
 * expected to claim `question` too.
 */
export function isAnswerTo(
  message: StoredMessage,
  question: StoredMessage,
  peer: { id: string; hasClaimed: boolean },
): boolean {
  if (message.sender_id !== peer.id || !isAddressedTo(message, question.sender_id)) return false;
  const { kind, content } = parseKind(message);
  if (kind === "question" || getSentTime(message) < getSentTime(question)) return false;
  if (kind === "notice" && content.endsWith(texts.ASK_REJECTED)) return true;
  // An agent's messages before its claim of `question` belong to a previous turn.
  const attempts = getAttempts(question, peer.id);
  if (message.sender_type !== "Agent" || !(attempts.isTracked || peer.hasClaimed)) return true;
  return attempts.count > 0 && attempts.firstClaim <= getSentTime(message);
}
