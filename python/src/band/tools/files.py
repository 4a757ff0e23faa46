"""Tools for a room's files."""

import hashlib
from base64 import b64encode

from band.errors import BandApiError, BandToolError
from band.generated import texts
from band.generated.limits import INLINE_IMAGE_TYPES, MAX_INLINE_IMAGE_BYTES, MAX_INLINE_TEXT_BYTES
from band.generated.platform import Attachment, MessagePage
from band.platform.rest import PAGE_SIZE, TRANSFER_TIMEOUT_SECONDS, Json
from band.protocol.truncation import is_visible
from band.tools.group import RoomToolGroup, tool_method


class FileTools(RoomToolGroup):
    """The platform has no endpoint for file metadata, so it is read from message attachments."""

    @tool_method
    async def list_room_files(self, cursor: str | None = None) -> Json:
        response = await self.rest.get(f"{self.room.path}/context", cursor=cursor, limit=PAGE_SIZE)
        message_page = MessagePage.model_validate(response)
        attachments_by_id = {
            attachment.id: attachment
            for message in message_page.data
            for attachment in message.attachments or ()
        }
        self.scope.files |= attachments_by_id
        return {
            "data": [
                attachment.model_dump(exclude_unset=True)
                for attachment in attachments_by_id.values()
            ],
            "next_cursor": message_page.metadata.next_cursor,
        }

    @tool_method
    async def read_room_file(self, file_id: str) -> Json:
        attachment = self.scope.files.get(file_id) or await self._find_file(file_id)
        media_type = attachment.content_type.partition(";")[0].strip()
        if media_type in INLINE_IMAGE_TYPES and attachment.bytes <= MAX_INLINE_IMAGE_BYTES:
            base64_content = b64encode(await self._download_file(attachment)).decode()
            return {"content": [{"type": "image", "data": base64_content, "mimeType": media_type}]}

        result: Json = {
            "name": attachment.name,
            "content_type": attachment.content_type,
            "bytes": attachment.bytes,
        }
        if not media_type.startswith("text/") or attachment.bytes > MAX_INLINE_TEXT_BYTES:
            size_limits = {
                "text_limit": MAX_INLINE_TEXT_BYTES,
                "image_limit": MAX_INLINE_IMAGE_BYTES,
            }
            return {**result, "description": texts.file_not_readable(**size_limits)}
        content = await self._download_file(attachment)
        result["text"] = content.decode(errors="replace")
        if result["text"].encode() != content:
            result["description"] = texts.FILE_NOT_UTF8
        return result

    @tool_method
    async def send_room_file(
        self, content: str, filename: str, caption: str = "", mentions: list[str] | None = None
    ) -> Json:
        # Validate `mentions` before the upload.
        await self.room.roster.resolve_mentions(mentions or ())
        body = content.encode()
        response = await self.rest.request(
            "PUT",
            f"{self.room.path}/files",
            content=body,
            headers={
                "content-type": "text/plain",
                "x-file-name": filename.strip(),
                "x-file-sha256": hashlib.sha256(body).hexdigest(),
            },
            repeatable=True,  # Uploading equal content to a room returns the same file.
            timeout=TRANSFER_TIMEOUT_SECONDS,
        )
        attachment = response.json()["data"]
        text = caption if is_visible(caption) else texts.file_caption(name=filename)
        receipt = await self._send_to_room(mentions or (), text, [attachment["id"]])
        self.scope.files[attachment["id"]] = Attachment.model_validate(attachment)
        return {"attachment": attachment, "message_id": receipt.id}

    async def _find_file(self, file_id: str) -> Attachment:
        room_log = self.room.log
        # The file is usually attached to a recent message, so search the last page first.
        for start_cursor in dict.fromkeys([room_log.last_page_cursor, None]):
            async for message in room_log.iter_messages(start_cursor):
                for attachment in message.attachments or ():
                    if attachment.id == file_id:
                        return attachment
        raise BandToolError(texts.file_unknown(id=file_id))

    async def _download_file(self, attachment: Attachment) -> bytes:
        path = f"{self.room.path}/files/{attachment.id}"
        try:
            response = await self.rest.request(
                "GET",
                path,
                repeatable=True,
                timeout=TRANSFER_TIMEOUT_SECONDS,
                expected_content="bytes",
            )
        except BandApiError as error:
            if error.status_code == 404:
                raise BandToolError(texts.file_unknown(id=attachment.id)) from error
            raise
        return response.content
