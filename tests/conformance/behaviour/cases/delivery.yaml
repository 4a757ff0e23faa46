every case:
  agent: {emit: []}

each message gets one turn, oldest first:
  steps:
    - {say: "Job {n}", times: 3}
    - turn: {message: {text: Job 1}}
    - until: {delivery: [processing, delivered, delivered]}
    - end: One
    - turn: {message: {text: Job 2}}
    - end: Two
    - end: Three
  messages: ["to You: One", "to You: Two", "to You: Three"]
  attempts: [[success], [success], [success]]

only a mention starts a turn:
  room: [Ana]
  steps:
    - {say: Is the bot awake?, to: [Ana]}
    - say: Are you?
    - turn: {message: {text: Are you?}}

a message sent while the agent was offline is processed at startup:
  steps:
    - say: Hello
    - start
    - end: Hi
  messages: ["to You: Hi"]
  attempts: [[success]]

a message pushed twice is processed once:
  steps:
    - {push: message_created, copies: 2}
    - say: One
    - end: First
    - say: Two
    - turn: {message: {text: Two}}
    - end: Second
  attempts: [[success], [success]]

a send that was persisted despite an error response is not repeated:
  steps:
    - {fault: POST */messages, status: 502, stored: true}
    - end: Once
  messages: ["to You: Once"]
  delivery: [processed]

a send that was not persisted is retried:
  steps:
    - {fault: POST */messages, status: 502}
    - end: Once
  messages: ["to You: Once"]
  delivery: [processed]

an acknowledgement is retried until it succeeds:
  steps:
    - {fault: POST */processed, status: 503}
    - end: Hi
  attempts: [[success]]

after a crash the last claim is resumed, and its reply is not sent twice:
  steps:
    - {say: Finished before, as: first}
    - {request: POST /chats/<room>/messages/<first>/processing, by: Bot}
    - {say: Cut short, as: second}
    - {request: POST /chats/<room>/messages/<second>/processing, by: Bot}
    - {say: One moment, by: Bot, to: [You]}
    - start
    - turn: {prompt: "...[You]: Cut short\n[System]: Your work on this message was interrupted...One moment..."}
    - band_send_message: {content: One moment, mentions: [you]}
      requests: []
    - band_send_message: {content: Done, mentions: [you]}
  messages: ["to You: One moment", "to You: Done"]
  attempts: [[success], ["interrupted: ...", success]]

an agent replies in a room that it is added to, and leaves when removed:
  steps:
    - remove: Bot
    - start
    - add: Bot
    - say: Hello
    - end: Hi
    - until: {delivery: [processed]}
    - remove: Bot
  messages: ["to You: Hi"]
  rooms_left: [<room>]
