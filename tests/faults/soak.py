"""Soak test: one run with random faults and kills, and one without kills that measures memory.

python -m tests.faults.soak --help
"""

import argparse
import asyncio
import random
import signal
import sys
import time
from collections import Counter
from contextlib import suppress

from band.generated import texts
from band.protocol.delivery import MAX_CRASHES
from tests.faults.checker import (
    RESUMABLE_ERRORS,
    get_expected_outcome,
    verify_room,
    wait_until_terminal,
)
from tests.faults.environment import COMMANDS, open_environment, wait_until

SCRIPTS = {
    "say first": 12,
    "think; say first; look; say second": 4,
    "say same; say same": 2,
    "say first; sleep 0.2; say second": 1,
    "say first; raise": 1,
}
REQUEST_FAULTS = {
    "503": (0.002, lambda rule: rule.respond(503)),
    "429": (0.003, lambda rule: rule.respond(429)),
    "proxy page": (0.001, lambda rule: rule.respond(502, "<html>")),
    "reset": (0.002, lambda rule: rule.reset()),
    "timeout": (0.0001, lambda rule: rule.hang()),
    "slow request": (0.003, lambda rule: rule.delay(0.5)),
}
MAX_UNACKNOWLEDGED = 1000
MAX_MEMORY_GROWTH = 0.10
PROGRESS_TIMEOUT_SECONDS = 180
PROGRESS_SECONDS = 30
CRASH_LIMIT_ERROR = texts.crash_limit_exceeded(count=MAX_CRASHES)


class Soak:
    def __init__(self, env, seed):
        self.env = env
        self.rng = random.Random(seed)
        self.fault_counts = Counter()
        self._sent_count = 0
        self._acknowledged_paths = set()

    async def create_rooms_and_start(self, room_count):
        for _ in range(room_count):
            await self.env.create_room()
        await self.env.start_agent()

    async def send_messages(self, count):
        """Send `count` more messages, and wait until all are acknowledged."""
        for _ in range(count):
            await self._wait_until_acknowledged(self._sent_count - MAX_UNACKNOWLEDGED)
            [script] = self.rng.choices(list(SCRIPTS), list(SCRIPTS.values()))
            await self._select_random_room().say(f"m{self._sent_count}: {script}")
            self._sent_count += 1
        await self._wait_until_acknowledged(self._sent_count)

    async def _wait_until_acknowledged(self, count):
        while (acknowledged_count := self._count_acknowledged()) < count:
            await wait_until(
                lambda: self._count_acknowledged() > acknowledged_count,
                "any progress",
                PROGRESS_TIMEOUT_SECONDS,
            )

    async def print_progress_forever(self):
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            print(
                f"  {self._sent_count} sent, {self._count_acknowledged()} acknowledged", flush=True
            )

    def _count_acknowledged(self):
        """Count acknowledgement requests. The request log is faster to read than the rooms."""
        request_log = self.env.platform.requests
        for request in request_log:
            path, _, last_segment = request.path.rpartition("/")
            error = request.body.get("error") if last_segment == "failed" and request.body else None
            if last_segment == "processed" or error not in (None, *RESUMABLE_ERRORS):
                self._acknowledged_paths.add(path)
        # Retain `/failed` requests whose body has not arrived, to check them on the next call.
        request_log[:] = [
            pending_request
            for pending_request in request_log
            if pending_request.path.endswith("/failed") and pending_request.body is None
        ]
        return len(self._acknowledged_paths)

    async def wait_for_rooms(self):
        for room in self.env.lab.rooms:
            await wait_until_terminal(room)

    def inject_request_faults(self):
        """Fail or delay about one request in fifty, before or after it is persisted."""
        for name, (probability, inject_fault) in REQUEST_FAULTS.items():

            def should_inject(request, name=name, probability=probability):
                is_hit = self.rng.random() < probability
                self.fault_counts[name] += is_hit
                return is_hit

            for is_after_persist in [False] if name == "429" else [False, True]:
                bot_id, fault_injector = self.env.bot_id, self.env.faults
                inject_fault(
                    fault_injector.on_request(
                        agent=bot_id, after=is_after_persist, times=None, where=should_inject
                    )
                )

    async def inject_socket_faults_forever(self):
        fault_injector, bot_id = self.env.faults, self.env.bot_id
        socket_faults = {
            "repeated frame": lambda: fault_injector.on_push(agent=bot_id).repeat().delay(1),
            "lost channel": lambda: fault_injector.lose_channel(
                f"chat_room:{self._select_random_room().id}"
            ),
            "dropped socket": lambda: fault_injector.drop_socket(bot_id),
        }
        while True:
            await asyncio.sleep(self.rng.uniform(0, 0.5))
            [name] = self.rng.choices(list(socket_faults), [20, 10, 1])
            with suppress(LookupError):  # The agent is reconnecting and has no socket.
                socket_faults[name]()
                self.fault_counts[name] += 1

    async def kill_process_forever(self, seconds):
        while True:
            await asyncio.sleep(self.rng.uniform(0.5 * seconds, 1.5 * seconds))
            process = self.env.process
            assert process.is_alive, "The agent process exited before it was signalled"
            [kill_signal] = self.rng.choices([signal.SIGKILL, signal.SIGTERM], [4, 1])
            process.send_signal(kill_signal)
            await process.wait_for_exit()
            self.fault_counts[kill_signal.name] += 1
            await self.env.start_agent()

    def _select_random_room(self):
        return self.rng.choice(self.env.lab.rooms)

    def count_invalid_rooms(self):
        invalid_count = 0
        for room in self.env.lab.rooms:
            try:
                verify_room(self.env, room, overrides=self._get_crash_overrides(room))
            except AssertionError as error:
                invalid_count += 1
                print(f"Room {room.id}: {error}", file=sys.stderr)
        return invalid_count

    def _get_crash_overrides(self, room):
        """Return overrides for messages failed after five kills, with their partial replies."""
        outcome_by_label, timeline = {}, room.timeline
        for line in timeline.by("You"):
            if CRASH_LIMIT_ERROR in str(line.metadata):
                self.fault_counts["given up after five kills"] += 1
                message_label = line.text.partition(":")[0]
                reply_count = sum(reply.startswith(f"{message_label} ") for reply in room.replies)
                outcome_by_label[message_label] = (
                    get_expected_outcome(line.text)[0][:reply_count],
                    True,
                )
        return outcome_by_label


async def run_with_background_tasks(operation, *background_coroutines):
    async with asyncio.TaskGroup() as task_group:
        background_tasks = [
            task_group.create_task(coroutine) for coroutine in background_coroutines
        ]
        operation_result = await operation
        for task in background_tasks:
            task.cancel()
    return operation_result


async def run_with_kills(soak, options):
    kill_loop = soak.kill_process_forever(options.kill_seconds)
    await run_with_background_tasks(
        soak.send_messages(options.messages), soak.inject_socket_faults_forever(), kill_loop
    )
    await soak.env.process.kill()  # The last restart may have been cancelled midway.
    await soak.env.start_agent()
    return True


async def run_without_kills(soak, options):
    memory_mb, warm_up_count = [], options.messages // 10
    for message_count in (warm_up_count, options.messages - warm_up_count):
        await run_with_background_tasks(
            soak.send_messages(message_count), soak.inject_socket_faults_forever()
        )
        await soak.wait_for_rooms()
        memory_mb.append((await soak.env.process.get_status())["memory"] / 1e6)
    warm_mb, final_mb = memory_mb
    growth_ratio = final_mb / warm_mb - 1
    print(
        f"  {warm_mb:.1f} MB after {warm_up_count} turns, "
        f"then {final_mb:.1f} MB ({growth_ratio:+.1%})"
    )
    return growth_ratio <= MAX_MEMORY_GROWTH


RUNS = {"kills": run_with_kills, "memory": run_without_kills}


async def run_soak(language, name, options):
    print(f"{language}, {name}: {options.messages} messages in {options.rooms} rooms", flush=True)
    start_time = time.monotonic()
    async with open_environment(language) as env:
        soak_run = Soak(env, options.seed)
        await soak_run.create_rooms_and_start(options.rooms)
        soak_run.inject_request_faults()
        has_passed = await run_with_background_tasks(
            RUNS[name](soak_run, options), soak_run.print_progress_forever()
        )
        env.faults.clear()
        await soak_run.wait_for_rooms()
        invalid_count = soak_run.count_invalid_rooms()
    print(
        "  "
        + ", ".join(
            f"{fault_count} {fault_name}"
            for fault_name, fault_count in soak_run.fault_counts.most_common()
        )
    )
    elapsed_s = time.monotonic() - start_time
    print(
        f"  {invalid_count} rooms with a lost, duplicated or misordered reply, in {elapsed_s:.0f} s"
    )
    return has_passed and not invalid_count


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults.soak", description=__doc__)
    parser.add_argument("--language", choices=list(COMMANDS), help="default: both")
    parser.add_argument("--run", choices=list(RUNS), help="default: both")
    parser.add_argument("--messages", type=int, default=20_000)
    parser.add_argument("--rooms", type=int, default=200)
    parser.add_argument("--kill-seconds", type=float, default=5, help="mean time between kills")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    soak_results = [
        asyncio.run(run_soak(language, name, options))
        for language in ([options.language] if options.language else COMMANDS)
        for name in ([options.run] if options.run else RUNS)
    ]
    return 0 if all(soak_results) else 1


if __name__ == "__main__":
    sys.exit(main())
