/** Resolves an ACP agent's permission requests and records them as room events. */

import type { RequestPermissionOutcome } from "@agentclientprotocol/sdk";
import type { Decision } from "../../engines/approvals/requests.js";
import type { Activity } from "../../engines/backend/activity.js";
import { ValidationError } from "../../errors.js";
import * as texts from "../../generated/texts.js";
import type { Json } from "../../protocol/json.js";
import { redact } from "../../protocol/redaction.js";
import { getFirstCharacters } from "../../protocol/truncation.js";
import { createResult, formatCallEvent, formatResultEvent, toolCall } from "../../tools/calls.js";
import type { ACPClientAdapterOptions, ACPPermissionRequest } from "./options.js";

const MAX_NAME_CHARACTERS = 200;

type Resolver = NonNullable<ACPClientAdapterOptions["resolvePermission"]>;

/** Requests a decision from `resolver` or the room, and records the request and its outcome. */
export async function decidePermission(
  activity: Activity,
  request: ACPPermissionRequest,
  resolver?: Resolver,
): Promise<Decision> {
  const { turn } = activity;
  const { toolCallId, name, arguments: detail } = request.toolCall;
  const recordEvent = (eventType: string, content: string, outcomeMetadata: Json = {}) => {
    if (!turn.emit.includes("tool_calls")) return;
    turn.tools.scope.postEvent(eventType, content, {
      permission_request: true,
      tool_name: getFirstCharacters(redact(name), MAX_NAME_CHARACTERS),
      tool_call_id: toolCallId,
      acp_session_id: request.sessionId,
      ...outcomeMetadata,
    });
  };
  // A new ID distinguishes the permission events from the events of the tool call itself.
  const permissionCall = toolCall(name, detail);
  recordEvent("tool_call", formatCallEvent(permissionCall));
  const decision = await (resolver
    ? activity.waitForDecision(async (signal) =>
        toDecision(request, await resolver(request, signal)),
      )
    : activity.approve({ tool: name, detail, options: getChoices(request) }));
  const isApproved = decision.outcome === "approved";
  recordEvent(
    "tool_result",
    formatResultEvent(createResult(permissionCall, decision.reason, !isApproved)),
    {
      permission_outcome: decision.outcome,
      auto_allowed: isApproved && !decision.approverId,
    },
  );
  return decision;
}

/** Converts a decision to an ACP outcome. A single approval never selects `allow_always`. */
export function toPermissionOutcome(
  { outcome, option }: Pick<Decision, "outcome" | "option">,
  options: ACPPermissionRequest["options"],
): RequestPermissionOutcome {
  const optionKind = outcome === "approved" ? "allow_once" : "reject_once";
  const optionId =
    option ?? options.find((offeredOption) => offeredOption.kind === optionKind)?.optionId;
  if (optionId === undefined || outcome === "cancelled") return { outcome: "cancelled" };
  return { outcome: "selected", optionId };
}

function getChoices({ options }: ACPPermissionRequest): Map<string, boolean> {
  return new Map(options.map(({ optionId, kind }) => [optionId, kind.startsWith("allow")]));
}

function toDecision(request: ACPPermissionRequest, optionId?: string | null): Decision {
  const reason = texts.ACP_RESOLVED;
  if (optionId == null) return { outcome: "declined", reason };
  const isAllowByOptionId = getChoices(request);
  if (!isAllowByOptionId.has(optionId)) {
    const optionIds = [...isAllowByOptionId.keys()].join(", ");
    throw new ValidationError(`resolvePermission must return null or one of: ${optionIds}.`);
  }
  return {
    outcome: isAllowByOptionId.get(optionId) ? "approved" : "declined",
    reason,
    option: optionId,
  };
}
