export { type AgentConfigResult, loadAgentConfig, loadAgentConfigs } from "./agent-file.js";
export { type AgentCredentials, resolveConnection } from "./connection.js";
export {
  isDirectExecution,
  type LoadAgentConfigFromEnvOptions,
  loadAgentConfigFromEnv,
} from "./environment.js";
export { deriveDefaultRestUrl, type PlatformUrls, resolveUrls } from "./urls.js";
