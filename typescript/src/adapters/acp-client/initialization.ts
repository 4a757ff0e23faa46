/** Initializes an ACP agent process, authenticates, and creates or loads its session. */

import * as acp from "@agentclientprotocol/sdk";
import { checkVersion } from "../../engines/backend/allowlist.js";
import type { Session } from "../../engines/backend/session.js";
import type { McpEndpoint } from "../../engines/mcp/http.js";
import type { TurnError } from "../../errors.js";
import { CODING_AGENTS, LAUNCHES } from "../../generated/coding-agents.js";
import * as texts from "../../generated/texts.js";
import { MCP_SERVER_NAME } from "../../generated/tools.js";
import { VERSION } from "../../generated/version.js";
import type { ACPClientAdapterOptions } from "./options.js";
import { type AgentId, findAgentByName } from "./recognition.js";

export function isAuthenticationRequired(error: unknown): boolean {
  return error instanceof acp.RequestError && error.code === acp.RequestError.authRequired().code;
}

export function initializeConnection(agent: acp.ClientContext): Promise<acp.InitializeResponse> {
  return agent.request("initialize", {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: "band-sdk", version: VERSION },
  });
}

/**
 * Rejects a known agent that is outdated, or that was started without its allowlist.
 * Returns whether the handshake names the agent of `expectedId`.
 */
export function checkAgent(
  session: Session,
  { agentInfo }: acp.InitializeResponse,
  expectedId?: AgentId,
): boolean {
  const agentId = findAgentByName(agentInfo?.name ?? "");
  if (!agentId) return false;
  const { provider } = session.context.profile;
  const hasVersion = checkVersion(CODING_AGENTS[agentId], agentInfo?.version, provider);
  if (hasVersion && agentId !== expectedId) throw createUnconfinedError(session, agentId);
  return agentId === expectedId;
}

export function createUnconfinedError(session: Session, agentId: AgentId): TurnError {
  const [executable] = LAUNCHES[agentId].executables;
  const text = texts.acpNotConfined({ name: CODING_AGENTS[agentId].title, executable });
  return session.createError(text, "backend_start");
}

/** Returns the session ID, which is `resumeId` if the agent could load that session. */
export async function openSession(
  agent: acp.ClientContext,
  { agentCapabilities: capabilities, authMethods = [] }: acp.InitializeResponse,
  session: Session,
  { authMethod, mcpServers = [] }: ACPClientAdapterOptions,
  resumeId?: string,
  endpoint?: McpEndpoint,
): Promise<string> {
  const { workspace, logger, profile } = session.context;

  const authenticate = async (methodId: string | undefined, cause?: unknown) => {
    if (!methodId) throw createAuthError(cause);
    await agent.request("authenticate", { methodId }).catch((error: unknown) => {
      throw error instanceof acp.RequestError ? createAuthError(error) : error;
    });
  };
  const createAuthError = (cause: unknown) => {
    const methodIdList = authMethods.map(({ id }) => id).join(", ") || texts.ACP_NO_METHODS;
    const text = texts.acpAuthenticationRequired({
      name: profile.name,
      methods: methodIdList,
      setting: "authMethod",
    });
    return session.createError(text, "authentication_required", cause);
  };
  const requestWithAuthentication = async <T>(request: () => Promise<T>): Promise<T> => {
    try {
      return await request();
    } catch (error) {
      if (!isAuthenticationRequired(error)) throw error;
      await authenticate(
        authMethod || (authMethods.length === 1 ? authMethods[0]?.id : undefined),
        error,
      );
    }
    return request().catch((error: unknown) => {
      throw isAuthenticationRequired(error) ? createAuthError(error) : error;
    });
  };

  if (authMethod) await authenticate(authMethod);
  const sessionParams: acp.NewSessionRequest = { cwd: workspace, mcpServers: [...mcpServers] };
  if (endpoint && capabilities?.mcpCapabilities?.http)
    sessionParams.mcpServers.push(buildBandServer(endpoint));
  else if (endpoint)
    logger.warn(
      `${profile.name} does not support MCP over HTTP, so the Band tools are unavailable.`,
    );

  if (resumeId && capabilities?.loadSession) {
    try {
      await requestWithAuthentication(() =>
        agent.request("session/load", { sessionId: resumeId, ...sessionParams }),
      );
      return resumeId;
    } catch (error) {
      if (!(error instanceof acp.RequestError)) throw error;
      logger.warn(`Session ${resumeId} cannot be loaded`, { error });
    }
  }
  return (await requestWithAuthentication(() => agent.request("session/new", sessionParams)))
    .sessionId;
}

function buildBandServer({ url, headers }: McpEndpoint) {
  const headerEntries = Object.entries(headers).map(([name, value]) => ({ name, value }));
  return { type: "http" as const, name: MCP_SERVER_NAME, url, headers: headerEntries };
}
