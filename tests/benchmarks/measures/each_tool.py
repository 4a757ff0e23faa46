"""Measure the agent's CPU time per call of each tool, with small and ten times larger inputs."""

from statistics import median

from band.local.store import contacts
from tests.benchmarks.measure import Measure, Row
from tests.benchmarks.stub_agent import SDKS, generate_text, open_stub_agent
from tests.mcp.tour import MEMORY_KIND, call_all_tools

SIZES = {"200 B texts, lists of 5": (200, 5), "2 KB texts, lists of 50": (2000, 50)}


async def measure_cpu_by_tool(implementation, text, count, iteration_count):
    async with open_stub_agent(implementation) as stub_agent:
        store = stub_agent.store
        agent = store.accounts.get(stub_agent.environment.agent.id)

        def create_contact_request(name):
            account = stub_agent.create_peer(name)
            with store.transaction():
                contacts.create_request(store, account, agent, "Hello")
            return account.handle

        room = stub_agent.create_room(
            [stub_agent.create_peer(f"Member {index}") for index in range(count)]
        )
        async with stub_agent.open_turn(room):
            for index in range(count):
                create_contact_request(f"Waiting {index}")
                contact_handle = create_contact_request(f"Friend {index}")
                await stub_agent.call_tool(
                    "respond_contact_request", action="approve", handle=contact_handle
                )
                await stub_agent.call_tool(
                    "store_memory", content=text, thought="Said so", **MEMORY_KIND
                )
                await stub_agent.call_tool("create_task", subject="Report back", detail=text)
        for iteration_index in range(iteration_count):
            peer_handle = stub_agent.create_peer(f"Peer {iteration_index}").handle
            async with stub_agent.open_turn(room):
                await call_all_tools(
                    stub_agent.call_tool,
                    text,
                    peer_handle,
                    create_contact_request(f"Applicant {iteration_index}"),
                )
        del stub_agent.cpu_times["arrival"]
        return {
            tool: median(cpu_times[-iteration_count:])
            for tool, cpu_times in stub_agent.cpu_times.items()
        }


async def run_trial(trial):
    samples_by_row = {}
    for size_label, (text_size, list_length) in SIZES.items():
        cpu_times = await measure_cpu_by_tool(
            trial.implementation,
            generate_text(text_size),
            list_length,
            trial.select_size(9, quick=1),
        )
        samples_by_row[Row(f"CPU of the median tool, {size_label}", target=2)] = list(
            cpu_times.values()
        )
        samples_by_row[Row(f"CPU of the slowest tool, {size_label}", target=2)] = [
            max(cpu_times.values())
        ]
    return samples_by_row


MEASURE = Measure(run_trial, rounds=2, implementations=SDKS)
