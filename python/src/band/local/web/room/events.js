// Renders thoughts, tool calls, errors and usage. Agents supply the content, so it is untrusted.

import { createBadge, createElement } from "../lib/dom.js";
import { formatDuration, formatNumber, formatValue, parseData } from "../lib/format.js";
import { createIcon } from "../lib/icons.js";

const PREVIEW_CHARACTERS = 160;
const TOKEN_KINDS = {
  input_tokens: "in",
  output_tokens: "out",
  cache_read_tokens: "read from cache",
  cache_write_tokens: "written to cache",
};

const toolRecordCache = new WeakMap();

/** Returns the parsed, cached JSON of a tool call or result, or null for other messages. */
export function getToolRecord(message) {
  if (!message.message_type.startsWith("tool_")) return null;
  if (!toolRecordCache.has(message)) toolRecordCache.set(message, parseData(message.content) ?? {});
  return toolRecordCache.get(message);
}

export function renderEvent({ message, result, isRunning }) {
  const { content, metadata } = message;
  switch (message.message_type) {
    case "tool_call":
      return renderToolCall(message, result, isRunning);
    case "tool_result":
      return renderToolCall(null, message, false);
    case "thought":
      return createCollapsible(
        [createIcon("thought"), createElement("strong", {}, "Thought"), renderPreview(content)],
        () => createElement("p.verbatim", {}, content),
      );
    case "error":
      return renderCallout("danger", "Error", content);
    case "attention":
      return renderCallout(
        "warning",
        metadata.resolves ? "Resolved" : "Needs your attention",
        content,
      );
    default:
      return (
        renderUsage(metadata.band_usage) ??
        createElement("p.aside", {}, createIcon("info"), content)
      );
  }
}

/** `call` or `result` may be missing, if it is not yet sent or is outside the loaded messages. */
function renderToolCall(call, result, isRunning) {
  const { name } = getToolRecord(call ?? result);
  const toolInput = call && (getToolRecord(call).args ?? call.content);
  const output = result && (getToolRecord(result).output ?? result.content);
  const hasFailed = result && getToolRecord(result).is_error === true;
  const summary = [
    createIcon("tool"),
    createElement("strong.tool-name.name", {}, formatValue(name ?? "Tool")),
    renderPreview(call ? formatArguments(toolInput) : formatValue(output)),
    call &&
      result &&
      createElement(
        "span.note",
        {},
        formatDuration(Date.parse(result.inserted_at) - Date.parse(call.inserted_at)),
      ),
    renderToolStatus(result, hasFailed, isRunning),
  ];
  return createCollapsible(summary, () => [
    call && renderLabelledValue("Arguments", toolInput),
    result && renderLabelledValue(hasFailed ? "Error" : "Result", output),
  ]);
}

function renderToolStatus(result, hasFailed, isRunning) {
  if (result) return hasFailed ? createBadge("danger", "Failed") : createBadge("success", "Done");
  return isRunning ? createBadge("accent", "Running") : createBadge("plain", "No result");
}

function formatArguments(toolInput) {
  if (typeof toolInput !== "object") return formatValue(toolInput);
  return Object.entries(toolInput)
    .map(([name, value]) => `${name}: ${formatValue(value)}`)
    .join(", ");
}

function renderLabelledValue(label, value) {
  const parsedValue = (typeof value === "string" && parseData(value)) || value;
  return [createElement("h3", {}, label), createElement("pre", {}, formatValue(parsedValue, 2))];
}

const renderPreview = (text) =>
  createElement("span.preview.name", {}, text.slice(0, PREVIEW_CHARACTERS));

/** Creates a `<details>` element. Its content is built lazily, because few are ever expanded. */
function createCollapsible(summary, buildContent) {
  const detailsElement = createElement(
    "details",
    {},
    createElement("summary", {}, summary, createIcon("chevron")),
  );
  const appendContent = () =>
    detailsElement.append(createElement("div.inside", {}, buildContent()));
  detailsElement.addEventListener("toggle", appendContent, { once: true });
  return detailsElement;
}

function renderCallout(tone, title, text) {
  const content = createElement(
    "div",
    {},
    createElement("strong", {}, title),
    createElement("p.verbatim", {}, text),
  );
  return createElement("div.callout", { "data-tone": tone }, createIcon("alert"), content);
}

function renderUsage(tokenCounts) {
  const formattedCounts = Object.entries(TOKEN_KINDS)
    .filter(([kind]) => Number.isFinite(tokenCounts?.[kind]) && tokenCounts[kind] > 0)
    .map(([kind, label]) => `${formatNumber(tokenCounts[kind])} ${label}`);
  return formattedCounts.length
    ? createElement("p.aside", {}, createIcon("usage"), `Tokens: ${formattedCounts.join(" · ")}`)
    : null;
}
