/** Adapter for LangGraph, using a chat model or a custom graph. */

import type { Emit } from "../../core/features.js";
import type { Awaitable } from "../../core/protocols.js";
import type { Room } from "../../core/room.js";
import { type Respond, RoomAdapter, type RoomAdapterOptions } from "../../core/room-adapter.js";
import { checkCount } from "../../engines/tool-loop.js";
import { ValidationError } from "../../errors.js";
import { TOOLS } from "../../generated/tools.js";
import type { Logger } from "../../logger.js";
import { importPeer } from "../../peers.js";
import type { Graphs } from "./graphs.js";

/** A compiled graph whose state has `messages`. */
export interface LangGraphGraph {
  invoke(input: never, config: never): PromiseLike<unknown>;
}

export interface LangGraphAdapterOptions extends Omit<RoomAdapterOptions, "historyConverter"> {
  /** A LangChain chat model that can call tools. */
  llm?: object;
  /** Stores the state of an agent built from `llm`, with the room ID as `thread_id`. */
  checkpointer?: object;
  graph?: LangGraphGraph;
  /** Builds a graph from LangChain tools. Declare its parameter as `StructuredTool[]`. */
  graphFactory?(tools: never[]): Awaitable<LangGraphGraph>;
  /** LangChain tools to add to the Band tools. */
  additionalTools?: readonly { readonly name: string }[];
  /** Overrides the default system prompt. To append text, use `customSection`. */
  systemPrompt?: string;
  customSection?: string;
  includeBaseInstructions?: boolean;
  /** Maximum graph steps per turn. Defaults to 50. */
  recursionLimit?: number;
  /** Maximum messages from previous turns. Defaults to 100. */
  maxHistoryMessages?: number;
  /** Whether the default `emit` includes `tool_calls`. Defaults to true. */
  emitExecutionEvents?: boolean;
  /** Logs the provider's error message when a call fails. Defaults to the agent's logger. */
  logger?: Logger;
}

/** Runs a graph for each turn. Requires exactly one of `llm`, `graphFactory` and `graph`. */
export class LangGraphAdapter extends RoomAdapter {
  static override readonly SUPPORTED_EMIT: readonly Emit[] = ["tool_calls", "usage"];

  protected override readonly provider = "langgraph";
  readonly #options: LangGraphAdapterOptions;
  #graphs?: Graphs;

  constructor(options: LangGraphAdapterOptions = {}) {
    const omitsToolCalls = options.emitExecutionEvents === false;
    super({ ...options, emit: options.emit ?? (omitsToolCalls ? ["usage"] : undefined) });
    validateOptions(options);
    this.#options = options;
  }

  /** False for a precompiled `graph`, which has no `band_no_reply` tool. */
  protected override get judgesTurns(): boolean {
    return !this.#options.graph;
  }

  protected override async serve(): Promise<void> {
    await this.#loadGraphs();
  }

  protected async join(room: Room): Promise<Respond> {
    return (await this.#loadGraphs()).join(room);
  }

  async #loadGraphs(): Promise<Graphs> {
    const packageNames = "@langchain/langgraph @langchain/core";
    const { Graphs } = await importPeer(packageNames, import("./graphs.js"));
    const options = { logger: this.host?.logger, ...this.#options };
    this.#graphs ??= new Graphs(this.provider, this.#buildPrompt(), options);
    return this.#graphs;
  }

  /** A precompiled `graph` has its own prompt and lacks the tools in the default prompt. */
  #buildPrompt(): string | undefined {
    const { graph, systemPrompt, customSection, includeBaseInstructions } = this.#options;
    if (systemPrompt) return systemPrompt;
    return graph ? customSection : this.instructions({ customSection, includeBaseInstructions });
  }
}

function validateOptions(options: LangGraphAdapterOptions): void {
  const { llm, graph, graphFactory, customTools = [], additionalTools = [] } = options;
  if ([llm, graph, graphFactory].filter(Boolean).length !== 1) {
    throw new ValidationError("Pass exactly one of `llm`, `graphFactory` and `graph`.");
  }
  if (llm && typeof Reflect.get(Object(llm), "bindTools") !== "function") {
    throw new ValidationError("`llm` must be a LangChain chat model that implements `bindTools`.");
  }
  if (options.checkpointer && !llm) {
    throw new ValidationError(
      "`checkpointer` requires `llm`. With `graph`, pass it to `compile()`.",
    );
  }
  if (graph && (customTools.length || additionalTools.length)) {
    throw new ValidationError(
      "`customTools` and `additionalTools` require `llm` or `graphFactory`, not `graph`.",
    );
  }
  checkCount("recursionLimit", options.recursionLimit);
  checkCount("maxHistoryMessages", options.maxHistoryMessages);
  const usedNames = new Set([...Object.keys(TOOLS), ...customTools.map(({ name }) => name)]);
  for (const tool of additionalTools) {
    if (typeof Reflect.get(tool, "invoke") !== "function") {
      throw new ValidationError(
        "`additionalTools` accepts only LangChain tools. Pass Band tools in `customTools`.",
      );
    }
    if (usedNames.has(tool.name)) {
      throw new ValidationError(
        `Another tool is already called ${tool.name}. Rename it in \`additionalTools\`.`,
      );
    }
    usedNames.add(tool.name);
  }
}
