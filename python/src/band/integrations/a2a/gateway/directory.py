"""URL slugs and agent cards of the peers that the gateway serves."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from band.errors import MentionError, require_extra
from band.generated.platform import Peer
from band.protocol.mentions import find_participant, get_mention_label

with require_extra("a2a-gateway"):
    from a2a import types as a2a

logger = logging.getLogger(__name__)


class Directory:
    def __init__(self, peers: Sequence[Peer], allowlist: Sequence[str] | None) -> None:
        self.source_peers = peers
        served_peers = peers if allowlist is None else list(_filter_allowed_peers(peers, allowlist))
        slugs_by_peer_id = {peer.id: _create_slug(peer) for peer in served_peers}
        # Change the slug of every peer that shares one, or it could map to another peer on restart.
        slugs_by_peer_id = _disambiguate_slugs(
            _disambiguate_slugs(slugs_by_peer_id, "{slug}-{id:.8}"), "{id}"
        )
        self.by_slug = {slugs_by_peer_id[peer.id]: peer for peer in served_peers}
        self._by_id = {peer.id: peer for peer in served_peers}

    def get(self, slug_or_id: str) -> Peer | None:
        return self._by_id.get(slug_or_id) or self.by_slug.get(slug_or_id)


def _filter_allowed_peers(peers: Sequence[Peer], allowlist: Sequence[str]) -> Iterator[Peer]:
    for name in allowlist:
        try:
            if peer := find_participant(name, peers):
                yield peer
        except MentionError as error:
            logger.warning("Skipping ambiguous entry %s in `peers`: %s", name, error)


def _create_slug(peer: Peer) -> str:
    return re.sub(r"[^a-z0-9]+", "-", (peer.name or "").lower()).strip("-") or peer.id


def _disambiguate_slugs(slugs_by_peer_id: dict[str, str], slug_template: str) -> dict[str, str]:
    slug_counts = Counter(slugs_by_peer_id.values())
    return {
        id: slug_template.format(slug=slug, id=id) if slug_counts[slug] > 1 else slug
        for id, slug in slugs_by_peer_id.items()
    }


def build_agent_card(peer: Peer, url: str, *, needs_token: bool) -> a2a.AgentCard:
    name = peer.name or get_mention_label(peer)
    description = (
        peer.description or ""
    ).strip() or f"{name}, on Band"  # A2A requires `description`.
    agent_card = a2a.AgentCard(
        name=name,
        description=description,
        version="1.0.0",
        supported_interfaces=[
            a2a.AgentInterface(
                url=url, protocol_binding="JSONRPC", protocol_version=protocol_version
            )
            for protocol_version in ("1.0", "0.3")
        ],
        capabilities=a2a.AgentCapabilities(streaming=True),
        skills=[
            a2a.AgentSkill(
                id="default", name=name, description=description, tags=["band", "gateway"]
            )
        ],
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
    )
    if needs_token:
        agent_card.security_schemes["bearer"].http_auth_security_scheme.scheme = "bearer"
        agent_card.security_requirements.add().schemes["bearer"].SetInParent()
    return agent_card
