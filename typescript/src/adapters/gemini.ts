/** Adapter for Gemini models, using the Google Gen AI SDK. */

import type { GenerateContentResponse, GoogleGenAI } from "@google/genai";
import { GeminiHistoryConverter } from "../converters/gemini.js";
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
import { toolCall } from "../tools/calls.js";
import { applyDialect, GEMINI } from "../tools/dialects.js";

// Unlisted finish reasons are content filters, and map to "refusal".
const FINISH_REASONS: Record<string, FinishReason> = {
  STOP: "finished",
  FINISH_REASON_UNSPECIFIED: "finished",
  MAX_TOKENS: "length",
  CONTINUATION: "length",
  MALFORMED_FUNCTION_CALL: "malformed",
  MALFORMED_RESPONSE: "malformed",
  MISSING_THOUGHT_SIGNATURE: "malformed",
  TOO_MANY_TOOL_CALLS: "malformed",
  UNEXPECTED_TOOL_CALL: "malformed",
  OTHER: "malformed",
};

/** `apiKey` defaults to `GOOGLE_API_KEY` or `GEMINI_API_KEY`. It is optional on Vertex AI. */
export interface GeminiAdapterOptions
  extends ProviderOptions<{ models: { generateContent: ClientMethod } }> {
  geminiModel?: string;
  maxTokens?: number;
  temperature?: number;
}

/** Runs the tool loop with a Gemini model. */
export class GeminiAdapter extends ProviderAdapter {
  protected override readonly provider = "gemini";
  readonly #options: GeminiAdapterOptions;

  constructor(options: GeminiAdapterOptions = {}) {
    super(options);
    this.#options = options;
  }

  protected async connect(): Promise<ToolCallingModel> {
    const { geminiModel: name = "gemini-3-flash-preview", maxTokens, temperature } = this.#options;
    const client = await createClient(this.#options);
    const converter = new GeminiHistoryConverter();
    return {
      name,
      async complete(request) {
        const functionDeclarations = getFunctionSchemas(request).map(({ parameters, ...tool }) => ({
          ...tool,
          parametersJsonSchema: applyDialect(GEMINI, parameters),
        }));
        const response = await client.models.generateContent({
          model: name,
          contents: converter.renderEntries(request.entries),
          config: {
            systemInstruction: request.systemPrompt,
            tools: functionDeclarations.length ? [{ functionDeclarations }] : undefined,
            maxOutputTokens: maxTokens,
            temperature,
            // The SDK leaks one `abort` listener per call, so pass a derived signal.
            abortSignal: AbortSignal.any([request.signal]),
          },
        });
        return parseResponse(response);
      },
    };
  }
}

async function createClient(options: GeminiAdapterOptions): Promise<GoogleGenAI> {
  const { env } = process;
  const { baseUrl, maxRetries = MAX_RETRIES } = options;
  if (options.clientFactory) {
    return (await options.clientFactory({ apiKey: options.apiKey })) as GoogleGenAI;
  }
  const genaiModule = await importPeer("@google/genai", import("@google/genai"));
  const httpOptions = { ...(baseUrl && { baseUrl }), retryOptions: { attempts: maxRetries + 1 } };
  const client = new genaiModule.GoogleGenAI({ apiKey: options.apiKey, httpOptions });
  const apiKeys = [options.apiKey, env.GOOGLE_API_KEY, env.GEMINI_API_KEY];
  if (!client.vertexai && !apiKeys.some(Boolean)) {
    throw new ValidationError(
      "Missing API key. Set `apiKey`, GEMINI_API_KEY or the Vertex AI variables " +
        "(GOOGLE_GENAI_USE_VERTEXAI, GOOGLE_CLOUD_PROJECT).",
    );
  }
  for (const apiKey of apiKeys) holdProviderKey(apiKey);
  return client;
}

function parseResponse(response: GenerateContentResponse): ToolCallingResponse {
  const tokenCounts = response.usageMetadata ?? {};
  const usage = {
    inputTokens: tokenCounts.promptTokenCount,
    outputTokens: (tokenCounts.candidatesTokenCount ?? 0) + (tokenCounts.thoughtsTokenCount ?? 0),
    cacheReadTokens: tokenCounts.cachedContentTokenCount,
  };
  if (response.promptFeedback?.blockReason) return { ending: "refusal", usage };
  const { content, finishReason } = response.candidates?.[0] ?? {};
  // The API can return empty parts but rejects them in requests.
  const contentParts =
    content?.parts?.filter((part) => part.text !== "" || part.thoughtSignature) ?? [];
  const functionCalls = contentParts.flatMap((part) => part.functionCall ?? []);
  return {
    text: contentParts.map((part) => (part.thought ? "" : (part.text ?? ""))).join(""),
    toolCalls: functionCalls.map(({ name = "", args, id }) =>
      toolCall(name, args, id || undefined),
    ),
    ending: FINISH_REASONS[finishReason ?? "STOP"] ?? "refusal",
    usage,
    native: contentParts,
  };
}
