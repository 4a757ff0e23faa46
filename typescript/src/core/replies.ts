/** Helpers that post a framework's response to the room. */

import { isVisible } from "../protocol/truncation.js";
import type { Mentions } from "../tools/agent-tools.js";
import type { TurnTools } from "./types.js";

/** Posts `text` unless it is blank or the turn has replied or declined. Returns true if posted. */
export async function relayReply(
  tools: TurnTools,
  text: string | null | undefined,
  mentions: Mentions,
): Promise<boolean> {
  if (!text || !isVisible(text) || tools.turn.replied) return false;
  await deliverReply(tools, text, mentions);
  return true;
}

/** Posts `text` as the turn's reply, even if the turn has already replied. */
export function deliverReply(tools: TurnTools, text: string, mentions?: Mentions) {
  return tools.sendMessage(text, mentions);
}

/** Posts `text` as a message that does not count as the turn's reply. */
export function deliverNotice(tools: TurnTools, text: string, mentions?: Mentions) {
  return tools.sendNotice(text, mentions);
}
