"""An agent inside a web application, with a health check: `uvicorn health:app`."""

from contextlib import asynccontextmanager
from dataclasses import asdict

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from band import Agent, SimpleAdapter


class Echo(SimpleAdapter):
    async def on_message(self, msg, tools, *context, **room):
        await tools.send_message(f"You said: {msg.text}", mentions=[msg.sender_id])


agent = Agent.from_config("echo", adapter=Echo())


@asynccontextmanager
async def lifespan(app):
    async with agent:
        yield


async def get_health(request):
    status = agent.status
    return JSONResponse(asdict(status), 200 if status.connection == "connected" else 503)


app = Starlette(routes=[Route("/health", get_health)], lifespan=lifespan)
