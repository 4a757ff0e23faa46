"""Test the delivery rules and `RoomQueue` under random interleavings, with no I/O.

`Process` models the runtime's steps, and yields wherever the runtime awaits the platform. Set
BAND_MODEL_SEEDS to run more seeds, with `--timeout 0` for a long run.
"""

import os
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from band.generated.limits import ATTEMPT_INTERRUPTED, ATTEMPT_PAUSED
from band.generated.platform import Message
from band.protocol import queue
from band.protocol.delivery import Attempts, Step, choose_step, get_latest_claim_time
from band.protocol.messages import MIN_TIME
from band.protocol.queue import Job, RoomQueue

SEED_COUNT = int(os.environ.get("BAND_MODEL_SEEDS", "400"))
AGENT_ID = "agent"
# Use small limits, so that short simulations exceed them.
MAX_WAITING, MAX_FINISHED, PAGE_SIZE = 3, 2, 2
MAX_CRASHES = 5


class Platform:
    """One room's messages, attempts and replies."""

    def __init__(self):
        self.time = datetime(2030, 1, 1, tzinfo=UTC)
        self.sent_times, self.kinds, self.attempts = {}, {}, {}
        self.replies = []

    def advance_clock(self):
        self.time += timedelta(seconds=1)
        return self.time

    def add_message(self, kind):
        id = f"m{len(self.sent_times):03}"
        self.sent_times[id], self.kinds[id], self.attempts[id] = self.advance_clock(), kind, []
        return self.get_row(id)

    def get_status(self, id):
        return self.attempts[id][-1]["status"] if self.attempts[id] else None

    def get_row(self, id):
        delivery_status = {AGENT_ID: {"attempts": [dict(attempt) for attempt in self.attempts[id]]}}
        sent_time = self.sent_times[id].isoformat()
        return Message(id=id, inserted_at=sent_time, metadata={"delivery_status": delivery_status})

    def list_inbox(self, cursor):
        inbox_ids = [
            id for id in self.sent_times if id > cursor and self.get_status(id) != "success"
        ]
        return [self.get_row(id) for id in inbox_ids[:PAGE_SIZE]]

    def list_by_status(self, *statuses):
        return [self.get_row(id) for id in self.sent_times if self.get_status(id) in statuses]

    def claim_message(self, id):
        attempts = self.attempts[id]
        if self.get_status(id) != "processing":
            attempt_fields = {
                "status": "processing",
                "started_at": self.advance_clock().isoformat(),
            }
            attempts.append({"attempt_number": len(attempts) + 1, **attempt_fields})
        return len(attempts)

    def close_attempt(self, id, error=None):
        """Close the open attempt. Return False, which models HTTP 422, if there is none."""
        if self.get_status(id) != "processing":
            return False
        self.attempts[id][-1] |= {"status": "failed" if error else "success", "error": error}
        return True


class SimulatedCrashError(Exception):
    pass


class Process:
    def __init__(self, simulation):
        self.simulation, self.platform = simulation, simulation.platform
        self.queue = RoomQueue()
        self.is_stale = True
        self.unacknowledged_ids = []
        self.claimed_id = None
        self.resync_task = None
        self.worker_task = self.run_worker()

    def invalidate_queue(self):
        self.is_stale = True
        self.queue.clear()

    def start_resync(self):
        self.resync_task = self.resync_task or self.read_inbox()

    def iterate_pages(self):
        cursor = ""
        while rows := self.platform.list_inbox(cursor):
            yield rows
            cursor = rows[-1].id
            if self.queue.is_overflow(rows[-1]):
                yield self.platform.list_by_status("processing", "failed")
                return

    def read_inbox(self):
        self.is_stale, self.queue.overflow_time = False, None
        claimed_rows, latest_claim_time = [], MIN_TIME
        for rows in self.iterate_pages():
            yield
            for row in rows:
                attempts = Attempts.from_message(row, AGENT_ID)
                latest_claim_time = max(latest_claim_time, attempts.last_claim)
                if attempts.count == 0:
                    self.queue.enqueue(Job(row))
                elif (
                    attempts.is_open if attempts.is_terminal else not self.queue.is_tracked(row.id)
                ):
                    claimed_rows.append((row, attempts))
        latest_claim_time = max(
            latest_claim_time,
            get_latest_claim_time(self.platform.list_by_status("success"), AGENT_ID),
        )
        yield
        for row, attempts in claimed_rows:
            if attempts.is_terminal:
                self.queue.reopen(row.id)
            self.queue.enqueue(Job(row, choose_step(attempts, latest_claim_time), attempts))
        self.resync_task = None

    def run_worker(self):
        while True:
            if self.is_stale or (not self.queue and self.queue.overflow_time):
                self.start_resync()
            if not self.resync_task and (job := self.queue.pop()):
                yield from self.deliver_job(job)
                self.claimed_id = None
            yield

    def send_request(self, operation, *arguments):
        """Call `operation`, and retry while its response is lost."""
        yield
        response = operation(*arguments)
        while self.simulation.should_drop_response():
            yield
            response = operation(*arguments)
        yield
        return response

    def deliver_job(self, job):
        id, platform = job.message.id, self.platform
        if job.step is Step.ACKNOWLEDGE:
            self.unacknowledged_ids.append(id)
            return
        if not (yield from self.claim_message(job)):
            self.invalidate_queue()
            self.queue.untrack(id)
            return
        self.claimed_id = id
        if job.step is not Step.GIVE_UP:
            yield from self.run_handler(job)
        self.claimed_id = None
        if job.step is Step.GIVE_UP or platform.kinds[id] == "fails":
            yield from self.send_request(platform.close_attempt, id, "permanent failure")
            self.queue.mark_finished(id)
        else:
            self.unacknowledged_ids.append(id)

    def claim_message(self, job):
        id, platform = job.message.id, self.platform
        if job.step is Step.RESUME and job.attempts.is_open:
            was_open = yield from self.send_request(platform.close_attempt, id, ATTEMPT_INTERRUPTED)
            if not was_open:
                return False
        attempt_number = yield from self.send_request(platform.claim_message, id)
        return job.step is not Step.RUN or attempt_number == 1

    def run_handler(self, job):
        id, platform = job.message.id, self.platform
        assert not self.simulation.has_ended(id), f"{id} ran again after a terminal attempt"
        if platform.kinds[id] == "crashes":
            self.simulation.crash_counts[id] += 1
            raise SimulatedCrashError
        start_time = (
            job.attempts.first_claim if job.step is Step.RESUME else platform.advance_clock()
        )
        # Every turn sends identical texts, so `start_time` identifies this turn's previous replies.
        previous_replies = [
            text for sent_time, _, text in platform.replies if sent_time >= start_time
        ]
        for text in ("first", "second"):
            yield
            if text not in previous_replies:
                platform.replies.append((platform.advance_clock(), id, text))
        yield


class Simulation:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.platform = Platform()
        self.process = Process(self)
        self.late_frames = []
        self.out_of_order_ids = set()
        self.crash_counts = Counter()
        self.is_fault_free = False

    def should_drop_response(self):
        return not self.is_fault_free and self.random.random() < 0.1

    def has_ended(self, id):
        return any(
            attempt["status"] == "success" or attempt.get("error") == "permanent failure"
            for attempt in self.platform.attempts[id]
        )

    def receive_message(self):
        [kind] = self.random.choices(["replies", "fails", "crashes"], [16, 3, 1])
        [frame_delivery_mode] = self.random.choices(
            ["prompt", "repeated", "late", "missing"], [6, 2, 1, 1]
        )
        row = self.platform.add_message(kind)
        if frame_delivery_mode in ("prompt", "repeated"):
            self.process.queue.enqueue(Job(row, was_pushed=True))
        else:
            self.out_of_order_ids.add(row.id)
        if frame_delivery_mode in ("repeated", "late"):
            self.late_frames.append(row)

    def push_late_frame(self):
        if self.late_frames:
            row = self.late_frames.pop(self.random.randrange(len(self.late_frames)))
            self.process.queue.enqueue(Job(row, was_pushed=True))

    def step_worker(self):
        try:
            next(self.process.worker_task)
        except SimulatedCrashError:
            self.crash_process()

    def step_resync(self):
        next(self.process.resync_task or iter(()), None)

    def acknowledge_message(self):
        if pending_ids := self.process.unacknowledged_ids:
            id = self.random.choice(pending_ids)
            self.platform.close_attempt(id)
            if not self.should_drop_response():
                pending_ids.remove(id)
                self.process.queue.mark_finished(id)

    def trigger_resync(self):
        self.process.start_resync()

    def reconnect_socket(self):
        self.process.invalidate_queue()

    def crash_process(self):
        self.process, self.late_frames = Process(self), []

    def shut_down_process(self):
        if self.process.claimed_id:
            self.platform.close_attempt(self.process.claimed_id, ATTEMPT_PAUSED)
        self.crash_process()

    def run(self):
        rare_actions = [
            self.receive_message,
            self.push_late_frame,
            self.trigger_resync,
            self.reconnect_socket,
            self.crash_process,
            self.shut_down_process,
        ]
        frequent_actions = [self.step_worker, self.step_resync, self.acknowledge_message]
        action_weights = [self.random.uniform(0, max_weight) for max_weight in (8, 2, 1, 1, 3, 1)]
        action_weights += [40, 20, self.random.choice([0.5, 10])]
        for action in self.random.choices(rare_actions + frequent_actions, action_weights, k=300):
            action()
            assert len(self.process.queue) <= MAX_WAITING, f"queue length exceeds {MAX_WAITING}"
        self.is_fault_free = True
        for _ in range(200):
            self.trigger_resync()
            for action in frequent_actions * 30:
                action()
            if all(self.is_terminal(id) for id in self.platform.sent_times):
                return
        raise AssertionError("Messages are still not terminal after 200 resyncs")

    def is_terminal(self, id):
        return self.has_ended(id) and self.platform.get_status(id) != "processing"

    def verify_invariants(self):
        platform = self.platform
        for id, message_kind in platform.kinds.items():
            reply_texts = [text for _, message_id, text in platform.replies if message_id == id]
            attempt_errors = [attempt.get("error") for attempt in platform.attempts[id]]
            # Add 1 for the last crash, whose attempt is recorded as "permanent failure".
            crash_count = attempt_errors.count(ATTEMPT_INTERRUPTED) + 1
            was_given_up = "permanent failure" in attempt_errors and crash_count >= MAX_CRASHES
            assert self.crash_counts[id] <= MAX_CRASHES, f"{id} caused over {MAX_CRASHES} crashes"
            assert len(reply_texts) == len(set(reply_texts)), (
                f"{id} has duplicate replies: {reply_texts}"
            )
            assert was_given_up or reply_texts == ["first", "second"], (
                f"{id} has replies {reply_texts}"
            )
            if message_kind == "fails":
                assert "permanent failure" in attempt_errors, (
                    f"{id} has no permanent failure: {attempt_errors}"
                )
        message_ids = [message_id for _, message_id, _ in platform.replies]
        for index, message_id in enumerate(message_ids):
            is_in_order = (
                message_id == max(message_ids[: index + 1]) or message_id in self.out_of_order_ids
            )
            assert is_in_order, f"{message_id} got its reply out of order"


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(queue, "MAX_WAITING_MESSAGES", MAX_WAITING)
    monkeypatch.setattr(queue, "MAX_FINISHED_IDS", MAX_FINISHED)


def test_every_message_gets_one_reply_in_order_for_any_interleaving():
    assert SEED_COUNT > 0, "BAND_MODEL_SEEDS must be positive."
    for seed in range(SEED_COUNT):
        simulation = Simulation(seed)
        try:
            simulation.run()
            simulation.verify_invariants()
        except AssertionError as error:
            error.add_note(f"Seed {seed}")
            raise
