import * as texts from "../generated/texts.js";
import { type Json, toJson } from "../protocol/json.js";
import { redactData } from "../protocol/redaction.js";
import { countCharacters, isVisible, truncateMiddle } from "../protocol/truncation.js";

const MAX_FAILURE_CHARACTERS = 2000;

/** The cause of a failed turn, which is posted to the room as an `error` event. */
export class AgentFailure {
  constructor(
    readonly provider: string,
    readonly message: string,
    readonly code?: string | null,
    readonly detail?: unknown,
  ) {}
}

export function agentFailure(...fields: ConstructorParameters<typeof AgentFailure>): AgentFailure {
  return new AgentFailure(...fields);
}

/** Builds the content and metadata of an `error` event, redacted and truncated. */
export function buildFailureEvent(rawFailure: AgentFailure): [content: string, metadata: Json] {
  const failureFields = redactData({
    provider: rawFailure.provider,
    code: rawFailure.code ?? null,
    message: isVisible(rawFailure.message) ? rawFailure.message : texts.TURN_FAILED,
    detail: JSON.parse(toJson(rawFailure.detail)) as unknown,
  });
  failureFields.message = truncateMiddle(failureFields.message, MAX_FAILURE_CHARACTERS);
  const detailText =
    typeof failureFields.detail === "string" ? failureFields.detail : toJson(failureFields.detail);
  if (countCharacters(detailText) > MAX_FAILURE_CHARACTERS) {
    failureFields.detail = truncateMiddle(detailText, MAX_FAILURE_CHARACTERS);
  }
  return [failureFields.message, { failure: failureFields }];
}
