import pytest


async def test_agent_can_download_file_only_after_receiving_it(user, bot, peer, room):
    uploaded_file = await bot.upload_file(room, b"\x89PNG\r\n\x1a\n...", name="picture.txt")
    path = f"{room}/files/{uploaded_file['id']}"
    assert uploaded_file["content_type"] == "image/png"
    assert await bot.upload_file(room, b"\x89PNG\r\n\x1a\n...") == uploaded_file
    await peer.assert_rejected(404, "GET", path)

    await bot.send_message(room, "Look", peer, attachment_ids=[uploaded_file["id"]])
    assert (await peer.get(f"{room}/messages/next"))["attachments"] == [uploaded_file]
    for downloading_client in (peer, user):
        assert (await downloading_client.request("GET", path)).content == b"\x89PNG\r\n\x1a\n..."


async def test_rejects_attachment_from_another_room(platform, user, bot, room):
    uploaded_file = await bot.upload_file(await bot.create_room(), b"elsewhere")
    message = {
        "content": "Look",
        "mentions": [{"id": user.id}],
        "attachment_ids": [uploaded_file["id"]],
    }
    error = await bot.assert_rejected(422, "POST", f"{room}/messages", {"message": message})
    assert error["code"] == "unknown_attachment"
    assert platform.messages(room.id) == []


@pytest.mark.parametrize(
    ("byte_range", "status", "text"),
    [
        ("2-4", 206, "234"),
        ("7-", 206, "789"),
        ("8-99", 206, "89"),
        ("-2", 206, "89"),
        ("4-2", 200, "0123456789"),
        ("0-1,3-4", 200, "0123456789"),
        ("10-", 416, None),
    ],
)
async def test_download_supports_single_byte_range(bot, room, byte_range, status, text):
    uploaded_file = await bot.upload_file(room, b"0123456789")
    headers = {"range": f"bytes={byte_range}"}
    response = await bot.request("GET", f"{room}/files/{uploaded_file['id']}", headers=headers)
    assert response.status_code == status
    assert text in (None, response.text)


async def test_downloads_empty_file(bot, room):
    uploaded_file = await bot.upload_file(room, b"")
    response = await bot.request("GET", f"{room}/files/{uploaded_file['id']}")
    assert (response.status_code, response.content) == (200, b"")


async def test_upload_requires_name_and_matching_digest(bot, room):
    path = f"{room}/files"
    await bot.assert_rejected(400, "PUT", path, content=b"x")
    headers = {"x-file-name": "a.txt", "x-file-sha256": "0" * 64}
    await bot.assert_rejected(422, "PUT", path, content=b"x", headers=headers)
