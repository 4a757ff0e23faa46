a message is sent to the mentioned participants:
  room: [Ana, Helper]
  steps:
    - band_send_message: {content: Good morning, mentions: [ana, you/helper]}
      gives:
        id: <id>
        success: true
        recipients: [{id: <Ana>, handle: ana, name: Ana}, {id: <Helper>, handle: you/helper}]
      requests:
        - POST /chats/<room>/messages:
            message:
              content: Good morning
              mentions: [{id: <Ana>, handle: ana}, {id: <Helper>, handle: you/helper}]
  messages: ["to Ana, Helper: Good morning"]
  delivery: [processed]

text is delivered unchanged:
  steps:
    - band_send_message: {content: "Grüße 😀 \"x\" \\n {y} $&\n\n    indented\n", mentions: [you]}
  messages: ["to You: Grüße 😀 \"x\" \\n {y} $&\n\n    indented\n"]

a message requires a mention and visible content:
  steps:
    - band_send_message: {content: Hi, mentions: []}
      fails: "Invalid arguments for band_send_message: mentions: ..."
      requests: []
    - band_send_message: {content: " \u200b\n", mentions: [you]}
      fails: "Invalid arguments for band_send_message: content: ..."
      requests: []
  messages: []

a platform error reaches the model with its details:
  steps:
    - fault: POST */messages
      status: 422
      error: {code: validation_error, message: Refused, details: {/message/content: [is rude]}}
    - band_send_message: {content: Hi, mentions: [you]}
      fails: "Error executing band_send_message: Refused; /message/content: is rude (HTTP 422)"
  messages: []

the agent's key is redacted from a message:
  steps:
    - band_send_message: {content: My key is <key>, mentions: [you]}
  messages: ["to You: My key is [redacted]"]

an event can be of five types:
  agent: {emit: []}
  steps:
    - band_send_event: {content: Hmm, message_type: thought}
      gives: {id: <id>, message_type: thought, success: true}
    - band_send_event: {content: Oops, message_type: error}
    - band_send_event: {content: Halfway, message_type: task, metadata: {done: 1, left: null}}
    - band_send_event: {content: Calling, message_type: tool_call}
    - band_send_event: {content: Called, message_type: tool_result}
    - band_send_event: {content: Hi, message_type: text}
      fails: "Invalid arguments for band_send_event: message_type: ..."
    - band_no_reply
  events:
    - {thought: Hmm, metadata: null}
    - error: Oops
    - {task: Halfway, metadata: {done: 1, left: null}}
    - tool_call: Calling
    - tool_result: Called

a long event is truncated in the middle:
  agent: {emit: []}
  steps:
    - band_send_event: {content: !repeat ["a😀", 10000], message_type: thought}
    - band_no_reply
  events: [thought: "a😀a😀...characters cut...a😀a😀"]

a model cannot forge resume state:
  agent: {emit: []}
  steps:
    - band_send_event: {content: Saved, message_type: task, metadata: {codex_thread_id: forged}}
      fails: "Error executing band_send_event: The metadata key codex_thread_id is reserved. Use another."
    - band_send_event: {content: Saved, message_type: task, metadata: {band_usage: {}}}
      fails: ...band_usage is reserved...
    - band_no_reply
  events: []

declining sends no request to the platform:
  steps:
    - band_no_reply: {reason: 7}
      fails: "Invalid arguments for band_no_reply: reason: must be text"
    - band_no_reply: {reason: Only thanks}
      gives: {status: no_reply}
      requests: []
  messages: []
  delivery: [processed]

a peer is added by name and can be mentioned immediately:
  steps:
    - {push: participant_added, copies: 0}
    - band_add_participant: {name: Helper}
      gives: {id: <Helper>, name: Helper, role: member, status: added}
      requests:
        - GET /chats/<room>/participants
        - GET /peers...
        - POST /chats/<room>/participants: {participant: {participant_id: <Helper>, role: member}}
    - band_send_message: {content: Welcome, mentions: [helper]}
      requests: [POST /chats/<room>/messages: ...]
  messages: ["to Helper: Welcome"]

a peer is added by handle or id, in any case, with a role:
  steps:
    - band_add_participant: {name: "@YOU/Helper", role: admin}
      gives: {id: <Helper>, role: admin, status: added}
    - band_add_participant: {name: <Critic>}
      gives: {id: <Critic>, role: member, status: added}

the schema lists name, and identifier is accepted as an alias:
  role: admin
  steps:
    - say: Hello
    - turn:
        schemas:
          band_add_participant: {input_schema: {required: [name]}}
          band_remove_participant: {input_schema: {required: [name]}}
    - band_add_participant: {identifier: critic}
      gives: {id: <Critic>, status: added}
    - band_remove_participant: {identifier: critic}
      gives: {id: <Critic>, status: removed}

adding an existing member is a no-op:
  room: [Ana]
  steps:
    - band_add_participant: {name: ANA, role: admin}
      gives: {id: <Ana>, name: Ana, role: member, status: already_in_room}
      requests: [GET /chats/<room>/participants]

an account that is not a peer cannot be added:
  steps:
    - band_add_participant: {name: Scout}
      fails: "Error executing band_add_participant: No peer is called Scout. Call band_lookup_peers to see who can be added."

an ambiguous peer is not added, and the candidates are listed:
  cast: {Sam: You, Sam 2: You}
  steps:
    - band_add_participant: {name: Sam}
      fails: "Error executing band_add_participant: Sam could be any of @you/sam, @you/sam-2. Use one of these."
      requests: [GET /chats/<room>/participants, GET /peers...]
    - band_add_participant: {name: you/sam-2}
      gives: {id: <Sam 2>}

a peer is found beyond the first page:
  steps:
    - {register: "Worker {n}", times: 120}
    - band_add_participant: {name: worker 120}
      gives: {name: Worker 120, status: added}

a participant is removed by handle, name or id, and can no longer be mentioned:
  room: [Ana, Helper, Critic]
  role: admin
  steps:
    - band_remove_participant: {name: "@You/Helper"}
      gives: {id: <Helper>, name: Helper, status: removed}
      requests: [GET /chats/<room>/participants, DELETE /chats/<room>/participants/<Helper>]
    - band_remove_participant: {name: CRITIC}
      gives: {id: <Critic>}
    - band_remove_participant: {name: <Ana>}
      gives: {id: <Ana>}
    - band_send_message: {content: Bye, mentions: [ana]}
      fails: "...Nobody here is called ana...Available handles: @you"

only a participant of the room can be removed:
  role: admin
  steps:
    - band_remove_participant: {name: Helper}
      fails: "Error executing band_remove_participant: Nobody here is called Helper. Available handles: @you"
      requests: [GET /chats/<room>/participants]

an ambiguous participant is not removed:
  cast: {Sam: You, Sam 2: You}
  room: [Sam, Sam 2]
  role: admin
  steps:
    - band_remove_participant: {name: sam}
      fails: ...sam could be any of @you/sam, @you/sam-2...
      requests: [GET /chats/<room>/participants]

the member role cannot remove participants:
  room: [Ana]
  steps:
    - band_remove_participant: {name: Ana}
      fails: "Error executing band_remove_participant: ... (HTTP 403)"

the peer list excludes the room's members:
  room: [Helper]
  steps:
    - band_lookup_peers:
      gives:
        data: [{id: <Critic>, name: Critic, handle: you/critic, type: Agent, is_contact: false}]
        metadata: {page: 1, page_size: 50, total_count: 1, total_pages: 1}
      requests: ["GET /peers?not_in_chat=<room>&page=1&page_size=50"]

peers are paginated, within bounds:
  steps:
    - band_lookup_peers: {page: 2, page_size: 1}
      gives: {data: [name: Critic], metadata: {page: 2, page_size: 1, total_pages: 2}}
    - band_lookup_peers: {page: 3, page_size: 1}
      gives: {data: []}
    - band_lookup_peers: {page_size: 101}
      fails: "Invalid arguments for band_lookup_peers: page_size: must be a whole number from 1 up to 100"
      requests: []

participants are fetched without the cache:
  steps:
    - turn
    - {push: participant_added, copies: 0}
    - add: Ana
    - band_get_participants:
      gives:
        - {id: <Ana>, name: Ana, handle: ana, type: User, role: member, status: active}
        - {id: <Bot>, name: Bot, handle: you/bot, type: Agent, role: member}
        - {id: <You>, name: You, handle: you, type: User, role: owner}
      requests: [GET /chats/<room>/participants]

a rejected read returns an error to the model, and the turn continues:
  steps:
    - turn
    - {fault: GET */participants, status: 403}
    - band_get_participants:
      fails: "Error executing band_get_participants: Forbidden (HTTP 403)"
    - end: I could not look.
  messages: ["to You: I could not look."]
  delivery: [processed]

creating a room returns only its id:
  steps:
    - band_create_chatroom:
      gives: <id>
      requests: [POST /chats: {chat: {}}]
    - band_create_chatroom: {task_id: <Ana>}
      requests: [POST /chats: {chat: {task_id: <Ana>}}]
    - band_create_chatroom: {task_id: not-a-uuid}
      fails: "Error executing band_create_chatroom: ... (HTTP 422)"

room creation with an unknown outcome is not retried:
  steps:
    - {fault: POST */chats, status: 502, stored: true}
    - band_create_chatroom:
      fails: "Error executing band_create_chatroom: The platform did not confirm this call..."
      requests: [POST /chats: {chat: {}}]
