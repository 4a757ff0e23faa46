"""Pure functions that match messages to runs and decide when a run can be finalized."""

from collections.abc import Iterable
from hashlib import sha256

from band.converters.crewai_flow import Delegation, Peer, Run
from band.generated.platform import Participant
from band.protocol.mentions import get_mention_label


def get_peer_key(handle: str) -> str:
    return handle.lstrip("@").rpartition("/")[2].lower()


def to_peer(participant: Participant) -> Peer:
    return Peer(
        participant_id=participant.id,
        handle=participant.handle,
        normalized_key=get_peer_key(get_mention_label(participant)),
    )


def build_reference(run: Run, delegation_id: str) -> str:
    """Return a deterministic reference tag, so that a resumed turn's send is deduplicated."""
    return f"[ref:{sha256(f'{run.run_id} {delegation_id}'.encode()).hexdigest()[:8]}]"


def find_pending_delegations(runs: Iterable[Run], peer_id: str) -> list[tuple[Run, Delegation]]:
    """Return the pending delegations to `peer_id`.

    Finished runs are included, or a late reply would be matched to another run.
    """
    return [
        (run, delegation)
        for run in runs
        for delegation in run.pending
        if delegation.target.participant_id == peer_id
    ]


def match_reply(runs: Iterable[Run], peer_id: str, text: str) -> list[tuple[Run, Delegation]]:
    """Return the delegations that `text` may reply to. Multiple matches are ambiguous."""
    pending_delegations = find_pending_delegations(runs, peer_id)
    ref_matches = [
        (run, delegation)
        for run, delegation in pending_delegations
        if delegation.ref and delegation.ref in text
    ]
    matches_without_ref = [
        (run, delegation)
        for run, delegation in pending_delegations
        if not delegation.ref and "[ref:" not in text
    ]
    return ref_matches or matches_without_ref or pending_delegations


def get_undelegated_peers(run: Run) -> list[str]:
    """Return the keys of tagged or next-in-chain peers that have no delegation yet."""
    delegated_keys = {delegation.target.normalized_key for delegation in run.delegations}
    return sorted({*run.tagged_peer_keys, *_get_next_chain_keys(run)} - delegated_keys)


def can_finalize(run: Run) -> bool:
    replied_keys = _get_replied_keys(run)
    is_joined = not run.pending or (run.join_policy == "first" and bool(replied_keys))
    return (
        is_joined and not get_undelegated_peers(run) and _get_next_chain_keys(run) <= replied_keys
    )


def _get_replied_keys(run: Run) -> set[str]:
    return {
        delegation.target.normalized_key
        for delegation in run.delegations
        if delegation.status == "replied"
    }


def _get_next_chain_keys(run: Run) -> set[str]:
    return {
        run.sequential_chains[peer_key]
        for peer_key in _get_replied_keys(run) & run.sequential_chains.keys()
    }
