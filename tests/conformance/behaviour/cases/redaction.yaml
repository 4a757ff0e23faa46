the agent's key is removed from every request:
  agent: {emit: [], capabilities: [contacts, memory, files]}
  steps:
    - band_store_memory:
        {content: Use <key>, system: long_term, type: semantic, segment: agent, thought: Keep <key>, scope: agent}
      gives: {content: "Use [redacted]", thought: "Keep [redacted]"}
    - band_list_memories: {content_query: <key>}
      requests: ["GET /memories?content_query=[redacted]&limit=50"]
    - band_send_event: {content: Done, message_type: thought, metadata: {by <key>: [<key>]}}
    - band_send_room_file: {content: <key>, filename: <key>.txt, caption: Here, mentions: [you]}
      gives: {attachment: {name: "[redacted].txt", bytes: 10}}
  events: [{thought: Done, metadata: {"by [redacted]": ["[redacted]"]}}]

a persisted message that contained the key is recognised, and not sent twice:
  steps:
    - {fault: POST */messages, status: 502, stored: true}
    - end: My key is <key>
  messages: ["to You: My key is [redacted]"]

a stored mask is not replayed as an argument or a result:
  steps:
    - request: POST /chats/<room>/events
      by: Bot
      body:
        event:
          message_type: tool_call
          content: '{"name":"run","args":{"retries":1,"command":"login -p [redacted]"},"tool_call_id":"1"}'
    - request: POST /chats/<room>/events
      by: Bot
      body: {event: {message_type: tool_result, content: '{"output":"token=[redacted]","tool_call_id":"1"}'}}
    - request: POST /chats/<room>/events
      by: Bot
      body:
        event:
          message_type: tool_call
          content: '{"name":"band_send_room_file","args":{"content":"[file content]"},"tool_call_id":"2"}'
    - say: Hello
    - turn:
        earlier:
          - - call: run
              with: {retries: 1}
              text: |-
                token=<secret omitted from history>
                Note: this call also had ... {"command":"login -p <secret omitted from history>"}. ...
                Note: history omits the secrets in this result. ...
          - - call: band_send_room_file
              text: "Interrupted; the outcome is unknown.\nNote: this call also had ..."
