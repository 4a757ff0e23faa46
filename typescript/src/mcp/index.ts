export { type McpEndpoint, RoomEndpoints } from "../engines/mcp/http.js";
export {
  errorResult,
  type McpToolRegistration,
  type McpToolResult,
  turnRegistrations,
} from "../engines/mcp/registrations.js";
export { MCP_SERVER_NAME, MCP_TOOL_PREFIX } from "../generated/tools.js";
export {
  type BandMcpBackend,
  type BandMcpBackendOptions,
  createBandMcpBackend,
} from "./backend.js";
export {
  buildRoomScopedRegistrations,
  buildSingleContextRegistrations,
  type RegistrationOptions,
  successResult,
  type ToolsResolver,
} from "./registrations.js";
export {
  BandMcpServer,
  type BandMcpServerOptions,
  BandMcpStdioServer,
  type BandMcpStdioServerOptions,
} from "./servers.js";
