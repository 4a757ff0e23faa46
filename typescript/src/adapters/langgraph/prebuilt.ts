/** Builds the default agent graph from `llm`. */

import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import {
  type AIMessage,
  type BaseMessage,
  SystemMessage,
  ToolMessage,
} from "@langchain/core/messages";
import {
  type BaseCheckpointSaver,
  Command,
  END,
  MessagesAnnotation,
  START,
  StateGraph,
} from "@langchain/langgraph";
import { toResultMessages } from "../../converters/langchain.js";
import { createToolUse } from "../../core/transcript.js";
import { hasDeclinedReply } from "../../engines/tool-loop.js";
import { TurnError } from "../../errors.js";
import * as texts from "../../generated/texts.js";
import { toJson } from "../../protocol/json.js";
import { truncateMiddle } from "../../protocol/truncation.js";
import { type ToolCall, toolCall } from "../../tools/calls.js";
import { Run } from "./run.js";
import type { BandTool } from "./tools.js";

interface AgentOptions {
  llm: BaseChatModel;
  tools: BandTool[];
  prompt: string;
  checkpointer?: BaseCheckpointSaver;
  maxHistoryMessages: number;
}

/** Builds a graph that alternates model and tool nodes until final text or `band_no_reply`. */
export function buildAgent({ llm, tools, prompt, checkpointer, maxHistoryMessages }: AgentOptions) {
  const model = llm.bindTools?.(tools) ?? llm;
  return new StateGraph(MessagesAnnotation)
    .addNode("model", async ({ messages }, config) => {
      const { limit } = Run.getCurrent().turn.room.transcript;
      const history = checkpointer
        ? selectRecentMessages(messages, limit, maxHistoryMessages).map((message) =>
            truncateResult(message, limit),
          )
        : messages;
      const response = await model.invoke([new SystemMessage(prompt), ...history], config);
      checkFinishReason(response);
      return { messages: [response] };
    })
    .addNode("tools", ({ messages }) => runTools(messages.at(-1)), { ends: ["model", END] })
    .addEdge(START, "model")
    .addConditionalEdges("model", ({ messages }) =>
      getToolCalls(messages.at(-1)).length ? "tools" : END,
    )
    .compile({ checkpointer });
}

/** Throws on a refusal or a truncated tool call. Finish reason names differ by provider. */
function checkFinishReason(response: BaseMessage): void {
  const metadata: Record<string, unknown> = {
    ...response.additional_kwargs,
    ...response.response_metadata,
  };
  const finishReason = String(
    metadata.stop_reason ?? metadata.finish_reason ?? metadata.finishReason,
  );
  if (/^(refusal|content_filter|safety)$/i.test(finishReason)) {
    throw new TurnError(texts.LOOP_REFUSAL, { provider: "langgraph", code: "refusal" });
  }
  if (/^(length|max_tokens)$/i.test(finishReason) && getToolCalls(response).length) {
    const text = texts.loopLength({ setting: "max_tokens" });
    throw new TurnError(text, { provider: "langgraph", code: "length" });
  }
}

/** Truncates a tool result to `maxCharacters`, since the checkpointer stores it in full. */
function truncateResult(message: BaseMessage, maxCharacters: number): BaseMessage {
  if (!ToolMessage.isInstance(message) || message.text.length <= maxCharacters) return message;
  const { tool_call_id, name, status, text } = message;
  return new ToolMessage({
    tool_call_id,
    name,
    status,
    content: truncateMiddle(text, maxCharacters),
  });
}

async function runTools(response: BaseMessage | undefined): Promise<Command> {
  const { turn } = Run.getCurrent();
  const toolResults = await turn.callAll(getToolCalls(response), { text: response?.text });
  const stateUpdate = { messages: toResultMessages(createToolUse(toolResults)) };
  return new Command({
    update: stateUpdate,
    goto: hasDeclinedReply(turn, toolResults) ? END : "model",
  });
}

/** Returns the tool calls of `message`, including invalid ones, which also require a result. */
export function getToolCalls(message: BaseMessage | undefined): ToolCall[] {
  const { tool_calls = [], invalid_tool_calls = [] } = (message ?? {}) as Partial<AIMessage>;
  const toolCalls = [...tool_calls, ...invalid_tool_calls];
  return toolCalls.map(({ name = "", args, id }) => toolCall(name, args, id));
}

/**
 * Returns the most recent `messages` within `maxCharacters` and `maxMessages`, since a
 * checkpointer stores all of them. On overflow, whole exchanges are dropped down to half of each
 * limit, so that the prefix rarely changes and the prompt cache stays valid.
 */
function selectRecentMessages(messages: BaseMessage[], maxCharacters: number, maxMessages: number) {
  const isExchangeStart = (message?: BaseMessage) =>
    message?.type === "human" && typeof message.content === "string";
  const currentTurnIndex = messages.findLastIndex(isExchangeStart);
  const messageSizes = messages.map(
    (message) => message.text.length + toJson(getToolCalls(message)).length,
  );
  let startIndex = 0;
  let totalSize = 0;
  for (const [endIndex, messageSize] of messageSizes.entries()) {
    const isOverLimit = (limitFraction: number) =>
      totalSize > maxCharacters * limitFraction ||
      Math.min(endIndex, currentTurnIndex) - startIndex > maxMessages * limitFraction;
    totalSize += messageSize;
    if (!isOverLimit(1)) continue;
    while (
      startIndex < currentTurnIndex &&
      (isOverLimit(1 / 2) || !isExchangeStart(messages[startIndex]))
    ) {
      totalSize -= messageSizes[startIndex] ?? 0;
      startIndex += 1;
    }
  }
  return messages.slice(startIndex);
}
