/** The set of tools that is available to a model, and the execution of their calls. */

import { awaitUnlessAborted } from "../concurrency.js";
import {
  BandSdkError,
  getErrorName,
  RoomExecutionStoppedError,
  ToolArgumentsError,
  TurnError,
  ValidationError,
} from "../errors.js";
import * as texts from "../generated/texts.js";
import type { Capability } from "../generated/tools.js";
import { isObject, type Json } from "../protocol/json.js";
import { runInSpan } from "../tracing.js";
import { createErrorResult, createResult, type ToolCall, type ToolResult } from "./calls.js";
import type { ToolScope } from "./scope.js";
import { PLATFORM_TOOLS, type Tool } from "./tool.js";

export type Reporter = (step: ToolCall | ToolResult) => void;

export type SchemaFormat = "anthropic" | "openai";

export type AnthropicToolSchema = {
  name: string;
  description: string;
  input_schema: Json & { type: "object" };
};

export type OpenAIToolSchema = {
  type: "function";
  function: { name: string; description: string; parameters: Json };
};

export interface ToolSchemas {
  anthropic: AnthropicToolSchema;
  openai: OpenAIToolSchema;
}

/** Filters the platform tools by category, then by name, then removes `excludeTools`. */
export interface ToolFilter {
  includeCategories?: readonly string[];
  includeTools?: readonly string[];
  excludeTools?: readonly string[];
}

/** Returns the platform tools that `capabilities` enable and that `filter` allows. */
export function selectTools(capabilities: readonly Capability[], filter: ToolFilter): Tool[] {
  return PLATFORM_TOOLS.filter(
    ({ spec }) =>
      (!spec.capability || capabilities.includes(spec.capability)) &&
      (filter.includeCategories?.includes(spec.category) ?? true) &&
      (filter.includeTools?.includes(spec.name) ?? true) &&
      !filter.excludeTools?.includes(spec.name),
  ).map(({ tool }) => tool);
}

/** An immutable set of tools. A model can list and call only the tools in the set. */
export class Toolset implements Iterable<Tool> {
  readonly #tools: Map<string, Tool>;

  constructor(tools: readonly Tool[]) {
    this.#tools = new Map(tools.map((tool) => [tool.name, tool]));
  }

  [Symbol.iterator](): Iterator<Tool> {
    return this.#tools.values();
  }

  get(name: string): Tool | undefined {
    return this.#tools.get(name);
  }

  getSchemas<Format extends SchemaFormat>(format: Format): ToolSchemas[Format][] {
    if (format !== "anthropic" && format !== "openai") {
      throw new ValidationError(`format must be "anthropic" or "openai", got "${format}".`);
    }
    const toolSchemas = Array.from(this, ({ name, description, parameters }) =>
      format === "anthropic"
        ? { name, description, input_schema: parameters }
        : { type: "function", function: { name, description, parameters } },
    );
    return structuredClone(toolSchemas) as ToolSchemas[Format][];
  }

  /** Validates, runs, reports and records `call`. A failure is returned as an error result. */
  async call(call: ToolCall, scope: ToolScope, report?: Reporter): Promise<ToolResult> {
    await scope.waitUntilReady();
    scope.countCall();
    report?.(call);
    // Reset `lastEffect`, so that a failed call does not leave a reply as the last effect.
    scope.turn.lastEffect = "observe";
    const spanAttributes = { "gen_ai.tool.name": call.name };
    const result = await runInSpan(`execute_tool ${call.name}`, spanAttributes, () =>
      this.#runCall(call, scope),
    );
    report?.(result);
    return result;
  }

  async #runCall(call: ToolCall, scope: ToolScope): Promise<ToolResult> {
    const { name } = call;
    const tool = this.get(name);
    if (!tool) return createErrorResult(call, texts.unknownTool({ name }));
    try {
      const value = await awaitUnlessAborted(tool.run(scope, call.input), scope.signal);
      const result = createResult(call, value, tool.isCustom && isFailureValue(value));
      if (!result.isError) scope.turn.record(tool.effect);
      return result;
    } catch (error) {
      scope.signal.throwIfAborted();
      if (error instanceof RoomExecutionStoppedError || error instanceof TurnError) throw error;
      return buildFailureResult(call, error, scope);
    }
  }
}

/** Builds the result of a call that threw. The text of a non-SDK error is only logged. */
export function buildFailureResult(
  call: ToolCall,
  error: unknown,
  { rest }: ToolScope,
): ToolResult {
  if (!(error instanceof BandSdkError)) rest.logger.error(`Tool ${call.name} failed`, { error });
  return createErrorResult(call, formatError(call.name, error), error);
}

function isFailureValue(value: unknown): boolean {
  if (typeof value === "string") return /^error(:| executing )/i.test(value);
  return isObject(value) && value.ok === false;
}

function formatError(name: string, error: unknown): string {
  if (error instanceof ToolArgumentsError) return error.message;
  if (error instanceof BandSdkError) return texts.toolFailed({ name, reason: error.message });
  // An error's text may contain a password, which the model could repeat.
  return texts.toolFailed({ name, reason: texts.toolCrashed({ error: getErrorName(error) }) });
}
