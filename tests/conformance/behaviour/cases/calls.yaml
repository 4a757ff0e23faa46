the error for an unknown tool names it:
  steps:
    - {call: band_fly, with: {}, fails: "Unknown tool: band_fly", requests: []}
    - {call: constructor, with: {}, fails: "Unknown tool: constructor"}

a long error is truncated like a long result:
  steps:
    - band_remove_participant: {name: !repeat [a, 60000]}
      fails: "Error executing band_remove_participant: ... characters cut ..."

null means omitted, and unknown arguments are ignored:
  steps:
    - band_lookup_peers: {page: null, page_size: null, colour: red}
      requests: ["GET /peers?not_in_chat=<room>&page=1&page_size=50"]
    - band_create_chatroom: {task_id: null, title: Ignored}
      requests: [POST /chats: {chat: {}}]

arguments that come as JSON text are decoded:
  steps:
    - {call: band_get_participants, with: ""}
    - {call: band_send_message, with: '{"content": "One", "mentions": ["you"]}'}
    - band_send_message: {content: Two, mentions: '["you"]'}
  messages: ["to You: One", "to You: Two"]

bounds and enums are shown to the model, and enforced:
  steps:
    - say: Hello
    - turn:
        schemas:
          band_lookup_peers: {input_schema: {properties: {page_size: {minimum: 1, maximum: 100}}}}
          band_add_participant: {input_schema: {properties: {role: {enum: [owner, admin, member]}}}}
          band_send_message:
            input_schema: {properties: {mentions: {minItems: 1}}, required: [content, mentions]}
    - band_lookup_peers: {page: 0}
      fails: "Invalid arguments for band_lookup_peers: page: ..."
      requests: []
    - band_add_participant: {name: Helper, role: king}
      fails: "Invalid arguments for band_add_participant: role: must be owner or admin or member"
      requests: []

a custom tool is listed after the platform tools, and receives validated arguments:
  agent: {include_tools: [band_no_reply], custom_tools: [name: search]}
  steps:
    - say: Hello
    - turn: {tools: [band_no_reply, search]}
    - {call: search, with: {query: cats, limit: null}, gives: {query: cats, limit: 3}}
    - {call: search, with: {limit: 5}, fails: "Invalid arguments for search: query: is required"}

a custom tool's text result reaches the model unchanged:
  agent: {custom_tools: [{name: search, returns: 'Found "cats"'}]}
  steps:
    - {call: search, with: {query: cats}, gives: 'Found "cats"'}

a custom tool can return an error result:
  agent:
    custom_tools:
      - {name: first, effect: act, returns: {ok: false, why: busy}}
      - {name: second, effect: act, returns: "ERROR: busy"}
      - {name: third, effect: act, returns: Error executing it}
  steps:
    - {call: first, with: {query: x}, fails: {ok: false, why: busy}}
    - {call: second, with: {query: x}, fails: "ERROR: busy"}
    - {call: third, with: {query: x}, fails: Error executing it}
  delivery: [failed]

a custom tool's exception is hidden from the model and the room:
  agent: {custom_tools: [{name: search, throws: the password is hunter2}]}
  steps:
    - call: search
      with: {query: x}
      fails: &crash "Error executing search: it raised RuntimeError; the details are in the agent's log"
    - end: Sorry.
  events: [tool_call, tool_result: {output: *crash, is_error: true}]

an oversized result is truncated for the model, and its event stays valid JSON:
  agent: {custom_tools: [{name: search, returns: !repeat ["é\"😀", 30000]}]}
  steps:
    - {call: search, with: {query: x}, gives: "é\"😀...characters cut...é\"😀"}
    - band_no_reply
  events: [tool_call, tool_result: {name: search, output: ...characters cut...}, tool_call, tool_result]

two custom tools cannot share a name:
  steps:
    - start: {custom_tools: [name: search, name: search]}
      raises: ...already called search...

a custom tool cannot use a platform tool's name:
  steps:
    - start: {custom_tools: [name: band_no_reply]}
      raises: ...already called band_no_reply...

a custom tool's data reaches the model as JSON:
  agent: {custom_tools: [{name: search, returns: [1, 2.5, null, é, {ok: false}]}]}
  steps:
    - {call: search, with: {query: x}, gives: [1, 2.5, null, é, {ok: false}]}

non-object arguments are rejected, and reported as empty:
  steps:
    - {call: band_no_reply, with: "[1", fails: "Invalid arguments for band_no_reply: arguments: must be a JSON object"}
    - end: Sorry.
  events: [tool_call: {args: {}}, tool_result: {is_error: true}]

a read is retried after a transient fault:
  steps:
    - {fault: GET */peers, status: 503}
    - band_lookup_peers:
      gives: {metadata: {total_count: 2}}
      requests: [GET /peers..., GET /peers...]

a rate-limited write is retried:
  steps:
    - {fault: POST */chats, status: 429}
    - band_create_chatroom:
      gives: <id>
      requests: [POST /chats: {chat: {}}, POST /chats: {chat: {}}]

a lone surrogate is rejected, and its call is still reported:
  steps:
    - call: band_send_message
      with: '{"content": "half \ud83d", "mentions": ["you"]}'
      fails: "Invalid arguments for band_send_message: ..."
    - end: Whole
  events: [tool_call: {args: {content: "half ?"}}, tool_result: {is_error: true}]
