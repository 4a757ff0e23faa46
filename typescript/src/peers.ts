/** Loading of optional peer dependencies, which the application installs. */

import { UnsupportedFeatureError } from "./errors.js";

/** Awaits `importPromise`. If the module is missing, the error names the `packages` to install. */
export async function importPeer<Module>(packages: string, importPromise: Promise<Module>) {
  try {
    return await importPromise;
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw cause;
    throw new UnsupportedFeatureError(
      `An optional peer dependency is not installed. Run: npm install ${packages}`,
      {
        cause,
      },
    );
  }
}
