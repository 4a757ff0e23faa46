it states the agent's identity and how to reply:
  steps:
    - say: Hello
    - turn:
        instructions: "You are Bot, an agent in a Band chat room with people and other agents. Your role: Answers questions\n\n...your closing text goes to whoever asked...call band_no_reply."

each capability adds its instructions:
  agent: {capabilities: [tasks, files, memory, contacts]}
  steps:
    - say: Hello
    - turn:
        instructions: "...call band_no_reply.\nContacts are...\nMemories outlast...\nAttachments are...\nThe room has a task board..."

a capability adds no instructions of other capabilities:
  agent: {capabilities: [memory]}
  steps:
    - say: Hello
    - turn: {instructions: "...call band_no_reply.\nMemories outlast...what is outdated."}

a custom section is appended unchanged:
  agent: {prompt: {custom_section: "Speak {name} in $& French."}}
  steps:
    - say: Hello
    - turn: {instructions: "...call band_no_reply.\n\nSpeak {name} in $& French."}

the base instructions can be omitted:
  agent: {prompt: {custom_section: Be brief., include_base_instructions: false}}
  steps:
    - say: Hello
    - turn: {instructions: "You are Bot,...Your role: Answers questions\n\nBe brief."}

a message is attributed to its sender, after the roster:
  room: [Ana]
  steps:
    - {say: "Hello\n  there", by: Ana}
    - turn:
        prompt: "[System]: In this room: @ana (Ana, person), @you (You, person), @you/bot (Bot, you)\n[Ana]: Hello\n  there"
