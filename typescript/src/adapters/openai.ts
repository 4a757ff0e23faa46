/** Adapter for OpenAI and other Chat Completions servers, using the OpenAI SDK. */

import type OpenAI from "openai";
import { OpenAIHistoryConverter } from "../converters/openai.js";
import type { FinishReason, ToolCallingModel, ToolCallingResponse } from "../engines/model.js";
import {
  type ClientMethod,
  getFunctionSchemas,
  MAX_RETRIES,
  ProviderAdapter,
  type ProviderOptions,
} from "../engines/provider.js";
import { ValidationError } from "../errors.js";
import { importPeer } from "../peers.js";
import { holdProviderKey } from "../protocol/held-secrets.js";
import { type Json, toJson } from "../protocol/json.js";
import { toolCall } from "../tools/calls.js";
import { applyDialect, OPENAI, toOpenAIStrict } from "../tools/dialects.js";

const FINISH_REASONS: Record<string, FinishReason> = {
  length: "length",
  content_filter: "refusal",
};

/** `apiKey` defaults to `OPENAI_API_KEY`, unless `baseUrl` names another server. */
export interface OpenAIAdapterOptions
  extends ProviderOptions<{ chat: { completions: { create: ClientMethod } } }> {
  openAIModel?: string;
  maxTokens?: number;
  temperature?: number;
  /** Defaults to true for OpenAI and false for other servers. */
  strictTools?: boolean;
  /** Extra fields merged into each request body. */
  extraBody?: Json;
}

/** Runs the tool loop with a Chat Completions server, such as OpenAI, Ollama or vLLM. */
export class OpenAIAdapter extends ProviderAdapter {
  protected override readonly provider = "openai";
  readonly #options: OpenAIAdapterOptions;

  constructor(options: OpenAIAdapterOptions = {}) {
    super(options);
    this.#options = options;
  }

  protected async connect(): Promise<ToolCallingModel> {
    const client = await createClient(this.#options);
    const isHosted = isOpenAI(client.baseURL);
    const { openAIModel: name = "gpt-5.2", strictTools = isHosted } = this.#options;
    const { maxTokens, temperature, extraBody } = this.#options;
    const converter = new OpenAIHistoryConverter();
    return {
      name,
      async complete(request) {
        const tools = getFunctionSchemas(request).map((tool) => {
          const strictSchema = strictTools && toOpenAIStrict(tool.parameters);
          const schema = strictSchema
            ? { parameters: strictSchema, strict: true }
            : { parameters: applyDialect(OPENAI, tool.parameters) };
          return { type: "function" as const, function: { ...tool, ...schema } };
        });
        const systemMessage = { role: "system", content: request.systemPrompt };
        const messages = [systemMessage, ...converter.renderEntries(request.entries)];
        const completion = await client.chat.completions.create(
          {
            model: name,
            messages: messages as OpenAI.ChatCompletionMessageParam[],
            tools: tools.length ? tools : undefined,
            temperature,
            // OpenAI's reasoning models reject `max_tokens`, but Ollama supports only `max_tokens`.
            [isHosted ? "max_completion_tokens" : "max_tokens"]: maxTokens,
            ...extraBody,
          },
          { signal: request.signal },
        );
        return parseResponse(completion);
      },
    };
  }
}

async function createClient(options: OpenAIAdapterOptions): Promise<OpenAI> {
  const { env } = process;
  const { baseUrl = env.OPENAI_BASE_URL || undefined, maxRetries = MAX_RETRIES } = options;
  if (options.clientFactory) {
    return (await options.clientFactory({ apiKey: options.apiKey })) as OpenAI;
  }
  const openaiModule = await importPeer("openai", import("openai"));
  // Never send `OPENAI_API_KEY` to a custom `options.baseUrl`.
  const apiKey = options.apiKey || (isOpenAI(options.baseUrl) ? env.OPENAI_API_KEY : undefined);
  if (!apiKey && isOpenAI(baseUrl)) {
    throw new ValidationError(
      "Missing API key. Set `apiKey` or OPENAI_API_KEY, or set `baseUrl` to a keyless server.",
    );
  }
  holdProviderKey(apiKey);
  return new openaiModule.OpenAI({ apiKey: apiKey || "none", baseURL: baseUrl, maxRetries });
}

function isOpenAI(baseUrl: string | undefined): boolean {
  return !baseUrl || new URL(baseUrl).hostname.endsWith(".openai.com");
}

function parseResponse(completion: OpenAI.ChatCompletion): ToolCallingResponse {
  const choice = completion.choices?.[0];
  // Gateways report upstream errors with HTTP 200.
  if (!choice) throw Object.assign(new Error(toJson(completion)), { status: 502 });
  // Other servers require extra fields, such as `reasoning_content`, to be sent back.
  const { content, refusal, tool_calls, role, annotations, audio, function_call, ...extraFields } =
    choice.message;
  const functionCalls = tool_calls?.filter((call) => call.type !== "custom");
  const { usage } = completion;
  return {
    text: content ?? "",
    toolCalls: functionCalls?.map(({ id, function: call }) =>
      toolCall(call.name, call.arguments, id || undefined),
    ),
    ending: refusal ? "refusal" : FINISH_REASONS[choice.finish_reason],
    usage: {
      inputTokens: usage?.prompt_tokens,
      outputTokens: usage?.completion_tokens,
      cacheReadTokens: usage?.prompt_tokens_details?.cached_tokens,
      cacheWriteTokens: usage?.prompt_tokens_details?.cache_write_tokens,
    },
    native: extraFields,
  };
}
