export { BandSdkError, ToolArgumentsError, ValidationError } from "./errors.js";
export type * from "./generated/inputs.js";
export type * from "./generated/platform.js";
export * from "./generated/tools.js";
export { VERSION } from "./generated/version.js";
export { parseArguments, parseCustomArguments } from "./tools/arguments.js";
