/** The indicator that shows people an agent is working. */

import { waitForCompletion } from "../concurrency.js";
import { BandSdkError, ignoreErrors, RoomExecutionStoppedError } from "../errors.js";
import type { RoomState } from "./room-state.js";

// A quicker turn shows nothing, and so costs no requests.
const SHOW_AFTER_MS = 500;

/** Shows the indicator until the result is called. Its answers also reveal a missed stop. */
export function showWorking(room: RoomState, onStopped: (reason: Error) => void): () => void {
  const { config, background } = room.context;
  if (!config.enableWorkingState) return () => {};
  const done = Promise.withResolvers<void>();
  let isDone = false;

  const keepAlive = async () => {
    const maxSeconds = config.maxWorkingStateSeconds ?? Number.POSITIVE_INFINITY;
    const deadline = performance.now() + maxSeconds * 1000;
    while (!isDone && performance.now() < deadline) {
      const isShown = await report(room, true);
      if (isShown === false && !isDone) onStopped(new RoomExecutionStoppedError(room.client.id));
      const wait = Math.min(config.workingKeepAliveSeconds * 1000, deadline - performance.now());
      await waitForCompletion(wait, done.promise);
    }
    await report(room, false);
  };

  const timer = setTimeout(() => background.spawn(keepAlive()), SHOW_AFTER_MS);
  return () => {
    clearTimeout(timer);
    isDone = true;
    done.resolve();
  };
}

/** What the platform says the state is. The indicator is never worth a retry. */
async function report({ context, client }: RoomState, working: boolean): Promise<unknown> {
  const options = {
    timeoutMs: context.config.workingRequestTimeoutSeconds * 1000,
    retryTimeoutMs: 0,
  };
  const answer = await context.rest
    .post(`${client.path}/activity`, { working }, options)
    .catch(ignoreErrors(BandSdkError));
  return answer?.working;
}
