"""Manages the Letta agents that belong to one Band agent."""

from typing import Any

from band.adapters.letta.config import LettaAdapterConfig
from band.errors import require_extra
from band.generated import texts
from band.platform.rest import Json

with require_extra("letta"):
    from letta_client import AsyncLetta, NotFoundError, omit

_USERS_PATH = "/v1/admin/users/"
RULES_LABEL = "band"
"""Label of the memory block that holds the SDK's prompt. The persona block is not modified."""


async def create_scoped_client(client: AsyncLetta, name: str) -> AsyncLetta:
    """Return a client scoped to the user and organization `name` on a self-hosted server."""
    user = await _find_user(client, name)
    if user is None:
        organization = await client.post("/v1/admin/orgs/", cast_to=Json, body={"name": name})
        body = {"name": name, "organization_id": organization["id"]}
        user = await client.post(_USERS_PATH, cast_to=Json, body=body)
    scoped_client = client.with_options(default_headers={"user_id": user["id"]})
    # A new organization has no memory tools. This request is idempotent.
    await scoped_client.post("/v1/tools/add-base-tools", cast_to=object)
    return scoped_client


async def _find_user(client: AsyncLetta, name: str) -> Json | None:
    cursor_params: dict[str, str] = {}
    while page := await client.get(
        _USERS_PATH, cast_to=list[Json], options={"params": cursor_params}
    ):
        for user in page:
            if user["name"] == name:
                return user
        cursor_params = {"after": page[-1]["id"]}
    return None


class Account:
    def __init__(self, client: AsyncLetta, config: LettaAdapterConfig, rules: str) -> None:
        self.client = client
        self._config = config
        self._rules: Any = {
            "label": RULES_LABEL,
            "value": rules,
            "description": texts.LETTA_RULES_DESCRIPTION,
            "read_only": True,
        }

    async def create_agent(self, tag: str) -> str:
        agent = await self.client.agents.create(
            model=self._config.model or omit,
            embedding=self._config.embedding or omit,
            memory_blocks=[self._rules, *self._config.memory_blocks],  # type: ignore[list-item]
            tags=[tag],
        )
        return agent.id

    async def find_agent(self, tag: str) -> str | None:
        page = await self.client.agents.list(tags=[tag], limit=1)
        return page.items[0].id if page.items else None

    async def sync_agent_prompt(self, id: str) -> bool:
        """Update the prompt of the existing agent `id`. Return False if it does not exist."""
        try:
            agent = await self.client.agents.retrieve(id, include=["agent.blocks"])
        except NotFoundError:
            return False
        rules_block = next(
            (memory_block for memory_block in agent.blocks if memory_block.label == RULES_LABEL),
            None,
        )
        if rules_block is None:
            new_block = await self.client.blocks.create(**self._rules)
            await self.client.agents.blocks.attach(new_block.id, agent_id=id)
        elif rules_block.value != self._rules["value"]:
            await self.client.agents.blocks.update(
                RULES_LABEL, agent_id=id, value=self._rules["value"]
            )
        return True
