/** Settings of the runtime. */

import { ValidationError } from "../errors.js";
import { REQUEST_TIMEOUT_MS } from "../platform/rest.js";

export interface AgentConfig {
  /** Serve the rooms that the agent is already in, and not only those it is added to. */
  autoSubscribeExistingRooms?: boolean;
}

/** How rooms and turns are run. */
export interface SessionSettings {
  enableContextHydration: boolean;
  /** Keep each room's history between turns, rather than read it before each. */
  enableContextCache: boolean;
  /** A history that no turn has used for this long is read again. With 0 it never is. */
  contextCacheTtlSeconds: number;
  maxContextMessages: number;
  /** Attempts at a message whose handler throws, in all. */
  maxMessageRetries: number;
  reportTurnFailuresToRoom: boolean;

  maxCycleSeconds: number | null;
  maxToolCalls: number;
  maxAgentDepth: number;
  maxAgentTurns: number;

  idleResyncSeconds: number;
  idleResyncMaxSeconds: number;
  stoppedResyncSeconds: number | null;
  idleReleaseSeconds: number;
  requestTimeoutSeconds: number;

  enableWorkingState: boolean;
  workingKeepAliveSeconds: number;
  workingRequestTimeoutSeconds: number;
  maxWorkingStateSeconds: number | null;
}

export type SessionConfig = Partial<SessionSettings>;

interface Rule {
  expected: string;
  holds(value: unknown): boolean;
}

const FLAG: Rule = { expected: "true or false", holds: (value) => typeof value === "boolean" };
const SECONDS: Rule = {
  expected: "a number above 0",
  holds: (value) => Number.isFinite(value) && Number(value) > 0,
};
const SECONDS_OR_NULL: Rule = {
  expected: `${SECONDS.expected}, or null`,
  holds: (value) => value === null || SECONDS.holds(value),
};

function wholeNumber(least: number, most = 2 ** 32 - 1): Rule {
  return {
    expected: `a whole number from ${least} to ${most}`,
    holds: (value) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most,
  };
}

const FIELDS: { [Name in keyof SessionSettings]: [SessionSettings[Name], Rule] } = {
  enableContextHydration: [true, FLAG],
  enableContextCache: [true, FLAG],
  contextCacheTtlSeconds: [300, wholeNumber(0)],
  maxContextMessages: [100, wholeNumber(1, 100)],
  maxMessageRetries: [1, wholeNumber(0)],
  reportTurnFailuresToRoom: [true, FLAG],
  maxCycleSeconds: [1800, SECONDS_OR_NULL],
  maxToolCalls: [200, wholeNumber(1)],
  maxAgentDepth: [50, wholeNumber(1)],
  maxAgentTurns: [1000, wholeNumber(1)],
  idleResyncSeconds: [60, SECONDS],
  idleResyncMaxSeconds: [120, SECONDS],
  stoppedResyncSeconds: [null, SECONDS_OR_NULL],
  idleReleaseSeconds: [1800, SECONDS],
  requestTimeoutSeconds: [REQUEST_TIMEOUT_MS / 1000, SECONDS],
  enableWorkingState: [true, FLAG],
  workingKeepAliveSeconds: [3, SECONDS],
  workingRequestTimeoutSeconds: [2, SECONDS],
  maxWorkingStateSeconds: [null, SECONDS_OR_NULL],
};

// The platform hides the working indicator when it has not been renewed for this long.
const WORKING_STATE_SECONDS = 10;

export function resolveSessionConfig(given: SessionConfig = {}): SessionSettings {
  const refuse = (problem: string) => new ValidationError(`sessionConfig.${problem}.`);
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(FIELDS, name));
  if (unknown) throw refuse(`${unknown} is not one of: ${Object.keys(FIELDS).join(", ")}`);
  const entries = Object.entries(FIELDS).map(([name, [fallback, rule]]) => {
    const { [name as keyof SessionConfig]: value = fallback } = given;
    if (!rule.holds(value)) throw refuse(`${name} must be ${rule.expected}`);
    return [name, value];
  });
  const settings: SessionSettings = Object.fromEntries(entries);

  const { workingKeepAliveSeconds: keepAlive, workingRequestTimeoutSeconds: timeout } = settings;
  if (keepAlive >= WORKING_STATE_SECONDS / 2) {
    throw refuse(`workingKeepAliveSeconds must be below ${WORKING_STATE_SECONDS / 2}`);
  }
  if (timeout >= keepAlive || keepAlive + 2 * timeout >= WORKING_STATE_SECONDS) {
    throw refuse(
      "workingRequestTimeoutSeconds must be below workingKeepAliveSeconds, " +
        `and twice it plus the keep-alive below ${WORKING_STATE_SECONDS}`,
    );
  }
  return settings;
}
