// Converts messages to timeline rows, one per message. A tool result is merged into its call's row.

import { createAvatar, createBadge, createElement } from "../lib/dom.js";
import { formatTime } from "../lib/format.js";
import { getToolRecord, renderEvent } from "./events.js";
import { getDeliveries, renderText } from "./text.js";

const GROUP_MILLISECONDS = 5 * 60_000;

/** Builds the row models. A row's `version` changes whenever its rendered output would change. */
export function buildRows(messages, roster) {
  const rows = [];
  const openCalls = new Map();
  for (const message of messages) {
    const callId = getToolRecord(message)?.tool_call_id;
    // Include `sender_id`, because two agents can use the same `tool_call_id`.
    const toolCallKey = typeof callId === "string" && `${message.sender_id} ${callId}`;
    if (message.message_type === "tool_result" && openCalls.has(toolCallKey)) {
      openCalls.get(toolCallKey).result = message;
      openCalls.delete(toolCallKey);
      continue;
    }
    const row = { message, isContinuation: isContinuation(rows.at(-1)?.message, message) };
    if (message.message_type === "tool_call" && toolCallKey) openCalls.set(toolCallKey, row);
    if (message.message_type === "text") row.deliveries = getDeliveries(message, roster);
    rows.push(row);
  }
  for (const row of rows) {
    row.isRunning =
      row.message.message_type === "tool_call" &&
      !row.result &&
      roster.working.has(row.message.sender_id);
    row.version = JSON.stringify([
      row.isContinuation,
      row.result?.id,
      row.isRunning,
      row.deliveries,
    ]);
  }
  return rows;
}

function isContinuation(previousMessage, message) {
  if (previousMessage?.sender_id !== message.sender_id) return false;
  return (
    Date.parse(message.inserted_at) - Date.parse(previousMessage.inserted_at) < GROUP_MILLISECONDS
  );
}

export function renderRow(row) {
  const { message } = row;
  const attributes = { "data-id": message.id, "data-type": message.message_type };
  const body = message.message_type === "text" ? renderText(row) : renderEvent(row);
  return createElement("li.row", attributes, !row.isContinuation && renderRowHeader(message), body);
}

function renderRowHeader({ sender_name: name, sender_type: type, inserted_at }) {
  return createElement(
    "header",
    {},
    createAvatar({ name, type }),
    createElement("strong.name", {}, name),
    type === "Agent" && createBadge("plain", "Agent"),
    createElement("time", { datetime: inserted_at }, formatTime(inserted_at)),
  );
}
