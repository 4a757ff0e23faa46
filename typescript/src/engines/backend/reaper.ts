/**
 * The watchdog script, which terminates a process tree. Its argument is the marker variable's name.
 *
 * It outlives the agent, so it does not import the SDK. Process groups and parent pids are not
 * sufficient, because coding agents start commands in new sessions, which leave orphan processes.
 */

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const GRACE_MS = 2000;
const POLL_MS = 20;
const MAX_KILL_ROUNDS = 5;

interface ProcessInfo {
  pid: number;
  parent: number;
  isMarked: boolean;
}

const markerEntry = `${process.argv[2]}=1`;

/** Returns an empty string if the process has exited, or belongs to another user. */
function readProcFile(pid: number, fileName: string): string {
  try {
    return readFileSync(`/proc/${pid}/${fileName}`, "latin1");
  } catch {
    return "";
  }
}

/** Parses proc_pid_stat(5). `statFields` starts at the file's third field. */
function readProcessStatus(pid: number) {
  const statText = readProcFile(pid, "stat");
  const statFields = statText.slice(statText.lastIndexOf(")") + 2).split(" ");
  return {
    pid,
    state: statFields[0],
    parent: Number(statFields[1]),
    startTime: Number(statFields[19]),
  };
}

/** Skips processes that started before the watchdog, because they cannot belong to the tree. */
function listProcessesOnLinux(): ProcessInfo[] {
  const { startTime } = readProcessStatus(process.pid);
  return readdirSync("/proc")
    .map(Number)
    .filter(Boolean)
    .map(readProcessStatus)
    .filter((status) => status.startTime >= startTime && status.state !== "Z")
    .map((status) => ({
      ...status,
      isMarked: readProcFile(status.pid, "environ").includes(markerEntry),
    }));
}

function listProcessesWithPs(): ProcessInfo[] {
  const options = { encoding: "latin1", maxBuffer: Infinity } as const;
  return execFileSync("ps", ["axeww", "-o", "pid=,ppid=,state=,command="], options)
    .split("\n")
    .flatMap((line) => {
      const [, pid, parent] = /^\s*(\d+)\s+(\d+)\s+[^Z\s]/.exec(line) ?? [];
      return pid
        ? { pid: Number(pid), parent: Number(parent), isMarked: line.includes(markerEntry) }
        : [];
    });
}

/** Returns the running processes that are marked or in `trackedPids`, and their descendants. */
function findProcessTree(trackedPids: ReadonlySet<number>): Set<number> {
  const processes = process.platform === "linux" ? listProcessesOnLinux() : listProcessesWithPs();
  const rootProcesses = processes.filter(({ pid, isMarked }) => isMarked || trackedPids.has(pid));
  const treePids = new Set(rootProcesses.map(({ pid }) => pid));
  for (const memberPid of treePids) {
    for (const { pid, parent } of processes) if (parent === memberPid) treePids.add(pid);
  }
  return treePids;
}

function sendSignal(pid: number, signal: string): void {
  try {
    process.kill(pid, signal);
  } catch {
    // Ignore the error: the process has already exited.
  }
}

// Send SIGTERM, then SIGKILL. Rescan each round, because an exiting process may spawn others.
let treePids = findProcessTree(new Set());
for (let roundIndex = 0; treePids.size && roundIndex <= MAX_KILL_ROUNDS; roundIndex += 1) {
  for (const pid of treePids) sendSignal(pid, roundIndex ? "SIGKILL" : "SIGTERM");
  const deadline = performance.now() + GRACE_MS;
  while (treePids.size && performance.now() < deadline) {
    await sleep(POLL_MS);
    treePids = findProcessTree(treePids);
  }
}
