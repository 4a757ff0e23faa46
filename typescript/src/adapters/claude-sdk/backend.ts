/** Runs one room's turns on Claude Code, and handles its messages and permission requests. */

import { randomUUID } from "node:crypto";
import { PassThrough } from "node:stream";
import { awaitUnlessAborted, CancelScope } from "../../concurrency.js";
import { CANCELLED } from "../../engines/approvals/requests.js";
import { checkVersion } from "../../engines/backend/allowlist.js";
import type { Session } from "../../engines/backend/session.js";
import type { Backend } from "../../engines/backend/supervisor.js";
import { mapModelError } from "../../engines/provider-errors.js";
import * as texts from "../../generated/texts.js";
import { MCP_TOOL_PREFIX } from "../../generated/tools.js";
import type { Json } from "../../protocol/json.js";
import { createResult, type ToolCall } from "../../tools/calls.js";
import { CLAUDE_CODE } from "./permissions.js";
import {
  type AskedQuestion,
  type Block,
  type ClaudeQuery,
  type ConversationMessage,
  PACKAGE,
  type PermissionResult,
  type ResultMessage,
  type SystemMessage,
} from "./sdk.js";

const BUNDLED_CLAUDE_CODE = { ...CLAUDE_CODE, upgradeCommand: `npm install ${PACKAGE}@latest` };

type Message = ResultMessage | ConversationMessage | SystemMessage;

export class ClaudeBackend implements Backend {
  readonly query: ClaudeQuery;
  readonly #promptStream = new PassThrough({ objectMode: true });
  readonly #cancelScope = new CancelScope();
  readonly #openCalls = new Map<string, ToolCall>();
  #readTask?: Promise<void>;
  #promptId = "";
  #result = Promise.withResolvers<ResultMessage>();

  constructor(
    private readonly session: Session,
    readonly sessionId: string,
    startQuery: (prompts: AsyncIterable<object>) => ClaudeQuery,
  ) {
    this.query = startQuery(this.#promptStream);
  }

  get isAlive(): boolean {
    return !this.#cancelScope.signal.aborted;
  }

  checkVersion(serverInfo?: Pick<SystemMessage, "claude_code_version">): void {
    const { provider } = this.session.context.profile;
    checkVersion(BUNDLED_CLAUDE_CODE, serverInfo?.claude_code_version, provider);
  }

  async run(content: string): Promise<void> {
    this.#promptId = randomUUID();
    this.#result = Promise.withResolvers();
    this.#openCalls.clear();
    const message = { role: "user", content };
    this.#promptStream.write({
      type: "user",
      uuid: this.#promptId,
      message,
      parent_tool_use_id: null,
    });
    this.#readTask ??= this.#readMessages().catch((error: Error) =>
      this.#cancelScope.cancel(error),
    );
    this.#finalizeTurn(await awaitUnlessAborted(this.#result.promise, this.#cancelScope.signal));
  }

  async interrupt(): Promise<void> {
    await this.query.interrupt?.();
  }

  close(): void {
    this.#promptStream.end();
    this.query.close?.();
  }

  async onPermissionRequest(tool: string, input: Json): Promise<PermissionResult> {
    if (tool.startsWith(MCP_TOOL_PREFIX)) return { behavior: "allow", updatedInput: input };
    if (tool === "AskUserQuestion") return this.#askQuestions(input);
    const { activity } = this.session;
    const { outcome, reason } = (await activity?.approve({ tool, detail: input })) ?? CANCELLED;
    if (outcome === "approved") return { behavior: "allow", updatedInput: input };
    return { behavior: "deny", message: reason };
  }

  async #askQuestions(input: Json): Promise<PermissionResult> {
    const questions = (input.questions as AskedQuestion[]).map((question) => ({
      text: question.question,
      choices: question.options.map(({ label }) => label),
      allowsMultiple: Boolean(question.multiSelect),
    }));
    const selections = await this.session.activity?.ask(questions);
    if (!selections) return { behavior: "deny", message: texts.QUESTION_UNANSWERED };
    const answerEntries = questions.map(({ text }, index) => [text, selections[index]?.join(", ")]);
    return {
      behavior: "allow",
      updatedInput: { ...input, answers: Object.fromEntries(answerEntries) },
    };
  }

  /** Reads messages, also between turns: a finished background task triggers a response. */
  async #readMessages(): Promise<never> {
    for await (const sdkMessage of this.query as AsyncIterable<Message>) {
      if (sdkMessage.type === "system") {
        // Older releases report the version only in the `init` message.
        this.checkVersion(sdkMessage);
      } else if (sdkMessage.type === "result") {
        if (this.#isCurrentTurnResult(sdkMessage)) this.#result.resolve(sdkMessage);
      } else if (
        sdkMessage.type === "user" ||
        (sdkMessage.type === "assistant" && !sdkMessage.error)
      ) {
        const { content } = sdkMessage.message;
        const isMainAgent = sdkMessage.type === "assistant" && !sdkMessage.parent_tool_use_id;
        if (Array.isArray(content))
          for (const block of content) this.#emitBlock(block, isMainAgent);
      }
    }
    throw new Error("The Claude Code process exited before the turn completed.");
  }

  #isCurrentTurnResult(result: ResultMessage): boolean {
    const promptIds = [result.user_message_uuids ?? [], result.user_message_uuid ?? []].flat();
    return promptIds.length ? promptIds.includes(this.#promptId) : !result.origin;
  }

  #emitBlock(block: Block, isMainAgent: boolean): void {
    const stream = this.session.activity?.stream;
    if (block.type === "text" && isMainAgent) {
      stream?.appendText(block.text);
    } else if (block.type === "thinking") {
      stream?.appendThought(`${block.thinking}\n`);
    } else if (block.type === "tool_use" && block.name.startsWith(MCP_TOOL_PREFIX)) {
      stream?.endText();
    } else if (block.type === "tool_use") {
      this.#openCalls.set(block.id, block);
      stream?.reportToolCall(block);
    } else if (block.type === "tool_result") {
      const { tool_use_id: id, content = "", is_error: isError } = block;
      const call = this.#openCalls.get(id);
      const contentParts = typeof content === "string" ? [{ text: content }] : content;
      const output = contentParts.map(({ text }) => text ?? texts.IMAGE_PLACEHOLDER).join("\n");
      this.#openCalls.delete(id);
      if (call) stream?.reportToolResult(createResult(call, output, Boolean(isError)));
    }
  }

  #finalizeTurn({ usage = {}, api_error_status: status, ...result }: ResultMessage): void {
    this.session.activity?.stream.addUsage({
      inputTokens: usage.input_tokens,
      outputTokens: usage.output_tokens,
      cacheReadTokens: usage.cache_read_input_tokens,
      cacheWriteTokens: usage.cache_creation_input_tokens,
    });
    // `subtype` can still be "success" for an error, e.g. when not logged in.
    if (!result.is_error) return;
    const { name, provider } = this.session.context.profile;
    const reason = result.result || result.errors?.join("; ") || result.subtype;
    if (status || reason.startsWith("API Error")) {
      const errorFields = status ? { status } : { name: "APIConnectionError" };
      throw mapModelError(provider, Object.assign(new Error(reason), errorFields));
    }
    throw this.session.createError(texts.backendFailed({ name, reason }));
  }
}
