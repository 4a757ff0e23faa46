# Direct calls of the `tools` methods from a user-written handler.
every case:
  agent: {adapter: handler, capabilities: null}

a direct send is the reply, and posts no tool events:
  steps:
    - use: tools.send_message
      with: [Hi, [you]]
      gives: {id: <id>, success: true}
  messages: ["to You: Hi"]
  events: []
  delivery: [processed]

a mention can be an object with an id:
  steps:
    - use: tools.send_message
      with: [Hi, [id: <You>]]
      requests: [POST /chats/<room>/messages: {message: {content: Hi, mentions: [{id: <You>, handle: you}]}}]

a direct send without a mention is rejected before any request:
  room: [Ana]
  steps:
    - use: tools.send_message
      with: [Hi, []]
      raises: "...Available handles: @ana, @you"
      requests: []
  messages: []
  delivery: [failed]

a blank direct send does not count as a reply:
  steps:
    - {use: tools.send_message, with: [" \n", [you]], requests: []}
  messages: []
  delivery: [failed]

a notice is not the reply:
  steps:
    - {use: tools.send_notice, with: [One moment, [you]]}
    - {use: tools.turn.replied, gives: false}
  messages: ["to You: One moment"]
  delivery: [failed]

settle completes a turn without a reply:
  steps:
    - use: tools.turn.settle
  messages: []
  events: []
  delivery: [processed]

a detached turn is acknowledged with no reply:
  steps:
    - use: tools.turn.detach
  delivery: [processed]

a direct call that acts completes the turn:
  steps:
    - {use: tools.add_participant, with: [Helper, admin], gives: {id: <Helper>, status: added}}
  events: []
  delivery: [processed]

a direct event does not complete the turn:
  steps:
    - {use: tools.send_event, with: [Halfway, task, {done: 1}]}
  events: [{task: Halfway, metadata: {done: 1}}, error]
  delivery: [failed]

results keep each language's casing:
  steps:
    - use: tools.lookup_peers
      with: [1, 1]
      gives: !by
        python: {data: [name: Helper], metadata: {page_size: 1, total_count: 2, total_pages: 2}}
        typescript: {data: [name: Helper], metadata: {pageSize: 1, totalCount: 2, totalPages: 2}}
      requests: ["GET /peers?not_in_chat=<room>&page=1&page_size=1"]

executing a call returns each language's failure format:
  steps:
    - use: tools.execute_tool_call
      with: [band_fly, {}]
      gives: !by
        python: "Unknown tool: band_fly"
        typescript: {ok: false, errorType: ToolNotFoundError, toolName: band_fly}
    - use: tools.execute_tool_call
      with: [band_send_message, {content: Hi}]
      gives: !by
        python: "Invalid arguments for band_send_message: mentions: is required"
        typescript: {ok: false, errorType: ToolArgumentsValidationError}
    - {use: tools.execute_tool_call, with: [band_no_reply, {}], gives: {status: no_reply}}
  delivery: [processed]

schemas are available in two formats:
  steps:
    - {use: tools.get_tool_schemas, with: [openai], only: type, gives: !repeat [[function], 13]}
    - {use: tools.get_anthropic_tool_schemas, only: input_schema, gives: !repeat [[type: object], 13]}
    - {use: tools.get_tool_schemas, with: [morse], raises: ...anthropic...}
