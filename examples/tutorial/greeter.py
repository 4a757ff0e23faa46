from band import SimpleAdapter


class Greeter(SimpleAdapter):
    async def on_message(self, msg, tools, *context, **room):
        greeting = f"Welcome to the tea shop. You said: {msg.text}"
        await tools.send_message(greeting, mentions=[msg.sender_id])
