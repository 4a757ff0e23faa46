/** Converts an MCP tool to a custom tool, so that its calls are validated and reported. */

import * as z from "zod";
import { BandToolError } from "../../errors.js";
import type { CustomToolDef } from "../../tools/tool.js";
import type { McpToolRegistration } from "../mcp/registrations.js";

export function toCustomTool(tool: McpToolRegistration): CustomToolDef {
  return {
    name: tool.name,
    description: tool.description,
    schema: z.fromJSONSchema(tool.inputSchema as z.core.JSONSchema.Schema) as z.ZodObject,
    async handler(args) {
      const { content, isError } = await tool.execute(args);
      const text = content
        .flatMap((contentBlock) => (contentBlock.type === "text" ? contentBlock.text : []))
        .join("\n");
      if (isError) throw new BandToolError(text);
      return content.every((contentBlock) => contentBlock.type === "text") ? text : { content };
    },
  };
}
