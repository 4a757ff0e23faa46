/** The state of an ACP tool call, built from a `tool_call` and its later updates. */

import type { Diff, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { isInWorkspace, listPathArguments } from "../../engines/backend/outside-content.js";
import { MCP_SERVER_NAME } from "../../generated/tools.js";
import { isObject, type Json } from "../../protocol/json.js";
import { createResult, type ToolCall, type ToolResult } from "../../tools/calls.js";
import type { Tool } from "../../tools/tool.js";
import type { Toolset } from "../../tools/toolset.js";
import { describeChange, hideExistingContent } from "./changes.js";

// Each agent uses a different separator between the MCP server name and the tool name.
const SERVER_PREFIX = new RegExp(`^(?:mcp__)?${MCP_SERVER_NAME}(?:__|[-_/.]|: ?)`);

/** Returns the tool that `name` (`mcp__band__x`, `band-x`, `band_x`...) refers to, if any. */
export function findBandTool(name: string, toolset: Toolset): Tool | undefined {
  if (!SERVER_PREFIX.test(name)) return undefined;
  // Some agents omit the server prefix if the tool name already starts with it.
  return toolset.get(name.replace(SERVER_PREFIX, "")) ?? toolset.get(name.replace(/^mcp__/, ""));
}

export class AgentCall {
  readonly id: string;
  /** The name or title in the first update. Later titles are often model-generated text. */
  readonly name: string;
  isReported = false;
  isApproved = false;
  readonly #fields: Partial<ToolCallUpdate> = {};

  constructor(
    firstUpdate: ToolCallUpdate,
    private readonly workspace: string,
  ) {
    this.id = firstUpdate.toolCallId;
    this.name = firstUpdate.name || firstUpdate.title || firstUpdate.kind || "tool";
    this.applyUpdate(firstUpdate);
  }

  applyUpdate(update: ToolCallUpdate): void {
    const definedEntries = Object.entries(update).filter(([, value]) => value != null);
    Object.assign(this.#fields, Object.fromEntries(definedEntries));
  }

  get input(): Json {
    const rawInput = this.#fields.rawInput || {};
    return isObject(rawInput) ? rawInput : { input: rawInput };
  }

  /** False while the call is pending with no arguments: some agents announce calls early. */
  get hasStarted(): boolean {
    return Object.keys(this.input).length > 0 || (this.#fields.status ?? "pending") !== "pending";
  }

  get hasEnded(): boolean {
    return this.#fields.status === "completed" || this.#fields.status === "failed";
  }

  get kind(): ToolCallUpdate["kind"] {
    return this.#fields.kind;
  }

  get paths(): string[] {
    const contentItems = [...(this.#fields.locations ?? []), ...this.#diffs];
    return [...new Set(contentItems.map(({ path }) => path).filter(Boolean))];
  }

  /** The call's arguments, paths, text and diffs that may be displayed to an approver. */
  get detail(): Json {
    const approvalDetails = this.#hideExistingContent(this.input);
    const pathArguments = listPathArguments(this.input);
    const text = this.#text === `$ ${approvalDetails.command}` ? "" : this.#text;
    const extraFields = {
      title: Object.keys(approvalDetails).length ? "" : this.#fields.title,
      paths: this.paths.filter((path) => !pathArguments.includes(path)),
      text: String(this.#hideExistingContent({ text }).text),
      changes: this.#diffs.map((diff) => describeChange(this.workspace, diff)),
    };
    for (let [key, value] of Object.entries(extraFields)) {
      // Avoid a collision with an argument of the same name.
      while (Object.hasOwn(approvalDetails, key)) key = `_${key}`;
      if (value?.length) approvalDetails[key] = value;
    }
    return approvalDetails;
  }

  get call(): ToolCall {
    return { id: this.id, name: this.name, input: this.#hideExistingContent(this.input) };
  }

  get result(): ToolResult {
    const { rawOutput, status } = this.#fields;
    return createResult(this.call, this.#text || (rawOutput ?? ""), status === "failed");
  }

  /**
   * Returns whether the call's arguments match the schema of `tool`.
   * The title is not sufficient: a model can give a shell call the title of a Band tool.
   */
  isCallTo(tool: Tool | undefined): boolean {
    const { kind, locations } = this.#fields;
    if (!tool || kind === "execute" || locations?.length || this.#diffs.length) return false;
    const properties = tool.parameters.properties ?? {};
    return Object.keys(this.input).every((name) => Object.hasOwn(properties, name));
  }

  #hideExistingContent(callFields: Json): Json {
    const { workspace } = this;
    const paths = [...this.paths, ...listPathArguments(this.input)];
    const outsidePaths = paths.filter((path) => !isInWorkspace(workspace, path));
    if (outsidePaths[0] === undefined) return { ...callFields };
    const diffs = this.#diffs.filter(({ path }) => outsidePaths.includes(path));
    return hideExistingContent(workspace, callFields, outsidePaths[0], diffs) as Json;
  }

  get #diffs(): Diff[] {
    return (this.#fields.content ?? []).filter((contentItem) => contentItem.type === "diff");
  }

  get #text(): string {
    return (this.#fields.content ?? [])
      .flatMap((item) => (item.type === "content" ? item.content : []))
      .flatMap((block) => (block.type === "text" ? block.text : []))
      .join("\n");
  }
}
