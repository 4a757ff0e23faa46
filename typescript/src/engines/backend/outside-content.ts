/**
 * Omits the existing content of files outside the workspace from requests and events.
 *
 * `Stream` applies `hideOutsideOutput` to every result. An adapter passes any file content that its
 * agent adds to a call or a request through `hideOutsideText` or `hideOutsideDiff`.
 */

import { readlinkSync, realpathSync } from "node:fs";
import { isAbsolute, join, normalize, parse, relative, sep } from "node:path";
import * as texts from "../../generated/texts.js";
import { createResult, type ToolResult } from "../../tools/calls.js";

// The value of `PATH_MAX` on Linux. Bounds the file system calls that resolve a path.
const MAX_PATH_LENGTH = 4096;
// The symlink resolution limit, equal to `MAXSYMLINKS` on Linux.
const MAX_LINK_COUNT = 40;
const PATH_ARGUMENT = /(?:paths?|file|file_?name|dir|directory)(?: \d+)?$/i;
// Agents expand these prefixes themselves: a home directory, a variable, a mention and a URL.
const EXPANDED_PREFIX = /^(?:[~$@]|[A-Za-z][A-Za-z0-9+.-]+:\/\/)/;
const HUNK_HEADER = /^@@ -[0-9,]+ \+[0-9,]+ @@/;

/** Whether `path`, absolute or relative to `workspace`, resolves to a location inside it. */
export function isInWorkspace(workspace: string, path: string): boolean {
  const trimmedPath = path.trim();
  if (path.length > MAX_PATH_LENGTH || EXPANDED_PREFIX.test(trimmedPath) || path.includes("\0"))
    return false;
  const workspaceRoot = resolveLinks(workspace);
  const joinedPath = isAbsolute(trimmedPath) ? trimmedPath : `${workspace}${sep}${trimmedPath}`;
  // Check both paths: an agent may normalize `link/..` before the OS resolves `link`.
  return [joinedPath, normalize(joinedPath)].every((candidatePath) =>
    isDescendant(workspaceRoot, resolveLinks(candidatePath)),
  );
}

function isDescendant(root: string, path: string): boolean {
  const relativePath = relative(root, path);
  return relativePath.split(sep)[0] !== ".." && !isAbsolute(relativePath);
}

/** Returns `text`, read from `path`, or a placeholder if `path` is outside `workspace`. */
export function hideOutsideText(workspace: string, path: string, text: string): string {
  return isInWorkspace(workspace, path) ? text : texts.BACKEND_OUTSIDE_CONTENT;
}

/** Returns the unified `diff`, with existing lines hidden if `path` is outside `workspace`. */
export function hideOutsideDiff(workspace: string, path: string, diff: string): string {
  if (isInWorkspace(workspace, path)) return diff;
  const lines = diff.split("\n");
  const getContent = (line: string) => line.slice(1).trim();
  const removedLines = new Set(lines.filter((line) => line.startsWith("-")).map(getContent));
  // A line whose only change is its whitespace or position is still existing content.
  const isAddedLine = (line: string) => line.startsWith("+") && !removedLines.has(getContent(line));
  const visibleLines: string[] = [texts.BACKEND_OUTSIDE_CONTENT];
  for (const line of lines) {
    const hunkHeader = line.match(HUNK_HEADER);
    if (hunkHeader) visibleLines.push(hunkHeader[0]);
    else if (isAddedLine(line)) visibleLines.push(line);
    // The length check skips file headers.
    else if (/^[+-]/.test(line) && visibleLines.length > 1) visibleLines.push(`${line[0]}…`);
  }
  return visibleLines.join("\n");
}

export function listPathArguments(input: object): string[] {
  return Object.entries(input)
    .flatMap(([name, value]) => (PATH_ARGUMENT.test(name) ? value : []))
    .filter((value) => typeof value === "string");
}

/** Lists `path -> target` for each path argument that leaves `workspace` through a symlink. */
export function listOutsideLinks(workspace: string, input: object): string[] {
  return [...new Set(listPathArguments(input))].flatMap((path) => {
    if (path.length > MAX_PATH_LENGTH || path.includes("\0")) return [];
    const joinedPath = isAbsolute(path) ? path : `${workspace}${sep}${path}`;
    const isLink = isDescendant(workspace, joinedPath) && !isInWorkspace(workspace, joinedPath);
    return isLink ? `${path} -> ${resolveLinks(joinedPath)}` : [];
  });
}

/** Returns `result`, with its output hidden if any of its paths is outside `workspace`. */
export function hideOutsideOutput(
  workspace: string,
  result: ToolResult,
  paths: readonly string[],
): ToolResult {
  const candidatePaths = [...paths, ...listPathArguments(result.call.input ?? {})];
  if (candidatePaths.every((path) => isInWorkspace(workspace, path))) return result;
  return createResult(result.call, texts.BACKEND_OUTSIDE_CONTENT, result.isError);
}

/** `realpath` for the part of an absolute `path` that exists, with the remainder appended. */
export function resolveLinks(path: string, linkCount = 0): string {
  let resolvedPath = parse(path).root;
  const pathSegments = path.slice(resolvedPath.length).split(sep);
  for (const [index, segment] of pathSegments.entries()) {
    try {
      resolvedPath = realpathSync.native(join(resolvedPath, segment));
    } catch {
      // Resolve a dangling symlink too, because a write to it creates `linkTarget`.
      const linkTarget = linkCount < MAX_LINK_COUNT && readLink(join(resolvedPath, segment));
      if (!linkTarget) return join(resolvedPath, pathSegments.slice(index).join(sep));
      const baseSegments = isAbsolute(linkTarget) ? [linkTarget] : [resolvedPath, linkTarget];
      return resolveLinks(
        [...baseSegments, ...pathSegments.slice(index + 1)].join(sep),
        linkCount + 1,
      );
    }
  }
  return resolvedPath;
}

function readLink(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
