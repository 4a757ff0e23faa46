"""Measure the agent's CPU time and peak memory with large files.

The platform stores 100 MB, but the file tools are for a model: in every SDK they send up to 1 MB,
and describe a large file instead of reading it. The text to send is in memory before the call.
"""

from hashlib import sha256
from types import SimpleNamespace

from band.local.store import files, messages, rooms
from tests.benchmarks.measure import Measure, Row
from tests.benchmarks.stub_agent import SDKS, generate_text, open_stub_agent, read_memory_megabytes

KILOBYTE_TEXT = "Grüße; " * 111 + "\n"
FILE_ARGUMENTS = {"content": KILOBYTE_TEXT, "filename": "note.txt", "mentions": ["you"]}
SEND_ROW = Row("CPU to send a 1 MB file, the most that a tool may", target=2)
PEAK_MEMORY_ROW = Row("Peak memory meanwhile", unit="MB")


def post_file(stub, room, size_bytes):
    """Post a file of `size_bytes` bytes as the user, and return its id."""
    store, content = stub.store, generate_text(size_bytes).encode()
    agent_mention = SimpleNamespace(id=stub.environment.agent.id, handle=None, kind="mention")
    with store.transaction():
        sender = rooms.find_member(
            store, room, store.accounts.get(stub.environment.platform.user.id)
        )
        stored_file = files.store_file(
            store, sender, "large.txt", content, sha256(content).hexdigest()
        )
        messages.post_text(store, sender, "Here it is.", [agent_mention], [stored_file["id"]])
    return stored_file["id"]


async def run_trial(trial):
    async with (
        open_stub_agent(trial.implementation) as stub_agent,
        stub_agent.open_turn(room := stub_agent.create_room()),
    ):
        for _ in range(5):
            await stub_agent.call_tool("send_room_file", copies=1000, **FILE_ARGUMENTS)
        samples_by_row = {SEND_ROW: stub_agent.cpu_times.pop("send_room_file")}
        for size_mb in (10, 100):
            size_kb = trial.select_size(size_mb * 1000, quick=2000)
            send_report = await stub_agent.try_call_tool(
                "send_room_file", copies=size_kb, **FILE_ARGUMENTS
            )
            file_id = post_file(stub_agent, room, size_kb * 1000)
            read_report = await stub_agent.try_call_tool("read_room_file", file_id=file_id)
            assert (send_report["ok"], read_report["ok"]) == (False, True)
            cpu_ms = send_report["cpu"] + read_report["cpu"]
            samples_by_row[
                Row(f"CPU to refuse a {size_mb} MB file and describe another", target=2)
            ] = [cpu_ms]
        return samples_by_row | {
            PEAK_MEMORY_ROW: [read_memory_megabytes(stub_agent.environment, "VmHWM")]
        }


MEASURE = Measure(run_trial, rounds=2, implementations=SDKS)
