"""Resolve the recipients of a prompt."""

import re
from collections.abc import Sequence

from band.errors import MentionError
from band.generated.platform import Participant, Peer
from band.integrations.acp.router import AgentRouter
from band.integrations.acp.session import Session
from band.integrations.relay import RelayAdapter
from band.protocol.mentions import find_participant, get_mention_label

MAX_LISTED_PEERS = 50
# Limits the search, because an attached file can contain any number of @ tokens.
MAX_SEARCHED_CHARACTERS = 2000

_MENTION_PATTERN = r"@([\w-]+(?:[./][\w-]+)*)"
_LEADING_NAME = re.compile(rf"\s*{_MENTION_PATTERN}[,:]?(?:\s|$)")
_ANY_NAME = re.compile(rf"(?<!\w){_MENTION_PATTERN}")


async def resolve_recipients(
    bridge: RelayAdapter, router: AgentRouter, session: Session, text: str
) -> tuple[str, Sequence[Peer | Participant]]:
    """Return the text and its recipients. Raise `MentionError`, listing the peers, if none match.

    Precedence: a slash command, leading @names, the mode, the default peer, the other room
    participants, then @names elsewhere in `text`.
    """
    text, routed_name = router.resolve(text)
    if not routed_name:
        mentioned_peers, remaining_text = {}, text
        while (match := _LEADING_NAME.match(remaining_text)) and (
            peer := await _find_peer(bridge, match[1])
        ):
            mentioned_peers[peer.id], remaining_text = peer, remaining_text[match.end() :]
        if mentioned_peers:
            return remaining_text, list(mentioned_peers.values())
        text, routed_name = router.resolve(text, session.mode)
    if name := routed_name or router.default_peer:
        if peer := await _find_peer(bridge, name):
            return text, [peer]
        raise MentionError(f"Unknown peer {name}. {_format_peer_list(bridge.peers)}")
    if other_participants := await _list_other_participants(session):
        return text, other_participants
    peers = await bridge.refresh_peers()
    matched_peers = (
        find_participant(name, peers) for name in _ANY_NAME.findall(text[:MAX_SEARCHED_CHARACTERS])
    )
    if mentioned_peers := {peer.id: peer for peer in matched_peers if peer}:
        return text, list(mentioned_peers.values())
    raise MentionError(
        f"The prompt has no recipient. Prefix it with a peer's @name. {_format_peer_list(peers)}"
    )


async def _find_peer(bridge: RelayAdapter, name: str) -> Peer | None:
    return find_participant(name, bridge.peers) or find_participant(
        name, await bridge.refresh_peers()
    )


async def _list_other_participants(session: Session) -> list[Participant]:
    """Return the room's other agents, or its users if it has no other agent."""
    roster = session.room.roster
    members = roster.participants if roster.is_current else await roster.refresh()
    other_participants = [member for member in members if member.id != session.room.agent_id]
    return [member for member in other_participants if member.type == "Agent"] or other_participants


def _format_peer_list(peers: Sequence[Peer]) -> str:
    agents_first = sorted(peers, key=lambda peer: peer.type != "Agent")
    mention_labels = [f"@{get_mention_label(peer)}" for peer in agents_first[:MAX_LISTED_PEERS]]
    if len(peers) > MAX_LISTED_PEERS:
        mention_labels.append(f"and {len(peers) - MAX_LISTED_PEERS} more")
    return f"Peers: {', '.join(mention_labels) or 'none'}."
