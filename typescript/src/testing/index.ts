export { FakeAgentTools, type FakeAgentToolsOptions } from "./fake-tools.js";
export { Lab, type LabAgentOptions, type LabOptions } from "./lab.js";
export { LabRoom, type Line } from "./room.js";
