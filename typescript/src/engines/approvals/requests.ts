/** Types and rendering for a coding agent's approval requests. */

import * as texts from "../../generated/texts.js";
import { type Json, toJson } from "../../protocol/json.js";
import { redact } from "../../protocol/redaction.js";
import { getFirstCharacters } from "../../protocol/truncation.js";

const MAX_LABEL_CHARACTERS = 80;
const PLAIN_TOKEN = /[\w.+=-]{10,}/g;
const INVISIBLE_CHARACTER = /(?![\n\t ])[\p{C}\p{Z}]/gu;

export const APPROVAL_MODES = ["manual", "auto_accept", "auto_decline"] as const;
export type ApprovalMode = (typeof APPROVAL_MODES)[number];

export interface ApprovalRequest {
  tool: string;
  /** The arguments of `tool`: the untruncated shell command or file edit. */
  detail: Json;
  /** Maps each backend-specific option that an approver may select to whether it approves. */
  options?: ReadonlyMap<string, boolean>;
}

export interface Decision {
  outcome: "approved" | "declined" | "timed_out" | "cancelled";
  /** The explanation that is sent to the room and the model. */
  reason: string;
  /** The approver's id, or undefined if no user made the decision. */
  approverId?: string;
  /** The key of `ApprovalRequest.options` that the approver selected. */
  option?: string;
}

export const CANCELLED: Decision = { outcome: "cancelled", reason: texts.APPROVAL_CANCELLED };

/** Formats the tool name as one line of inline code, because it may be model-generated. */
export function formatToolLabel({ tool }: ApprovalRequest): string {
  const line = tool.replace(/[`\s]+/g, " ").trim();
  return `\`${sanitizeText(getFirstCharacters(line, MAX_LABEL_CHARACTERS))}\``;
}

/** Indents continuation lines, so that an argument's value cannot spoof another argument. */
export function formatDetail({ detail }: ApprovalRequest): string {
  return Object.entries(detail)
    .map(([name, value]) => `${name}: ${typeof value === "string" ? value : toJson(value)}`)
    .map((argument) => argument.replaceAll("\n", "\n    "))
    .join("\n");
}

export function renderRequest(
  request: ApprovalRequest,
  id: string,
  timeoutSeconds: number,
): string {
  const text = sanitizeText(formatDetail(request));
  const backtickRuns = text.match(/`{3,}/g) ?? [];
  const codeFence = "`".repeat(
    backtickRuns.reduce(
      (fenceLength, backtickRun) => Math.max(fenceLength, backtickRun.length + 1),
      3,
    ),
  );
  const lines = [codeFence, text, codeFence];
  if (request.options?.size) {
    lines.push(texts.approvalOptions({ id, options: [...request.options.keys()].join(", ") }));
  }
  return texts.approvalRequest({
    id,
    tool: formatToolLabel(request),
    detail: lines.join("\n"),
    seconds: timeoutSeconds,
  });
}

/**
 * Escapes invisible characters and redacts secrets, for an approver. Only matches of `PLAIN_TOKEN`
 * are redacted, because `token=$(...)` also matches the secret patterns and must stay visible.
 */
function sanitizeText(text: string): string {
  const escapeCharacter = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return text
    .replace(INVISIBLE_CHARACTER, escapeCharacter)
    .replace(PLAIN_TOKEN, (token) => redact(token));
}
