import asyncio

from band import Agent, SimpleAdapter


class Echo(SimpleAdapter):
    async def on_message(self, msg, tools, *context, **room):
        await tools.send_message(f"You said: {msg.text}", mentions=[msg.sender_id])


asyncio.run(Agent.from_config("echo", adapter=Echo()).run())
