/** The working directory of a room's coding agent. */

import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { ValidationError } from "../../errors.js";

const DIRECTORY_NAME = /^[\w-]{1,128}$/;

export type WorkspaceResolver = (roomId: string) => string;

/** Returns a `workspaceForRoom` that maps each room to the directory `<root>/<room id>`. */
export function createRoomWorkspaceResolver(root: string): WorkspaceResolver {
  const rootDirectory = resolve(root);
  return (roomId) => {
    const path = join(rootDirectory, roomId);
    const isOutsideRoot = () =>
      existsSync(path) && dirname(realpathSync(path)) !== realpathSync(rootDirectory);
    if (!DIRECTORY_NAME.test(roomId) || isOutsideRoot()) {
      throw new ValidationError(`roomId "${roomId}" resolves to a workspace outside its root.`);
    }
    return path;
  };
}

/** Returns the default root of an agent's workspaces, which is the same as in the Python SDK. */
export function getDefaultWorkspaceRoot(agentId: string): string {
  const { XDG_DATA_HOME, LOCALAPPDATA } = process.env;
  const defaultDataPath =
    process.platform === "darwin" ? "Library/Application Support" : ".local/share";
  const dataDirectory = LOCALAPPDATA
    ? join(LOCALAPPDATA, "band")
    : XDG_DATA_HOME || join(homedir(), defaultDataPath);
  return join(dataDirectory, "band", "workspaces", agentId);
}

/** Creates each room's directory on first use. It is never deleted or shared between rooms. */
export class Workspaces {
  readonly #roomIds = new Map<string, string>();

  claimDirectory(roomId: string, resolver: WorkspaceResolver): string {
    const requestedPath = resolver(roomId);
    if (typeof requestedPath !== "string" || !isAbsolute(requestedPath)) {
      throw new ValidationError(
        `workspaceForRoom must return an absolute path, but did not for "${roomId}".`,
      );
    }
    mkdirSync(requestedPath, { recursive: true, mode: 0o700 });
    const path = realpathSync(requestedPath);
    if ((this.#roomIds.get(path) ?? roomId) !== roomId) {
      throw new ValidationError(
        `workspaceForRoom returned another room's directory for "${roomId}". ` +
          "Return a unique path for each room.",
      );
    }
    this.#roomIds.set(path, roomId);
    return path;
  }
}
