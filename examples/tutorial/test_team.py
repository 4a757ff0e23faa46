from lead import Lead
from shop import look_up

from band.adapters import AnthropicAdapter, AnthropicAdapterConfig
from band.testing.model import Call, ScriptedModel


async def reviewer(message, tools):
    return "Print it."


async def test_a_sign_is_written_from_the_price_list_and_reviewed(lab):
    async with ScriptedModel(Call("look_up", tea="oolong"), "Oolong, only $9!") as model:
        config = AnthropicAdapterConfig(base_url=model.url, provider_key="none")
        writer = AnthropicAdapter(config, additional_tools=[look_up])
        room = await lab.room(lead=Lead(), writer=writer, reviewer=reviewer)

        answer = await room.ask("Write a sign for oolong")

    assert answer == "Draft: Oolong, only $9!\nReview: Print it."
    assert model.requests[1].new_results[0].text == "oolong is $9 a tin."
