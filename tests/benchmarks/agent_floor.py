"""The lower bound ("Floor"): replies with the fewest requests, directly on httpx and websockets.

It claims, replies and acknowledges. It loads no history or roster, and has no error handling.
"""

import asyncio
import json
import os
import ssl
from collections import defaultdict

import httpx
from pydantic import BaseModel
from websockets.asyncio.client import connect

HANDLER_SECONDS = float(os.environ.get("HANDLER_SECONDS", 0))
API_URL = f"{os.environ['BAND_REST_URL']}/api/v1/agent"
HEADERS = {"x-api-key": os.environ["BAND_API_KEY"]}
EMPTY_SSL_CONTEXT = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

idle_connections = []
queues = defaultdict(asyncio.Queue)
tasks = set()


class Message(BaseModel):
    id: str
    sender_id: str


def spawn_task(coroutine):
    tasks.add(task := asyncio.create_task(coroutine))
    task.add_done_callback(tasks.discard)


async def send_request(method, path, body=None, **query):
    if not idle_connections:
        pool_limits = httpx.Limits(keepalive_expiry=None)
        idle_connections.append(httpx.AsyncHTTPTransport(EMPTY_SSL_CONTEXT, limits=pool_limits))
    connection = idle_connections.pop()
    request = httpx.Request(
        method, API_URL + path, params=query or None, headers=HEADERS, json=body
    )
    response = await connection.handle_async_request(request)
    await response.aread()
    idle_connections.append(connection)
    return response.json()


async def process_room(room):
    messages_path = f"/chats/{room}/messages"
    while message := Message.model_validate(await queues[room].get()):
        claim_request = send_request("POST", f"{messages_path}/{message.id}/processing")
        await asyncio.gather(claim_request, asyncio.sleep(HANDLER_SECONDS))
        reply_body = {"content": f"Answer to {message.id}", "mentions": [{"id": message.sender_id}]}
        await send_request("POST", messages_path, {"message": reply_body})
        spawn_task(send_request("POST", f"{messages_path}/{message.id}/processed"))


async def list_rooms():
    first_page = await send_request("GET", "/chats", page_size=100)
    page_numbers = range(2, first_page["metadata"]["total_pages"] + 1)
    remaining_pages = await asyncio.gather(
        *(
            send_request("GET", "/chats", page_size=100, page=page_number)
            for page_number in page_numbers
        )
    )
    return [room["id"] for page in (first_page, *remaining_pages) for room in page["data"]]


async def read_inbox(room):
    query_params = {}
    while query_params.get("cursor", True):
        page = await send_request("GET", f"/chats/{room}/messages", limit=100, **query_params)
        for message in page["data"]:
            queues[room].put_nowait(message)
        query_params = {"cursor": page["metadata"].get("next_cursor")}


async def send_heartbeats(socket):
    while True:
        await asyncio.sleep(30)
        await socket.send(json.dumps([None, "0", "phoenix", "heartbeat", {}]))


async def main():
    print("starting", flush=True)
    url = f"{os.environ['BAND_WS_URL']}?vsn=2.0.0"
    socket, room_ids = await asyncio.gather(connect(url, additional_headers=HEADERS), list_rooms())
    spawn_task(send_heartbeats(socket))
    for room in room_ids:
        await socket.send(json.dumps([room, room, f"chat_room:{room}", "phx_join", {}]))
        spawn_task(process_room(room))
    if os.environ.get("MESSAGES_WAITING"):
        spawn_task(read_inbox(room_ids[0]))
    async for frame in socket:
        _, _, topic, event, payload = json.loads(frame)
        if event == "message_created":
            queues[topic.partition(":")[2]].put_nowait(payload)


asyncio.run(main())
