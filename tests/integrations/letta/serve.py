"""Creates Letta's tables and serves on the port in `argv[1]`. Runs in `.venv-letta`."""

import asyncio
import sys


def reject_external_lookups(event, arguments):
    """Block Letta's NLTK download at startup, which is optional but cannot be disabled."""
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError(f"Tests may resolve only 127.0.0.1, got {arguments[0]}.")


async def create_tables():
    """Create the schema from the ORM models, because the wheel contains no migrations."""
    from letta.orm import Base
    from letta.server.db import engine
    from sqlalchemy import text

    async with engine.begin() as connection:
        await connection.execute(text("CREATE EXTENSION vector"))
        await connection.run_sync(Base.metadata.create_all)
        await connection.execute(text("CREATE SEQUENCE message_order"))
        await connection.execute(
            text("ALTER TABLE messages ALTER sequence_id SET DEFAULT nextval('message_order')")
        )


async def main():
    import uvicorn
    from letta.server.rest_api.app import app

    await create_tables()
    await uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=int(sys.argv[1]))).serve()


sys.addaudithook(reject_external_lookups)
asyncio.run(main())
