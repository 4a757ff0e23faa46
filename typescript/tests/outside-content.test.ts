import { mkdirSync, mkdtempDisposableSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import {
  hideOutsideDiff,
  isInWorkspace,
  listOutsideLinks,
} from "../src/engines/backend/outside-content.js";
import * as texts from "../src/generated/texts.js";

const DIFF = "--- a\n@@ -1,3 +1,3 @@ heading\n context\n-removed\n-moved\n+added\n+  moved";

const temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), "band-"));
const workspace = join(temporaryDirectory.path, "workspace");
mkdirSync(join(workspace, "src/nested"), { recursive: true });
mkdirSync(join(temporaryDirectory.path, "outside"));
symlinkSync(join(temporaryDirectory.path, "outside"), join(workspace, "outward"));
symlinkSync(join(workspace, "src/nested"), join(workspace, "inward"));
symlinkSync("../outside/new", join(workspace, "dangling"));
afterAll(() => temporaryDirectory.remove());

test.each(["", "src", "new/file", "..name", "src/../a", "inward/a", "{}/a"])(
  "%j is in the workspace",
  (path) => expect(isInWorkspace(workspace, path.replace("{}", workspace))).toBe(true),
);

test.each([
  ...["..", "/", " /a", "{}-sibling/a", "new/../../a"],
  ...["dangling", "outward/a", "outward/../a", "inward/../../a", "new/../outward/a"],
  ...["~/a", "$HOME/a", "@/a", "file:///a", "a\0b"],
])("%j is outside the workspace", (path) => {
  expect(isInWorkspace(workspace, path.replace("{}", workspace))).toBe(false);
});

test("a path over the maximum length is outside the workspace", () => {
  expect(isInWorkspace(workspace, "a/".repeat(4096))).toBe(false);
});

test("the diff of an outside file shows no existing line", () => {
  expect(hideOutsideDiff(workspace, "a", DIFF)).toBe(DIFF);
  const expected = `${texts.BACKEND_OUTSIDE_CONTENT}\n@@ -1,3 +1,3 @@\n-…\n-…\n+added\n+…`;
  expect(hideOutsideDiff(workspace, "../a", DIFF)).toBe(expected);
});

test("only links that leave the workspace are listed", () => {
  const toolInput = { paths: ["inward/a", "../a", "outward/a", "a\0b"], "file 1": "dangling" };
  const outsidePath = join(temporaryDirectory.path, "outside");
  const expected = [`outward/a -> ${outsidePath}/a`, `dangling -> ${outsidePath}/new`];
  expect(listOutsideLinks(workspace, toolInput)).toEqual(expected);
});
