"""Tools for memories, which persist across rooms."""

from band.errors import BandApiError, BandToolError
from band.generated import inputs, texts
from band.generated.platform import Memory, MemoryPage
from band.platform.rest import Json, drop_none_values
from band.tools.group import ToolGroup, tool_method


class MemoryTools(ToolGroup):
    @tool_method
    async def list_memories(
        self,
        subject_id: str | None = None,
        scope: inputs.MemoryScopeFilter | None = None,
        system: inputs.MemorySystem | None = None,
        type: inputs.MemoryType | None = None,
        segment: inputs.MemorySegment | None = None,
        content_query: str | None = None,
        page_size: int = 50,
        status: inputs.MemoryStatusFilter | None = None,
    ) -> MemoryPage:
        response = await self.rest.get(
            "/agent/memories",
            subject_id=subject_id,
            scope=scope,
            system=system,
            type=type,
            segment=segment,
            content_query=content_query,
            limit=page_size,
            status=status,
        )
        return MemoryPage.model_validate(response)

    @tool_method
    async def store_memory(
        self,
        content: str,
        system: inputs.MemorySystem,
        type: inputs.MemoryType,
        segment: inputs.MemorySegment,
        thought: str,
        scope: inputs.MemoryScope | None = None,
        subject_id: str | None = None,
        metadata: Json | None = None,
    ) -> Memory:
        memory_fields = {
            "content": content,
            "system": system,
            "type": type,
            "segment": segment,
            "thought": thought,
            "scope": scope,
            "subject_id": subject_id,
            "metadata": metadata,
        }
        try:
            stored_memory = await self.rest.post(
                "/agent/memories", {"memory": drop_none_values(memory_fields)}
            )
        except BandApiError as error:
            if error.code == "org_scope_requires_organization":
                raise BandToolError(texts.ORGANIZATION_SCOPE) from error
            raise
        return Memory.model_validate(stored_memory)

    @tool_method
    async def get_memory(self, memory_id: str) -> Memory:
        return Memory.model_validate((await self.rest.get(f"/agent/memories/{memory_id}"))["data"])

    @tool_method
    async def supersede_memory(self, memory_id: str) -> Memory:
        return await self._deactivate_memory(memory_id, "supersede")

    @tool_method
    async def archive_memory(self, memory_id: str) -> Memory:
        return await self._deactivate_memory(memory_id, "archive")

    async def _deactivate_memory(self, memory_id: str, action: str) -> Memory:
        path = f"/agent/memories/{memory_id}/{action}"
        return Memory.model_validate(await self.rest.post(path, repeatable=True))
