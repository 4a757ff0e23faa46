/** Posts approval requests and questions to a room, and authorizes the replies. */

import { awaitUnlessAborted, waitForCompletion } from "../../concurrency.js";
import type { Room } from "../../core/room.js";
import type { Turn } from "../../core/turn.js";
import type { PlatformMessage } from "../../core/types.js";
import { BandSdkError, ignoreErrors } from "../../errors.js";
import { MAX_MESSAGE_BYTES } from "../../generated/limits.js";
import * as texts from "../../generated/texts.js";
import { toJson } from "../../protocol/json.js";
import { addMarker, getSentTime, type Time } from "../../protocol/messages.js";
import { quoteName } from "../../protocol/speakers.js";
import { type Answers, parseAnswers, type Question, renderQuestions } from "./questions.js";
import {
  type ApprovalMode,
  type ApprovalRequest,
  type Decision,
  formatDetail,
  formatToolLabel,
  renderRequest,
} from "./requests.js";

const MAX_PENDING = 50;
const MAX_SESSION_APPROVALS = 100;
const REQUEST_IDS = /\ba-(\d{1,9})\b/g;
const LEADING_REQUEST_ID = /^a-\d{1,9}\b/i;

export interface ApprovalRules {
  mode: ApprovalMode;
  /** The sender ids that may approve. */
  approvers: readonly string[];
  timeoutMs: number;
}

class PendingRequest {
  answers?: Answers;
  postedAt?: Time;
  readonly posted = Promise.withResolvers<void>();
  readonly decision = Promise.withResolvers<Decision>();

  constructor(
    readonly id: string,
    readonly request: ApprovalRequest,
    readonly answerers: readonly string[],
    readonly questions?: readonly Question[],
  ) {}

  isPostedBefore(message: PlatformMessage): boolean {
    return this.postedAt !== undefined && this.postedAt < message.createdAt.getTime() * 1000;
  }
}

/** One room's pending requests. They are stored in memory, and cancelled when `signal` aborts. */
export class Approvals {
  readonly #pendingById = new Map<string, PendingRequest>();
  #approvedForSession: string[] = [];
  #lastNumber: number;

  constructor(
    room: Room,
    readonly rules: ApprovalRules,
  ) {
    // Continue the numbering, so that a request id from before a restart is not reused.
    this.#lastNumber = [...room.transcript]
      .filter((entry) => entry.kind === "said" && entry.own)
      .flatMap(({ text }) => [...text.matchAll(REQUEST_IDS)])
      .reduce((maxNumber, [, number]) => Math.max(maxNumber, Number(number)), 0);
  }

  get size(): number {
    return this.#pendingById.size;
  }

  async approve(turn: Turn, request: ApprovalRequest, signal: AbortSignal): Promise<Decision> {
    const { mode, approvers, timeoutMs } = this.rules;
    const tool = formatToolLabel(request);
    if (mode === "auto_accept") return createApprovedDecision(texts.approvalAutoAccepted({ tool }));
    if (mode === "auto_decline")
      return createDeclinedDecision(texts.approvalAutoDeclined({ tool }));
    if (this.#approvedForSession.includes(getRequestKey(request)))
      return createApprovedDecision(texts.APPROVAL_REPEATED);
    if (formatDetail(request).length > MAX_MESSAGE_BYTES) {
      return declineRequest(turn, texts.approvalUndeliverable({ tool }));
    }
    const { roster } = turn.tools.scope.room;
    if (!roster.isCurrent) await roster.refresh(signal).catch(ignoreErrors(BandSdkError));
    signal.throwIfAborted();
    const reachableApprovers = approvers.filter((id) => roster.get(id));
    if (!reachableApprovers.length) return declineRequest(turn, texts.approvalNoApprover({ tool }));
    const pendingRequest = this.#addRequest(request, approvers);
    const text = renderRequest(request, pendingRequest.id, timeoutMs / 1000);
    return this.#requestDecision(turn, pendingRequest, text, reachableApprovers, signal);
  }

  /** Posts questions for the turn's sender or an approver. Returns undefined if unanswered. */
  async ask(turn: Turn, questions: readonly Question[], signal: AbortSignal) {
    const { senderId } = turn.message;
    const request = { tool: texts.QUESTION_TOOL, detail: {} };
    const pendingRequest = this.#addRequest(
      request,
      [...this.rules.approvers, senderId],
      questions,
    );
    const text = renderQuestions(questions, pendingRequest.id, this.rules.timeoutMs / 1000);
    await this.#requestDecision(turn, pendingRequest, text, [senderId], signal);
    return pendingRequest.answers;
  }

  describePending(): string {
    return this.size ? texts.approvalPending(this.#pendingSummary) : texts.APPROVAL_NONE_PENDING;
  }

  /** Returns the id of the oldest pending question that `message` can answer. */
  findQuestionId(message: PlatformMessage): string | undefined {
    return [...this.#pendingById.values()]
      .filter(({ questions, answerers }) => questions && answerers.includes(message.senderId))
      .find(
        (pendingRequest) =>
          pendingRequest.postedAt === undefined || pendingRequest.isPostedBefore(message),
      )?.id;
  }

  /** Applies `command` to a pending request. Returns the error text if it is rejected. */
  async applyCommand(message: PlatformMessage, command: string, argument: string) {
    if (!this.size) return texts.APPROVAL_NONE_PENDING;
    const [pendingRequest, remainingText] = this.#findRequest(argument);
    const answerers = pendingRequest?.answerers ?? this.rules.approvers;
    if (!answerers.includes(message.senderId)) return texts.APPROVAL_NOT_ALLOWED;
    if (!pendingRequest) return texts.approvalIdRequired(this.#pendingSummary);
    await pendingRequest.posted.promise;
    if (!this.#pendingById.has(pendingRequest.id)) return this.describePending();
    if (!pendingRequest.isPostedBefore(message)) return texts.approvalTooEarly(pendingRequest);
    if (!pendingRequest.questions || command === "/decline") {
      return this.#applyDecision(pendingRequest, message, command, remainingText);
    }
    pendingRequest.answers = parseAnswers(
      pendingRequest.questions,
      command === "/answer" ? remainingText : "",
    );
    if (!pendingRequest.answers) return texts.questionInvalidAnswer(pendingRequest);
    return this.#resolveRequest(pendingRequest, createApprovedDecision(""));
  }

  get #pendingSummary(): { requests: string } {
    const entries = Array.from(this.#pendingById.values(), ({ id, request }) =>
      texts.approvalPendingEntry({ id, tool: formatToolLabel(request) }),
    );
    return { requests: entries.join(", ") };
  }

  /** Splits `argument` into its request (by default the only one) and the remaining text. */
  #findRequest(argument: string): [PendingRequest | undefined, string] {
    const [id] = LEADING_REQUEST_ID.exec(argument) ?? [];
    if (id) return [this.#pendingById.get(id.toLowerCase()), argument.slice(id.length).trim()];
    const [first, second] = this.#pendingById.values();
    return [second ? undefined : first, argument];
  }

  #applyDecision(
    pendingRequest: PendingRequest,
    message: PlatformMessage,
    command: string,
    remainingText: string,
  ) {
    const { id, request } = pendingRequest;
    const textValues = { id, name: quoteName(message.senderName || message.senderId) };
    const selectedOption =
      command === "/approve" && request.options?.has(remainingText) ? remainingText : undefined;
    const decisionFields = { approverId: message.senderId, option: selectedOption };
    if (
      command === "/decline" ||
      (selectedOption !== undefined && !request.options?.get(selectedOption))
    ) {
      return this.#resolveRequest(pendingRequest, {
        ...createDeclinedDecision(texts.approvalDeclined(textValues)),
        ...decisionFields,
      });
    }
    // Trailing text, as in "/approve if it is safe", makes the approval invalid.
    if (command === "/answer" || (remainingText && !selectedOption))
      return texts.approvalIdRequired(this.#pendingSummary);
    let reason = texts.approvalApproved(textValues);
    if (command === "/approve-session") {
      const recentKeys = this.#approvedForSession.slice(1 - MAX_SESSION_APPROVALS);
      this.#approvedForSession = [...recentKeys, getRequestKey(request)];
      reason = texts.approvalApprovedForSession(textValues);
    }
    return this.#resolveRequest(pendingRequest, {
      ...createApprovedDecision(reason),
      ...decisionFields,
    });
  }

  #addRequest(
    request: ApprovalRequest,
    answerers: readonly string[],
    questions?: readonly Question[],
  ) {
    const [oldest] = this.#pendingById.values();
    if (oldest && this.size >= MAX_PENDING) {
      const reason = texts.approvalEvicted({ id: oldest.id, limit: MAX_PENDING });
      this.#resolveRequest(oldest, createDeclinedDecision(reason));
    }
    this.#lastNumber += 1;
    const pendingRequest = new PendingRequest(
      `a-${this.#lastNumber}`,
      request,
      answerers,
      questions,
    );
    this.#pendingById.set(pendingRequest.id, pendingRequest);
    return pendingRequest;
  }

  /** Resolves `pendingRequest` with `decision`, unless it is already resolved. */
  #resolveRequest(pendingRequest: PendingRequest, decision: Decision): undefined {
    if (this.#pendingById.delete(pendingRequest.id)) pendingRequest.decision.resolve(decision);
  }

  async #requestDecision(
    turn: Turn,
    pendingRequest: PendingRequest,
    text: string,
    recipientIds: string[],
    signal: AbortSignal,
  ) {
    const { id, request } = pendingRequest;
    const { timeoutMs } = this.rules;
    try {
      pendingRequest.postedAt = await awaitUnlessAborted(
        postRequest(turn, text, recipientIds),
        signal,
      );
      pendingRequest.posted.resolve();
      await waitForCompletion(timeoutMs, pendingRequest.decision.promise, signal);
      const reason = texts.approvalTimedOut({ id, seconds: timeoutMs / 1000 });
      this.#resolveRequest(pendingRequest, { outcome: "timed_out", reason });
    } catch (error) {
      if (signal.aborted || !(error instanceof BandSdkError)) throw error;
      turn.tools.scope.rest.logger.warn(`Failed to post approval request ${id}: ${error.message}`);
      this.#resolveRequest(
        pendingRequest,
        createDeclinedDecision(texts.approvalUndeliverable({ tool: formatToolLabel(request) })),
      );
    } finally {
      this.#pendingById.delete(id);
      pendingRequest.posted.resolve();
    }
    const decision = await pendingRequest.decision.promise;
    await trySendNotice(
      turn,
      decision.reason,
      decision.approverId ? [decision.approverId] : recipientIds,
    );
    return decision;
  }
}

/** Sends `text` as a notice to `recipientIds`. A failure is logged and the turn continues. */
export async function trySendNotice(
  turn: Turn,
  text: string,
  recipientIds: readonly string[],
): Promise<void> {
  const { room, rest } = turn.tools.scope;
  // Without the `[notice]` marker, the message would start a turn in each recipient agent.
  const isForAgents = recipientIds.every((id) => room.roster.get(id)?.type === "Agent");
  try {
    await turn.tools.sendNotice(
      addMarker(isForAgents ? "notice" : "plain", text),
      toMentions(recipientIds),
    );
  } catch (error) {
    if (!(error instanceof BandSdkError)) throw error;
    rest.logger.warn(`Failed to send a notice in room ${room.id}: ${error.message}`);
  }
}

/** Posts the request `text`, and returns its timestamp on the same clock as the replies. */
async function postRequest(
  turn: Turn,
  text: string,
  recipientIds: readonly string[],
): Promise<Time> {
  const { log } = turn.tools.scope.room;
  const pageCursor = log.lastPageCursor;
  const sendReceipt = await turn.tools.sendNotice(text, toMentions(recipientIds));
  let sentAtMicroseconds = Date.now() * 1000;
  for await (const row of log.iterateMessages(pageCursor, turn.signal)) {
    if (row.id === sendReceipt?.id) sentAtMicroseconds = getSentTime(row);
  }
  return sentAtMicroseconds;
}

async function declineRequest(turn: Turn, reason: string): Promise<Decision> {
  await trySendNotice(turn, reason, [turn.message.senderId]);
  return createDeclinedDecision(reason);
}

function toMentions(recipientIds: readonly string[]): { id: string }[] {
  return recipientIds.map((id) => ({ id }));
}

function getRequestKey({ tool, detail }: ApprovalRequest): string {
  return toJson([tool, detail]);
}

function createApprovedDecision(reason: string): Decision {
  return { outcome: "approved", reason };
}

function createDeclinedDecision(reason: string): Decision {
  return { outcome: "declined", reason };
}
