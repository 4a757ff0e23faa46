/** Runs a graph for each turn. Only this module and its imports load LangGraph. */

import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import {
  type BaseMessage,
  type BaseMessageLike,
  coerceMessageLikeToMessage,
  HumanMessage,
  RemoveMessage,
  SystemMessage,
  ToolMessage,
} from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import type { StructuredTool } from "@langchain/core/tools";
import { type BaseCheckpointSaver, GraphRecursionError } from "@langchain/langgraph";
import { LangChainHistoryConverter, toResultFields } from "../../converters/langchain.js";
import type { Room } from "../../core/room.js";
import type { Respond } from "../../core/room-adapter.js";
import { createSaid, createUnknownResult, isExchangeStart } from "../../core/transcript.js";
import type { Turn } from "../../core/turn.js";
import { hasCode, logCause, mapModelError } from "../../engines/provider-errors.js";
import { RejectionTracker } from "../../engines/rejection-tracker.js";
import { LimitError } from "../../errors.js";
import * as texts from "../../generated/texts.js";
import { Toolset } from "../../tools/toolset.js";
import type { LangGraphAdapterOptions } from "./adapter.js";
import { buildAgent, getToolCalls } from "./prebuilt.js";
import { Run } from "./run.js";
import { BandTool, fromLangChain } from "./tools.js";

const RECURSION_LIMIT = 50;
const MAX_HISTORY_MESSAGES = 100;

type State = { messages?: BaseMessageLike[] } | undefined;

interface Graph {
  checkpointer?: unknown;
  invoke(input: State, config: RunnableConfig): Promise<State>;
  getState(config: RunnableConfig): Promise<{ values: State }>;
}

/** Caches an agent's graphs, one per toolset. */
export class Graphs {
  readonly #graphsByToolset = new Map<string, Graph>();
  readonly #converter = new LangChainHistoryConverter();
  readonly #nativeTools: readonly StructuredTool[];
  readonly #maxHistoryMessages: number;

  constructor(
    private readonly provider: string,
    private readonly prompt: string | undefined,
    private readonly options: LangGraphAdapterOptions,
  ) {
    this.#nativeTools = (options.additionalTools ?? []) as StructuredTool[];
    this.#maxHistoryMessages = options.maxHistoryMessages ?? MAX_HISTORY_MESSAGES;
  }

  async join(room: Room): Promise<Respond> {
    if (this.options.llm) {
      room.toolset = new Toolset([...room.toolset, ...this.#nativeTools.map(fromLangChain)]);
    }
    const toolsetKey = Array.from(room.toolset, (tool) => tool.name).join();
    const graph =
      this.#graphsByToolset.get(toolsetKey) ?? ((await this.#buildGraph(room.toolset)) as Graph);
    this.#graphsByToolset.set(toolsetKey, graph);
    const rejectionTracker = new RejectionTracker();
    return (turn) =>
      rejectionTracker.runWithoutRejectedEntries(turn, (rejectedId) =>
        this.#runTurn(graph, turn, rejectedId),
      );
  }

  #buildGraph(toolset: Toolset): unknown {
    const { llm, checkpointer, graph, graphFactory } = this.options;
    if (graph) return graph;
    const tools = Array.from(toolset, (tool) => new BandTool(tool));
    if (graphFactory) return graphFactory([...tools, ...this.#nativeTools] as never[]);
    return buildAgent({
      llm: llm as BaseChatModel,
      tools,
      prompt: this.prompt ?? "",
      checkpointer: checkpointer as BaseCheckpointSaver | undefined,
      maxHistoryMessages: this.#maxHistoryMessages,
    });
  }

  /** Runs the graph, truncating history and retrying while the context is too long. */
  async #runTurn(graph: Graph, turn: Turn, rejectedId?: string): Promise<string | undefined> {
    const { transcript } = turn.room;
    transcript.limitPreviousEntries(this.#maxHistoryMessages);
    for (;;) {
      // A retried turn may end in a tool call whose signature was not stored.
      const lastEntry = transcript.current.at(-1);
      if (lastEntry && !isExchangeStart(lastEntry))
        transcript.add(createSaid(texts.FRAMEWORK_RESUME));
      try {
        const finalState = await this.#invokeGraph(
          graph,
          turn,
          await this.#buildInput(graph, turn, rejectedId),
        );
        const lastMessage = getMessages(finalState).at(-1);
        return lastMessage?.type === "ai" && !getToolCalls(lastMessage).length
          ? lastMessage.text
          : undefined;
      } catch (error) {
        logCause(error, this.options.logger);
        if (!hasCode(error, "context_too_long") || !transcript.shrink()) throw error;
      }
    }
  }

  /** Returns the input messages, including history unless the checkpointer has it. */
  async #buildInput(graph: Graph, turn: Turn, rejectedId?: string): Promise<BaseMessage[]> {
    const { llm } = this.options;
    // Reusing the message ID prevents a retried turn from storing a duplicate.
    const { id } = turn.message;
    const stateSnapshot = graph.checkpointer
      ? await graph.getState(getThreadConfig(turn))
      : undefined;
    const storedMessages = getMessages(stateSnapshot?.values);
    if (storedMessages.length) {
      // A custom graph's reducer may not support `RemoveMessage`.
      const removalMessages = llm ? buildRemovals(storedMessages, rejectedId) : [];
      const repairMessages = removalMessages.length
        ? removalMessages
        : buildMissingResults(storedMessages);
      return [...repairMessages, new HumanMessage({ content: turn.prompt, id })];
    }
    const renderedMessages = this.#converter.renderEntries(turn.room.transcript);
    Object.assign(renderedMessages.at(-1) ?? {}, { id });
    const prompt = this.prompt && !llm ? [new SystemMessage(this.prompt)] : [];
    return [...prompt, ...getMessages({ messages: renderedMessages })];
  }

  async #invokeGraph(graph: Graph, turn: Turn, messages: BaseMessage[]): Promise<State> {
    const { provider } = this;
    const { llm, recursionLimit = RECURSION_LIMIT } = this.options;
    const run = new Run(turn, { watchesTools: !llm });
    const config = {
      ...getThreadConfig(turn),
      recursionLimit,
      signal: turn.signal,
      callbacks: [run],
    };
    try {
      return await run.runAsCurrent(() => graph.invoke({ messages }, config));
    } catch (error) {
      turn.signal.throwIfAborted();
      if (error instanceof GraphRecursionError) {
        const code = "recursion_limit";
        const text = texts.frameworkStepLimit({ limit: recursionLimit, setting: code });
        throw new LimitError(text, { provider, code, cause: error });
      }
      const mappedError = mapModelError(provider, run.modelError);
      throw mappedError === run.modelError ? error : mappedError;
    }
  }
}

function getThreadConfig(turn: Turn): RunnableConfig {
  return { configurable: { thread_id: turn.room.id } };
}

function getMessages(graphState: State): BaseMessage[] {
  return graphState?.messages?.map((message) => coerceMessageLikeToMessage(message)) ?? [];
}

function buildRemovals(
  storedMessages: BaseMessage[],
  firstId: string | undefined,
): RemoveMessage[] {
  const messageIds = storedMessages.flatMap(({ id }) => id ?? []);
  if (!firstId || !messageIds.includes(firstId)) return [];
  return messageIds.slice(messageIds.indexOf(firstId)).map((id) => new RemoveMessage({ id }));
}

/** Returns a result for each pending call of an interrupted turn. Providers require one. */
function buildMissingResults(storedMessages: BaseMessage[]): ToolMessage[] {
  const index = storedMessages.findLastIndex((message) => message.type !== "tool");
  const completedIds = (storedMessages.slice(index + 1) as ToolMessage[]).map(
    (toolMessage) => toolMessage.tool_call_id,
  );
  return getToolCalls(storedMessages[index])
    .filter((call) => !completedIds.includes(call.id))
    .map((call) => new ToolMessage(toResultFields(createUnknownResult(call))));
}
