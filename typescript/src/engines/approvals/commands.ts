/** Room commands such as `/approve` and `/status`, which are handled without the model. */

import { Semaphore, Tasks } from "../../concurrency.js";
import type { Turn } from "../../core/turn.js";
import { type ReceivedMessage, toPlatformMessage } from "../../core/types.js";
import { parseKind } from "../../protocol/messages.js";
import type { Interceptor } from "../../tools/scope.js";
import { type Approvals, trySendNotice } from "./flow.js";

const COMMAND_PATTERN =
  /^(\/(?:approve|approve-session|decline|answer|approvals|status))(?:\s+|$)/i;

interface Command {
  name: string;
  argument: string;
  message: ReceivedMessage;
}

export class Commands {
  readonly #lock = new Semaphore();

  constructor(
    private readonly approvals: Approvals,
    private readonly getStatus: () => string,
  ) {}

  /** Handles `turn.message` if it is a command, and returns whether it was. */
  async handleTurn(turn: Turn): Promise<boolean> {
    const command = this.#parseCommand(turn, turn.message);
    if (!command) return false;
    await this.#handleCommand(turn, command);
    turn.tools.turn.settle();
    return true;
  }

  /** While `operation` runs, handles commands immediately instead of queueing them. */
  async interceptCommands<T>(turn: Turn, operation: () => Promise<T>): Promise<T> {
    const { scope } = turn.tools;
    const commandTasks = new Tasks(scope.rest.logger);
    const interceptCommand: Interceptor = (rawMessage) => {
      if (rawMessage.message_type !== "text" || parseKind(rawMessage).kind !== "plain")
        return false;
      const command = this.#parseCommand(
        turn,
        toPlatformMessage(rawMessage, scope.room, scope.room.roster.labels),
      );
      if (command) commandTasks.spawn(this.#handleCommand(turn, command));
      return command !== undefined;
    };
    const result = await scope.intercept(interceptCommand, operation);
    await commandTasks.wait(turn.signal);
    return result;
  }

  /** Parses a command. The command must be at the start of `message`. */
  #parseCommand(turn: Turn, message: ReceivedMessage): Command | undefined {
    const text = stripMentions(turn, message.text);
    const [prefix = "", name] = COMMAND_PATTERN.exec(text) ?? [];
    if (name) return { name: name.toLowerCase(), argument: text.slice(prefix.length), message };
    const id = this.approvals.findQuestionId(message);
    return id ? { name: "/answer", argument: `${id} ${text}`, message } : undefined;
  }

  async #handleCommand(turn: Turn, command: Command): Promise<void> {
    await turn.tools.scope.waitUntilReady();
    await this.#lock.run(async () => {
      const text = await this.#runCommand(command);
      if (text) await trySendNotice(turn, text, [command.message.senderId]);
    }, turn.signal);
  }

  async #runCommand({ name, argument, message }: Command): Promise<string | undefined> {
    if (name === "/status") return this.getStatus();
    if (name === "/approvals") return this.approvals.describePending();
    return this.approvals.applyCommand(message, name, argument);
  }
}

/** Returns `text` without its leading mentions and a trailing mention of the agent. */
function stripMentions(turn: Turn, text: string): string {
  const { roster, agentId } = turn.tools.scope.room;
  const { labels } = roster;
  const mentionTokens = Array.from(labels.values(), (label) => `@${label}`);
  const tokens = text.trim().split(" ");
  if (tokens.at(-1) === `@${labels.get(agentId)}`) tokens.pop();
  const startIndex = tokens.findIndex((token) => !mentionTokens.includes(token));
  return tokens.slice(Math.max(startIndex, 0)).join(" ").trim();
}
