from band import SimpleAdapter


class Lead(SimpleAdapter):
    async def on_message(self, msg, tools, *context, **room):
        draft = await tools.ask("writer", msg.text)
        verdict = await tools.ask("reviewer", draft)
        await tools.send_message(f"Draft: {draft}\nReview: {verdict}", mentions=[msg.sender_id])
