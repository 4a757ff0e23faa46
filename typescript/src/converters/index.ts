export { MessageConverter } from "../engines/rendering.js";
export { AnthropicHistoryConverter, type AnthropicMessage } from "./anthropic.js";
export { GeminiHistoryConverter, type GeminiMessage } from "./gemini.js";
export { LangChainHistoryConverter, type LangChainMessage } from "./langchain.js";
export { OpenAIHistoryConverter, type OpenAIMessage } from "./openai.js";
export { VercelAISDKHistoryConverter, type VercelAISDKMessage } from "./vercel-ai.js";
