"""Tools for contacts and contact requests."""

from band.generated.inputs import ContactAction, SentStatus
from band.generated.platform import ContactPage, ContactRequests, ContactStatus
from band.platform.rest import drop_none_values
from band.tools.group import ToolGroup, tool_method


class ContactTools(ToolGroup):
    """Room-independent contact tools, which are also passed to contact callbacks."""

    @tool_method
    async def list_contacts(self, page: int = 1, page_size: int = 50) -> ContactPage:
        response = await self.rest.get("/agent/contacts", page=page, page_size=page_size)
        return ContactPage.model_validate(response)

    @tool_method
    async def add_contact(self, handle: str, message: str | None = None) -> ContactStatus:
        return await self._post_contact_action("add", handle, message=message)

    @tool_method
    async def remove_contact(
        self, handle: str | None = None, contact_id: str | None = None
    ) -> ContactStatus:
        return await self._post_contact_action("remove", handle, contact_id=contact_id)

    @tool_method
    async def list_contact_requests(
        self, page: int = 1, page_size: int = 50, sent_status: SentStatus = "pending"
    ) -> ContactRequests:
        response = await self.rest.get(
            "/agent/contacts/requests", page=page, page_size=page_size, sent_status=sent_status
        )
        return ContactRequests.model_validate(response)

    @tool_method
    async def respond_contact_request(
        self, action: ContactAction, handle: str | None = None, request_id: str | None = None
    ) -> ContactStatus:
        return await self._post_contact_action(
            "requests/respond", handle, action=action, request_id=request_id
        )

    async def _post_contact_action(
        self, endpoint_path: str, handle: str | None, **body_fields: str | None
    ) -> ContactStatus:
        body = drop_none_values({"handle": handle and handle.strip().lstrip("@"), **body_fields})
        return ContactStatus.model_validate(
            await self.rest.post(f"/agent/contacts/{endpoint_path}", body)
        )
