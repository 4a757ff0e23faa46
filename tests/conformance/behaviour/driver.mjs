// The TypeScript SDK's driver: an agent that runs the runner's commands. See docs/conformance.md.
// It is copied into the directory of a fresh package build, and runs there.

import { createInterface } from "node:readline";
import * as band from "@band-ai/sdk";
import * as z from "zod";

class RuntimeError extends Error {
  name = "RuntimeError";
}

const ERRORS = { plain: RuntimeError, turn: band.TurnError, outage: band.ProviderUnavailableError };

const turns = new Map();
const agents = [];

function writeLine(line) {
  console.log(JSON.stringify(line, (_, value) => value ?? null));
}

function toCamelCase(name) {
  return name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
}

function toCamelCaseKeys(fields) {
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [toCamelCase(name), value]),
  );
}

function pickFields(source, names) {
  return Object.fromEntries(names.map((name) => [name, source[toCamelCase(name)]]));
}

/** Exposes `subject` to the runner's commands until an `end` or `throw` command ends the turn. */
function delegateTurn(subject, turnInput) {
  return new Promise((resolve, reject) => {
    const turnNumber = turns.size + 1;
    const { signal } = subject.tools;
    turns.set(turnNumber, { subject, resolve, reject });
    writeLine({ turns: [turnNumber, turnInput] });
    signal?.addEventListener("abort", () => {
      writeLine({ cancelled: turnNumber });
      reject(signal.reason);
    });
  });
}

function describeMessage(message) {
  const senderFields = ["sender_id", "sender_type", "sender_name"];
  return pickFields(message, ["id", "room_id", "content", "text", ...senderFields]);
}

function describeEntry(entry) {
  if (entry.kind === "said") return entry.own ? { own: entry.text } : band.formatAttributed(entry);
  return entry.results.map((result) => ({
    call: result.call.name,
    with: result.call.input,
    ...describeResult(result),
  }));
}

function describeResult({ text, isError, images }) {
  const imageFields = images.map((image) => pickFields(image, ["media_type", "base64"]));
  return { text, is_error: isError, images: imageFields };
}

class ModelAdapter extends band.RoomAdapter {
  static SUPPORTED_EMIT = ["tool_calls", "task_events", "thoughts", "usage"];

  constructor(prompt, options) {
    super(options);
    this.prompt = prompt;
  }

  join(room) {
    room.addCleanup(() => writeLine({ rooms_left: room.id }));
    return (turn) =>
      delegateTurn(turn, {
        message: describeMessage(turn.message),
        instructions: this.instructions(this.prompt),
        prompt: turn.prompt,
        earlier: room.transcript.previous.map(describeEntry),
        schemas: turn.toolset.getSchemas("anthropic"),
      });
  }
}

class HandlerAdapter extends band.SimpleAdapter {
  async onMessage(message, tools, history, participants, contacts, { isSessionBootstrap }) {
    const turnInput = {
      message: describeMessage(message),
      history: history.raw.map(({ role, content, sender_name, message_type }) => ({
        role,
        content,
        sender_name,
        message_type,
      })),
      participants,
      contacts,
      is_first: isSessionBootstrap,
    };
    await delegateTurn({ tools }, turnInput);
  }
}

function createCustomTool({ name, effect, returns, throws }) {
  const schema = z.object({ query: z.string(), limit: z.int().default(3) });
  const handler = (input) => {
    if (throws) throw new RuntimeError(throws);
    return returns ?? input;
  };
  return { name, description: "A custom tool.", schema, effect, handler };
}

class WarningLogger extends band.NoopLogger {
  warn(message) {
    writeLine({ warnings: message });
  }
}

/** Enables exactly the `requested` optional capabilities. Null keeps the SDK's defaults. */
function buildLinkCapabilities(requestedNames) {
  const optionalNames = requestedNames ? ["contacts", "memory", "files", "tasks"] : [];
  return Object.fromEntries(optionalNames.map((name) => [name, requestedNames.includes(name)]));
}

const COMMANDS = {
  async start({ connection, adapter, prompt, custom_tools, session, contacts, link, ...settings }) {
    const { capabilities, ...features } = settings;
    const options = {
      ...toCamelCaseKeys(features),
      customTools: custom_tools.map(createCustomTool),
      includeMemoryTools: capabilities?.includes("memory"),
    };
    const agent = band.Agent.create({
      adapter:
        adapter === "model"
          ? new ModelAdapter(toCamelCaseKeys(prompt), options)
          : new HandlerAdapter(),
      ...toCamelCaseKeys(connection),
      linkOptions: { capabilities: { ...buildLinkCapabilities(capabilities), ...link } },
      sessionConfig: toCamelCaseKeys(session),
      contactConfig: {
        ...toCamelCaseKeys(contacts),
        onEvent: ({ type, payload }, tools) => delegateTurn({ tools }, { event: type, payload }),
      },
      onParticipantAdded: (_, { name }) => writeLine({ roster_changes: { added: name } }),
      onParticipantRemoved: (_, id) => writeLine({ roster_changes: { removed: id } }),
      logger: new WarningLogger(),
    });
    agents.push(agent);
    await agent.start();
  },

  stop: ({ seconds }) => agents.pop()?.stop(seconds * 1000) ?? true,

  load({ folder: directory, name, environment, arguments: inputArguments }) {
    const [originalDirectory, originalEnv] = [process.cwd(), process.env];
    process.chdir(directory);
    process.env = { ...originalEnv, ...environment };
    try {
      const config = name === null ? undefined : band.loadAgentConfig(name);
      const options = toCamelCaseKeys(inputArguments);
      const { link } = band.Agent.create({ adapter: new HandlerAdapter(), config, ...options });
      const { apiKey } = { ...config, ...options };
      return { ...pickFields(link, ["agent_id", "rest_url", "ws_url"]), api_key: apiKey };
    } finally {
      process.chdir(originalDirectory);
      process.env = originalEnv;
    }
  },

  async call({ turn, name, arguments: input, call_id }) {
    return describeResult(await turns.get(turn).subject.call({ id: call_id, name, input }));
  },

  use({ turn, path, arguments: inputArguments, options }) {
    const names = toCamelCase(path).split(".");
    const memberName = names.pop();
    const targetObject = names.reduce((value, name) => value[name], turns.get(turn).subject);
    const callArguments = Object.keys(options).length
      ? [...inputArguments, options]
      : inputArguments;
    return typeof targetObject[memberName] === "function"
      ? targetObject[memberName](...callArguments)
      : targetObject[memberName];
  },

  ask: ({ turn, peer, question, seconds }) =>
    turns.get(turn).subject.tools.ask(peer, question, { timeoutMs: seconds * 1000 }),
  spend: ({ turn, tokens }) => turns.get(turn).subject.addUsage(toCamelCaseKeys(tokens)),
  admit: ({ turn, failure: { provider, message, code } }) =>
    turns.get(turn).subject.tools.sendFailure(new band.AgentFailure(provider, message, code)),
  end: ({ turn, text }) => turns.get(turn).resolve(text),
  throw: ({ turn, kind, message }) => turns.get(turn).reject(new ERRORS[kind](message)),
};

async function executeCommand({ id, command, ...fields }) {
  try {
    writeLine({ id, value: await COMMANDS[command](fields) });
  } catch (error) {
    writeLine({ id, error: error.message });
  }
}

for await (const line of createInterface({ input: process.stdin }))
  executeCommand(JSON.parse(line));
process.exit();
