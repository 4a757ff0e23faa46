"""A script that terminates a process tree when the agent requests it or exits.

It outlives the agent, so it runs as a file and does not import the SDK. Its argument is the name
of the tree's marker environment variable. Process groups and parent pids are not sufficient,
because coding agents start commands in new sessions, which leave orphan processes.
"""

import sys
import time
from contextlib import suppress

import psutil

GRACE_SECONDS = 2.0
POLL_SECONDS = 0.02
MAX_KILL_ROUNDS = 5


def find_process_tree(marker_variable: str) -> set[psutil.Process]:
    """Return the processes whose environment has `marker_variable`, and all their descendants."""
    start_time = psutil.Process().create_time()
    tree_processes: set[psutil.Process] = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if (
                process not in tree_processes
                and process.create_time() >= start_time
                and marker_variable in process.environ()
            ):
                tree_processes.update([process, *process.children(recursive=True)])
    return tree_processes


def is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def terminate_process_tree(marker_variable: str) -> None:
    """Send SIGTERM, then SIGKILL. Rescan each round: an exiting process may spawn others."""
    processes: set[psutil.Process] = set()
    for send_signal in [psutil.Process.terminate] + [psutil.Process.kill] * MAX_KILL_ROUNDS:
        processes = set(filter(is_running, processes | find_process_tree(marker_variable)))
        if not processes:
            return
        for process in processes:
            with suppress(psutil.Error):
                send_signal(process)
        deadline = time.monotonic() + GRACE_SECONDS
        while any(map(is_running, processes)) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)


if __name__ == "__main__":
    sys.stdin.buffer.read(1)  # Blocks until the agent writes a byte, or EOF if it was killed.
    terminate_process_tree(sys.argv[1])
