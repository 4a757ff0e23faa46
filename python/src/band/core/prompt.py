"""Rendering of the system prompt and the roster notice."""

from collections.abc import Iterable

from band.core.features import AdapterFeatures, Capability
from band.generated import texts
from band.generated.platform import Participant
from band.protocol.escaping import escape_text
from band.protocol.mentions import get_mention_label
from band.protocol.speakers import quote_name, sanitize_name

_CAPABILITY_RULES = {
    Capability.CONTACTS: texts.PROMPT_CONTACTS,
    Capability.MEMORY: texts.PROMPT_MEMORY,
    Capability.FILES: texts.PROMPT_FILES,
    Capability.TASKS: texts.PROMPT_TASKS,
}


def render_system_prompt(
    agent_name: str = "Agent",
    agent_description: str = "",
    custom_section: str | None = "",
    *,
    include_base_instructions: bool = True,
    features: AdapterFeatures | None = None,
) -> str:
    """Return the system prompt: the agent's identity, base instructions and `custom_section`."""
    identity_sentences = [texts.prompt_identity(name=sanitize_name(agent_name))]
    if agent_description:
        identity_sentences.append(
            texts.prompt_description(description=escape_text(agent_description))
        )
    prompt_sections = [" ".join(identity_sentences)]
    if include_base_instructions:
        enabled_capabilities = features.capabilities if features else ()
        capability_rules = [
            rule_text
            for capability, rule_text in _CAPABILITY_RULES.items()
            if capability in enabled_capabilities
        ]
        prompt_sections.append("\n".join([texts.PROMPT_RULES, *capability_rules]))
    if custom_section:
        prompt_sections.append(custom_section)
    return "\n\n".join(prompt_sections)


def format_roster(participants: Iterable[Participant], agent_id: str) -> str:
    def get_kind(participant: Participant) -> str:
        if participant.id == agent_id:
            return texts.ROSTER_KIND_SELF
        return texts.ROSTER_KIND_PERSON if participant.type == "User" else texts.ROSTER_KIND_AGENT

    entries = [
        texts.roster_entry(
            handle=quote_name(get_mention_label(participant)),
            name=quote_name(participant.name or get_mention_label(participant)),
            kind=get_kind(participant),
        )
        for participant in participants
    ]
    return texts.roster(participants=", ".join(entries))
