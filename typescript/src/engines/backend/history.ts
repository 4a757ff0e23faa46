/** Formats a room's history as one string, for a new session. */

import { type Entry, joinMessages } from "../../core/transcript.js";
import * as texts from "../../generated/texts.js";
import { sanitizeName } from "../../protocol/speakers.js";
import { getTextEntries } from "../rendering.js";

const MAX_HISTORY_CHARACTERS = 60_000;

/** Formats the messages in `entries`, including the agent's, as one string. */
export function formatHistory(entries: readonly Entry[], agentName: string): string {
  const agentLabel = sanitizeName(agentName) || texts.SPEAKER_SELF;
  const messages = entries
    .flatMap(getTextEntries)
    .map((message) => (message.own ? { ...message, speaker: agentLabel } : message));
  return joinMessages(messages, MAX_HISTORY_CHARACTERS);
}
