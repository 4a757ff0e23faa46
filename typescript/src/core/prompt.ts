/** Rendering of the system prompt and the roster notice. */

import type { Participant } from "../generated/platform.js";
import * as texts from "../generated/texts.js";
import type { Capability } from "../generated/tools.js";
import { escapeText } from "../protocol/escaping.js";
import { getMentionLabel } from "../protocol/mentions.js";
import { quoteName, sanitizeName } from "../protocol/speakers.js";

const CAPABILITY_RULES = [
  ["contacts", texts.PROMPT_CONTACTS],
  ["memory", texts.PROMPT_MEMORY],
  ["files", texts.PROMPT_FILES],
  ["tasks", texts.PROMPT_TASKS],
] as const;

export interface SystemPromptOptions {
  agentName?: string;
  agentDescription?: string;
  customSection?: string;
  includeBaseInstructions?: boolean;
  /** The capabilities whose tools are available to the model. */
  capabilities?: readonly Capability[];
}

/** Returns the system prompt: the agent's identity, base instructions and `customSection`. */
export function renderSystemPrompt({
  agentName = "Agent",
  agentDescription: description,
  customSection,
  includeBaseInstructions = true,
  capabilities = [],
}: SystemPromptOptions = {}): string {
  const identitySentences = [texts.promptIdentity({ name: sanitizeName(agentName) })];
  if (description)
    identitySentences.push(texts.promptDescription({ description: escapeText(description) }));
  const promptSections = [identitySentences.join(" ")];
  if (includeBaseInstructions) {
    const capabilityRules = CAPABILITY_RULES.filter(([name]) => capabilities.includes(name));
    promptSections.push(
      [texts.PROMPT_RULES, ...capabilityRules.map(([, rule]) => rule)].join("\n"),
    );
  }
  if (customSection) promptSections.push(customSection);
  return promptSections.join("\n\n");
}

export function formatRoster(participants: readonly Participant[], agentId: string): string {
  const getKind = (participant: Participant) => {
    if (participant.id === agentId) return texts.ROSTER_KIND_SELF;
    return participant.type === "User" ? texts.ROSTER_KIND_PERSON : texts.ROSTER_KIND_AGENT;
  };
  const entries = participants.map((participant) =>
    texts.rosterEntry({
      handle: quoteName(getMentionLabel(participant)),
      name: quoteName(participant.name || getMentionLabel(participant)),
      kind: getKind(participant),
    }),
  );
  return texts.roster({ participants: entries.join(", ") });
}
