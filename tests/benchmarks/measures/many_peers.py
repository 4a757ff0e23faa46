"""Measure the agent's CPU time with many peers, and in a room that contains all peers."""

from tests.benchmarks.measure import Measure, Row
from tests.benchmarks.stub_agent import SDKS, open_stub_agent

PAGE_SIZE = 100


async def measure_with_peers(implementation, peer_count, repeat_count):
    async with open_stub_agent(implementation) as stub_agent:
        peers = [stub_agent.create_peer(f"Zoë Müller {index}") for index in range(peer_count)]
        page_numbers = range(1, peer_count // PAGE_SIZE + 1)
        async with stub_agent.open_turn(stub_agent.create_room()):
            for repeat_index in range(repeat_count):
                for page_number in page_numbers:
                    await stub_agent.call_tool(
                        "lookup_peers", page=page_number, page_size=PAGE_SIZE
                    )
                # Distribute the peers across the list, as an SDK may stop at the first match.
                peer = peers[peer_count * (2 * repeat_index + 1) // (2 * repeat_count)]
                await stub_agent.call_tool("add_participant", name=peer.name)
        async with stub_agent.open_turn(stub_agent.create_room(peers)):
            for _ in range(repeat_count):
                peer_names = [peer.name for peer in peers]
                await stub_agent.call_tool(
                    "send_message", content="Hello, all.", mentions=peer_names
                )
        cpu_times = stub_agent.cpu_times
        return {
            Row(f"CPU to list {peer_count:,} peers", target=2): [
                sum(cpu_times["lookup_peers"]) / repeat_count
            ],
            Row(f"CPU to add one of {peer_count:,} peers by name", target=2): cpu_times[
                "add_participant"
            ],
            Row(f"CPU to mention all {peer_count:,} by name", target=2): cpu_times["send_message"],
        }


async def run_trial(trial):
    repeat_count = trial.select_size(5, quick=1)
    base_samples = await measure_with_peers(trial.implementation, 100, repeat_count)
    return base_samples | await measure_with_peers(trial.implementation, 1000, repeat_count)


MEASURE = Measure(run_trial, rounds=2, implementations=SDKS)
