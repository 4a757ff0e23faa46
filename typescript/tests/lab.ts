import { afterAll, beforeAll } from "vitest";
import { Lab } from "../src/testing/index.js";

/** The local platform shared by the tests of the file that calls `useLab`. */
export let lab: Lab;

export function useLab() {
  beforeAll(async () => {
    lab = await Lab.start();
  });
  afterAll(() => lab.close());
}
