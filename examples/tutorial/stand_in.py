import asyncio
from contextlib import suppress

from band.testing.model import Call, ScriptedModel


def respond(request):
    """Call `look_up` with the message's last word, then respond with the tool result."""
    if not request.new_results:
        return Call("look_up", tea=request.last_user_text.split()[-1])
    result = request.new_results[0]
    return "Sorry, we have none." if result.is_error else f"Fresh today: {result.text}"


async def main():
    async with ScriptedModel(respond=respond, port=4781) as model:
        print(f"The scripted model is at {model.url}", flush=True)
        await asyncio.Event().wait()


with suppress(KeyboardInterrupt):
    asyncio.run(main())
