/** Formats the file changes of an ACP tool call for approval requests and room events. */

import type { Diff } from "@agentclientprotocol/sdk";
import { hideOutsideDiff, isInWorkspace } from "../../engines/backend/outside-content.js";
import * as texts from "../../generated/texts.js";
import { isObject, type Json } from "../../protocol/json.js";

const CONTEXT_LINE_COUNT = 3;
// The minimum length of a masked substring. A changed line can repeat parts of the old line.
const MASKED_RUN_LENGTH = 6;

const DIFF_ARGUMENT = /diff|patch|^text$/i;
const HUNK_HEADER = /^@@ -\d/m;

/** Returns the diff without distant unchanged lines or content from outside `workspace`. */
export function describeChange(workspace: string, { path, oldText, newText }: Diff): Json {
  if (oldText && !isInWorkspace(workspace, path)) {
    const maskedDiff = maskExistingText(newText, oldText);
    return { path, oldText: texts.BACKEND_OUTSIDE_CONTENT, newText: maskedDiff };
  }
  if (oldText && newText) return { path, ...trimUnchangedLines(oldText, newText) };
  return { path, oldText, newText };
}

/** Returns `value`, part of a call on `outsidePath`, with existing file content masked. */
export function hideExistingContent(
  workspace: string,
  value: unknown,
  outsidePath: string,
  diffs: readonly Diff[],
  name = "",
): unknown {
  const hideItem = (nestedValue: unknown, fieldName: string) =>
    hideExistingContent(workspace, nestedValue, outsidePath, diffs, fieldName);
  if (Array.isArray(value)) return value.map((nestedValue) => hideItem(nestedValue, name));
  if (isObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([fieldName, nestedValue]) => [
        fieldName,
        hideItem(nestedValue, fieldName),
      ]),
    );
  }
  if (typeof value !== "string" || name === "command") return value;
  if (DIFF_ARGUMENT.test(name) && HUNK_HEADER.test(value)) {
    return hideOutsideDiff(workspace, outsidePath, value);
  }
  let text = value;
  for (const diff of diffs) {
    const oldText = diff.oldText?.trim();
    if (oldText && (text.includes(oldText) || text === diff.newText)) {
      text = maskExistingText(text, oldText);
    }
  }
  return text;
}

function trimUnchangedLines(oldText: string, newText: string): Json {
  const oldLines = oldText.split("\n");
  const newLines = newText.split("\n");
  const prefixCount = countEqualLines(oldLines, newLines);
  const suffixCount = countEqualLines(
    oldLines.slice(prefixCount).reverse(),
    newLines.slice(prefixCount).reverse(),
  );
  const startIndex = Math.max(prefixCount - CONTEXT_LINE_COUNT, 0);
  const endIndex = Math.min(CONTEXT_LINE_COUNT - suffixCount, 0) || undefined;
  return {
    ...(startIndex > 0 && { line: startIndex + 1 }),
    oldText: oldLines.slice(startIndex, endIndex).join("\n"),
    newText: newLines.slice(startIndex, endIndex).join("\n"),
  };
}

function countEqualLines(oldLines: string[], newLines: string[]): number {
  const index = oldLines.findIndex((line, lineIndex) => line !== newLines[lineIndex]);
  return index < 0 ? oldLines.length : index;
}

function maskExistingText(newText: string, oldText: string): string {
  const getTrimmedLines = (text: string) => new Set(text.split("\n").map((line) => line.trim()));
  const oldLines = getTrimmedLines(oldText);
  oldLines.delete("");
  const removedRuns = new Set<string>();
  for (const line of oldLines.difference(getTrimmedLines(newText))) {
    for (let index = 0; index + MASKED_RUN_LENGTH <= line.length; index++) {
      removedRuns.add(line.slice(index, index + MASKED_RUN_LENGTH));
    }
  }
  const isExistingLine = (line = "") => oldLines.has(line.trim());
  return newText
    .split("\n")
    .flatMap((line, index, lines) => {
      if (!isExistingLine(line)) return maskRuns(line, removedRuns);
      return isExistingLine(lines[index - 1]) ? [] : texts.BACKEND_OUTSIDE_CONTENT;
    })
    .join("\n");
}

function maskRuns(line: string, removedRuns: ReadonlySet<string>): string {
  let maskedLine = "";
  let maskedEnd = -1;
  for (let index = 0; index < line.length; index++) {
    if (removedRuns.has(line.slice(index, index + MASKED_RUN_LENGTH))) {
      if (index > maskedEnd) maskedLine += "…";
      maskedEnd = index + MASKED_RUN_LENGTH;
    } else if (index >= maskedEnd) {
      maskedLine += line[index];
    }
  }
  return maskedLine;
}
