/** Adapter for Vercel AI SDK models. */

import type * as ai from "ai";
import { VercelAISDKHistoryConverter } from "../converters/vercel-ai.js";
import type { FinishReason, ToolCallingModel, ToolCallingResponse } from "../engines/model.js";
import {
  getFunctionSchemas,
  MAX_RETRIES,
  ProviderAdapter,
  type SdkOptions,
} from "../engines/provider.js";
import { ValidationError } from "../errors.js";
import { importPeer } from "../peers.js";
import { toolCall } from "../tools/calls.js";
import { applyDialect, PORTABLE } from "../tools/dialects.js";

const FINISH_REASONS: Record<string, FinishReason> = {
  length: "length",
  "content-filter": "refusal",
  error: "malformed",
};
// Other providers cache automatically and ignore these options.
const CACHE_OPTIONS = { providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } } };

export interface VercelAISDKAdapterOptions extends SdkOptions {
  /** A provider's model instance, or a model ID for the SDK's default provider. */
  model: string | { readonly modelId: string };
  maxTokens?: number;
  temperature?: number;
  /** Whether to enable prompt caching. Defaults to true. */
  promptCaching?: boolean;
  /** Replaces the SDK's `generateText`, for example to add settings. */
  generateText?(options: never): PromiseLike<unknown>;
  /** Replaces the SDK's `tool`. */
  toolFactory?(definition: never): unknown;
}

/** Runs the tool loop with an AI SDK model, one `generateText` step per round. */
export class VercelAISDKAdapter extends ProviderAdapter {
  protected override readonly provider = "vercel-ai-sdk";
  readonly #options: VercelAISDKAdapterOptions;

  constructor(options: VercelAISDKAdapterOptions) {
    super({ ...options, model: undefined });
    if (!options?.model)
      throw new ValidationError("`model` is required. Pass an AI SDK model or a model ID.");
    this.#options = options;
  }

  protected async connect(): Promise<ToolCallingModel> {
    const aiModule = await importPeer("ai", import("ai"));
    const { model, maxTokens, temperature, maxRetries = MAX_RETRIES } = this.#options;
    const generateText = (this.#options.generateText ??
      aiModule.generateText) as typeof ai.generateText;
    const createTool = (this.#options.toolFactory ?? aiModule.tool) as (tool: ai.Tool) => ai.Tool;
    const cacheOptions = this.#options.promptCaching !== false && CACHE_OPTIONS;
    const converter = new VercelAISDKHistoryConverter();
    return {
      name: typeof model === "string" ? model : model.modelId,
      async complete(request) {
        // Without `execute`, the SDK returns the tool calls instead of running them.
        const tools = getFunctionSchemas(request).map(({ name, description, parameters }) => {
          const inputSchema = aiModule.jsonSchema(applyDialect(PORTABLE, parameters));
          return [name, createTool({ description, inputSchema })] as const;
        });
        const messages = converter.renderEntries(request.entries) as ai.ModelMessage[];
        Object.assign(messages.at(-1) ?? {}, cacheOptions);
        const result = await generateText({
          model: model as ai.LanguageModel,
          system: { role: "system", content: request.systemPrompt ?? "", ...cacheOptions },
          messages,
          tools: Object.fromEntries(tools),
          maxOutputTokens: maxTokens,
          temperature,
          maxRetries,
          abortSignal: request.signal,
        });
        return parseResponse(result);
      },
    };
  }
}

/** Parses `result`, whose fields a custom `generateText` may omit. */
function parseResponse(
  result: Partial<Awaited<ReturnType<typeof ai.generateText>>>,
): ToolCallingResponse {
  const { usage, finishReason = "stop" } = result;
  const isContextFull = result.rawFinishReason === "model_context_window_exceeded";
  return {
    text: result.text,
    toolCalls: result.toolCalls?.map((call) =>
      toolCall(call.toolName, call.input, call.toolCallId),
    ),
    ending: isContextFull ? "context_too_long" : FINISH_REASONS[finishReason],
    usage: {
      inputTokens: usage?.inputTokens,
      outputTokens: usage?.outputTokens,
      cacheReadTokens: usage?.inputTokenDetails?.cacheReadTokens,
      cacheWriteTokens: usage?.inputTokenDetails?.cacheWriteTokens,
    },
    native: result.response?.messages.find(({ role }) => role === "assistant")?.content,
  };
}
