/** Putting a question to a participant and waiting for the answer. */

import { awaitUnlessAborted, CancelScope, startTimer } from "../concurrency.js";
import { toPlatformMessage } from "../core/types.js";
import { AskError, AskTimeoutError } from "../errors.js";
import type { Participant } from "../generated/platform.js";
import * as texts from "../generated/texts.js";
import { getAttempts } from "../protocol/delivery.js";
import { isAnswerTo } from "../protocol/exchange.js";
import { getMentionLabel } from "../protocol/mentions.js";
import { parseKind, type StoredMessage } from "../protocol/messages.js";
import type { Interceptor } from "../tools/scope.js";
import type { Attempt } from "./attempt.js";
import type { Post } from "./history.js";

export async function ask(
  attempt: Attempt,
  peer: Participant,
  question: string,
  timeoutMs: number | null,
): Promise<string> {
  const { room, ledger, state } = attempt;
  const isPerson = peer.type === "User";
  const name = `@${getMentionLabel(peer)}`;
  let hasSpoken = Promise.withResolvers<void>();

  const watch: Interceptor = (message) => {
    if (message.sender_id !== peer.id || message.message_type !== "text") return false;
    if (parseKind(message).kind !== "question") {
      hasSpoken.resolve();
      return false;
    }
    // Each would wait for the other until one timed out.
    state.context.background.spawn(attempt.post("notice", texts.ASK_REJECTED, [peer]));
    return true;
  };

  const waitForAnswer = async (asked: Post, signal: AbortSignal): Promise<StoredMessage> => {
    for (;;) {
      await awaitUnlessAborted(hasSpoken.promise, signal);
      hasSpoken = Promise.withResolvers<void>();
      const answer = await findAnswer(attempt, asked, peer, signal);
      if (answer) return answer;
    }
  };

  const exchange = async (): Promise<StoredMessage> => {
    const earlier = ledger.posts.map((post) => post.id);
    const asked = await attempt.post(isPerson ? "plain" : "question", question, [peer]);
    // The answer may have come while the turn was down.
    if (earlier.includes(asked.id)) hasSpoken.resolve();
    const waiting = new CancelScope();
    const timeOut = (seconds: number) =>
      waiting.cancel(new AskTimeoutError(texts.askTimedOut({ peer: name, seconds })));
    const timer =
      timeoutMs === null ? undefined : startTimer(timeoutMs, () => timeOut(timeoutMs / 1000));
    try {
      const answer = await awaitUnlessAborted(waitForAnswer(asked, waiting.signal), attempt.signal);
      attempt.take(answer);
      return answer;
    } finally {
      clearTimeout(timer);
      waiting.cancel();
    }
  };

  const answer = await attempt.intercept(watch, () =>
    isPerson ? attempt.pauseTimeout(exchange) : exchange(),
  );
  const { text } = toPlatformMessage(answer, room, room.roster.labels);
  if (parseKind(answer).kind !== "notice") return text;
  throw new AskError(texts.askFailed({ peer: name, reason: text }));
}

/** The room is read, because only it shows what the peer said after taking up the question. */
async function findAnswer({ room }: Attempt, asked: Post, peer: Participant, signal: AbortSignal) {
  let question: StoredMessage | undefined;
  let answer: StoredMessage | undefined;
  let hasClaimed = false;
  for await (const row of room.log.iterateMessages(asked.page, signal)) {
    if (row.id === asked.id) question = row;
    else if (!question) hasClaimed ||= getAttempts(row, peer.id).count > 0;
    else if (!answer && isAnswerTo(row, question, { id: peer.id, hasClaimed })) answer = row;
  }
  return answer;
}
