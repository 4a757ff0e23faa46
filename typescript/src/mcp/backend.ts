/** Creates the MCP server with the transport that a coding agent supports. */

import { UnsupportedFeatureError } from "../errors.js";
import { importPeer } from "../peers.js";
import { mcpToolNames } from "../tools/names.js";
import type { RegistrationOptions, ToolsResolver } from "./registrations.js";
import {
  BandMcpServer,
  BandMcpStdioServer,
  buildRegistrations,
  type McpServerOptions,
} from "./servers.js";

/** The contact tools are enabled unless `enableContactTools` is false. */
export interface BackendOptions extends RegistrationOptions, Pick<McpServerOptions, "multiRoom"> {
  getToolsForRoom: ToolsResolver;
}

export interface BandMcpBackendOptions extends BackendOptions {
  kind: "sdk" | "http" | "stdio";
}

export type BandMcpBackend = {
  /** The tool names, with the namespace prefix that a client adds. */
  allowedTools: string[];
  authToken?: string;
  stop(): Promise<void>;
} & (
  | { kind: "sdk"; server: { type: "sdk"; name: string; instance: unknown } }
  | { kind: "http"; server: BandMcpServer; authToken: string }
  | { kind: "stdio"; server: BandMcpStdioServer }
);

export function toServerOptions(options: BackendOptions): McpServerOptions {
  return { enableContactTools: true, ...options, tools: options.getToolsForRoom };
}

/** Creates and starts a server of `options.kind`. */
export async function createBandMcpBackend(
  options: BandMcpBackendOptions,
): Promise<BandMcpBackend> {
  const { kind } = options;
  const serverOptions = toServerOptions(options);
  const allowedTools = mcpToolNames(buildRegistrations(serverOptions).map(({ name }) => name));
  if (kind === "sdk") {
    const claudeModule = await importPeer("@modelcontextprotocol/server", import("./claude.js"));
    const server = claudeModule.createBandSdkMcpServer(options).serverConfig;
    return { kind, server, allowedTools, stop: () => server.instance.close() };
  }
  if (kind === "http") {
    const server = new BandMcpServer(serverOptions);
    await server.start();
    return { kind, server, allowedTools, authToken: server.authToken, stop: () => server.stop() };
  }
  if (kind === "stdio") {
    const server = new BandMcpStdioServer(serverOptions);
    await server.start();
    return { kind, server, allowedTools, stop: () => server.stop() };
  }
  throw new UnsupportedFeatureError(`kind must be "sdk", "http" or "stdio", not "${kind}".`);
}
