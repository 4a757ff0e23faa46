"""Executes a flow's decisions in one room and persists the state of each run.

A turn sends its messages first and persists the state once, at the end. After a crash between the
two steps, the message is resumed with the previous state, and the runtime skips completed sends.
"""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from band.adapters.crewai_flow import rules
from band.adapters.crewai_flow.config import CrewAIFlowAdapterConfig
from band.adapters.crewai_flow.decisions import (
    PROVIDER,
    Delegate,
    DirectResponse,
    Failed,
    Synthesize,
    Waiting,
    create_flow_error,
    parse_decision,
)
from band.converters.crewai_flow import (
    CrewAIFlowSessionState,
    Delegation,
    Failure,
    Requester,
    Run,
    Synthesis,
)
from band.core.turn import Turn
from band.errors import BandError, ProviderUnavailableError, RoomExecutionStoppedError
from band.generated import texts
from band.generated.limits import MAX_EVENT_METADATA_BYTES
from band.protocol.redaction import redact
from band.protocol.truncation import truncate_middle
from band.tools.chat import MAX_FAILURE_CHARACTERS, AgentFailure, build_failure_event

logger = logging.getLogger(__name__)

# The remaining metadata bytes are reserved for the namespace key and an error.
MAX_STATE_BYTES = MAX_EVENT_METADATA_BYTES - 5 * MAX_FAILURE_CHARACTERS


@dataclass
class Coordinator:
    config: CrewAIFlowAdapterConfig
    namespace: str
    state: CrewAIFlowSessionState
    run_flow: Callable[[Turn, Run, dict[str, Run]], Awaitable[object]]

    async def respond(self, turn: Turn) -> None:
        message = turn.message
        for previous_run in self.state.runs.values():
            # The message was already handled but not acknowledged.
            if previous_run.last_message_id == message.id:
                if previous_run.error:
                    raise create_flow_error(previous_run.error.message, previous_run.error.code)
                return
        await self._expire_runs(turn)
        if (run := await self._resolve_run(turn)) is None:
            return
        try:
            result = await self.run_flow(turn, run, self.state.runs | {run.run_id: run})
            await self._execute_decision(turn, run, result)
        except (ProviderUnavailableError, RoomExecutionStoppedError):
            raise  # The message will be retried.
        except Exception as error:
            is_band_error = isinstance(error, BandError)
            text = str(error) if is_band_error else texts.turn_crashed(error=type(error).__name__)
            failure = _mark_failed(
                run, getattr(error, "code", None) if is_band_error else None, text
            )
            await self._persist_run(turn, run)
            raise create_flow_error(failure.message, failure.code) from error
        await self._persist_run(turn, run)

    async def _resolve_run(self, turn: Turn) -> Run | None:
        """Return a copy of the run that the message starts or resumes, or None to skip it."""
        message = turn.message
        matched_delegations = rules.match_reply(
            self.state.runs.values(), message.sender_id, message.content
        )
        if not matched_delegations:
            can_start = message.sender_type != "Agent" or self.config.accept_agent_initiated
            return self._create_run(turn) if can_start else None
        if len(matched_delegations) > 1:
            logger.warning("Message %s matches multiple delegations and is skipped.", message.id)
            for run in {
                run.run_id: run for run, _ in matched_delegations if not run.is_finished
            }.values():
                await self._persist_run(turn, run.model_copy(update={"status": "reply_ambiguous"}))
            return None
        [(original_run, matched_delegation)] = matched_delegations
        run = original_run.model_copy(deep=True)
        delegation = run.delegations[original_run.delegations.index(matched_delegation)]
        delegation.status, delegation.reply_message_id = "replied", message.id
        if run.is_finished:
            await self._persist_run(turn, run, is_turn_of_run=False)
            return None
        run.status = "reply_recorded"
        return run

    def _create_run(self, turn: Turn) -> Run:
        message, config = turn.message, self.config
        mentioned_ids = {mention.get("id") for mention in message.metadata.get("mentions") or ()}
        tagged_peer_keys = [
            rules.to_peer(participant).normalized_key
            for participant in turn.tools.room.roster.participants
            if participant.type == "Agent"
            and participant.id in mentioned_ids - {turn.tools.agent_id}
        ]
        return Run(
            room_id=message.room_id,
            run_id=message.id,
            parent_message_id=message.id,
            started_at=message.created_at,
            requester=Requester(
                id=message.sender_id, name=message.sender_name, type=message.sender_type
            ),
            join_policy=config.join_policy,
            sequential_chains={
                rules.get_peer_key(upstream_peer): rules.get_peer_key(downstream_peer)
                for upstream_peer, downstream_peer in config.sequential_chains.items()
            },
            tagged_peer_keys=[] if config.tagged_peer_policy == "off" else tagged_peer_keys,
        )

    async def _execute_decision(self, turn: Turn, run: Run, result: object) -> None:
        accepts_text = self.config.text_only_behavior == "fallback_send"
        match decision := parse_decision(result, accepts_text=accepts_text):
            case DirectResponse():
                await self._send_reply(turn, run, decision.content, decision.mentions)
            case Delegate():
                await self._handle_delegate(turn, run, decision)
            case Synthesize():
                await self._handle_synthesize(turn, run, decision)
            case Waiting():
                run.status = "waiting"
            case Failed():
                raise create_flow_error(decision.error.message, decision.error.code)

    async def _send_reply(self, turn: Turn, run: Run, content: str, mentions: list[str]) -> None:
        receipt = await turn.tools.send_message(content, mentions or [run.requester.id])
        run.status, run.buffered_syntheses = "finalized", []
        run.final_message_id = receipt.id if receipt else None

    async def _handle_synthesize(self, turn: Turn, run: Run, decision: Synthesize) -> None:
        if rules.can_finalize(run):
            content_parts = [
                *(synthesis.content for synthesis in run.buffered_syntheses),
                decision.content,
            ]
            await self._send_reply(turn, run, "\n\n".join(content_parts), decision.mentions)
            return
        run.status = "waiting"
        run.buffered_syntheses.append(
            Synthesis(source_message_id=turn.message.id, content=decision.content)
        )
        if len(run.model_dump_json().encode()) > MAX_STATE_BYTES:
            raise create_flow_error(texts.flow_too_large(limit=MAX_STATE_BYTES), "state_too_large")
        if not run.pending:  # No delegation is pending, so no reply will trigger the flow again.
            _post_warning(
                turn, texts.flow_held(peers=", ".join(rules.get_undelegated_peers(run))), "held"
            )

    async def _handle_delegate(self, turn: Turn, run: Run, decision: Delegate) -> None:
        if run.delegation_rounds >= (max_rounds := self.config.max_delegation_rounds):
            raise create_flow_error(
                texts.flow_too_many_rounds(limit=max_rounds), "max_delegation_rounds"
            )
        run.status = "delegated_pending"
        run.delegation_rounds += 1
        roster = turn.tools.room.roster
        # Resolve all targets before sending, so that an invalid name causes no partial delegation.
        recipient_lists = [
            await roster.resolve_mentions([assignment.target, *assignment.mentions])
            for assignment in decision.delegations
        ]
        other_runs = [
            other_run for other_run in self.state.runs.values() if other_run.run_id != run.run_id
        ]
        for assignment, recipients in zip(decision.delegations, recipient_lists, strict=True):
            id, target_participant = assignment.delegation_id, recipients[0]
            if any(delegation.delegation_id == id for delegation in run.pending):
                continue
            reference_tag = (
                rules.build_reference(run, id)
                if rules.find_pending_delegations([*other_runs, run], target_participant.id)
                else None
            )
            content = (
                f"{reference_tag} {assignment.content}" if reference_tag else assignment.content
            )
            receipt = await turn.tools.send_message(
                content, [participant.id for participant in recipients]
            )
            run.delegations.append(
                Delegation(
                    delegation_id=id,
                    target=rules.to_peer(target_participant),
                    ref=reference_tag,
                    delegation_message_id=receipt.id if receipt else None,
                )
            )

    async def _expire_runs(self, turn: Turn) -> None:
        """Expire runs by platform timestamps, so a timely reply is valid even if handled late."""
        for stored_run in list(self.state.runs.values()):
            if (
                stored_run.pending
                and turn.message.created_at - stored_run.started_at > self.config.max_run_age
            ):
                run = stored_run.model_copy(update={"delegations": []})
                if not stored_run.is_finished:
                    failure = _mark_failed(run, "max_run_age", texts.flow_expired(id=run.run_id))
                    _post_warning(turn, failure.message, failure.code)
                await self._persist_run(turn, run, is_turn_of_run=False)

    async def _persist_run(self, turn: Turn, run: Run, *, is_turn_of_run: bool = True) -> None:
        if is_turn_of_run:
            run.last_message_id = turn.message.id
        # Await the event instead of queuing it: after the next claim, this message is not resumed.
        await turn.tools.send_event(
            texts.flow_state(id=run.run_id, status=run.status),
            "task",
            {self.namespace: run.model_dump(mode="json")},
        )
        self.state.add(run)


def _mark_failed(run: Run, code: str | None, message: str) -> Failure:
    run.status, run.buffered_syntheses = "failed", []
    run.error = Failure(
        code=truncate_middle(code or "flow_error", 100),
        message=truncate_middle(redact(message), MAX_FAILURE_CHARACTERS),
    )
    return run.error


def _post_warning(turn: Turn, message: str, code: str) -> None:
    turn.tools.scope.post_event(
        "error", *build_failure_event(AgentFailure(PROVIDER, message, code))
    )
