"""Measure the latency that the ACP server adds to a prompt, with `session/new` if needed."""

from band.local.store import rooms
from tests.benchmarks.bridge_environment import (
    BRIDGE_IMPLEMENTATIONS,
    measure_bridge_overhead,
    start_bridge,
)
from tests.benchmarks.environment import ROUND_TRIP_SECONDS, open_environment
from tests.benchmarks.measure import Measure, Row
from tests.bridges.editor import Editor

NEW_ROW = Row("ACP server: delay added in a new session (40 ms)", target=2)
EXISTING_ROW = Row("ACP server: delay added in an existing session (40 ms)", target=2)


def add_peer(environment):
    """Add the peer to the newest room directly, because the vendor's server does not add it."""
    store = environment.platform._store
    [newest_room] = store.database.fetch_all(
        "SELECT id FROM rooms ORDER BY inserted_at DESC LIMIT 1"
    )
    with store.transaction():
        rooms.add_member(
            store, newest_room["id"], store.accounts.get(environment.agent.id), "member"
        )


async def run_trial(trial):
    async with (
        open_environment(ROUND_TRIP_SECONDS) as environment,
        start_bridge(environment, trial.implementation, BRIDGE="acp_server") as process,
    ):
        editor, session_ids = Editor(process.stdout, process.stdin), []

        async def send_prompt(*, is_new):
            if is_new:
                session_ids.append(await editor.open_session())
                add_peer(environment)
            return await editor.fetch_response(session_ids[-1], "How are things?")

        await editor.call_method("initialize", protocolVersion=1)
        await send_prompt(is_new=True)
        round_trip, samples_by_row = (
            await environment.measure_round_trip(),
            {NEW_ROW: [], EXISTING_ROW: []},
        )
        for _ in range(trial.select_size(7, quick=3)):
            for row in samples_by_row:
                prompt_request = send_prompt(is_new=row is NEW_ROW)
                samples_by_row[row].append(
                    await measure_bridge_overhead(environment, round_trip, prompt_request)
                )
        return samples_by_row


MEASURE = Measure(run_trial, implementations=BRIDGE_IMPLEMENTATIONS)
