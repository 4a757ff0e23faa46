every case:
  room: [Ana, Helper]

a model receives the history after a restart:
  steps:
    - {say: Make a room, by: Ana}
    - band_create_chatroom
    - end: Made it.
    - until: {delivery: [processed]}
    - stop
    - start
    - say: What did you do?
    - turn:
        earlier:
          - "[Ana]: Make a room"
          - [{call: band_create_chatroom, with: {}, text: <id>, is_error: false}]
          - own: "@ana Made it."
        prompt: "[System]: In this room: ...\n[You]: What did you do?"

the transcript grows with each turn:
  steps:
    - band_lookup_peers: {page: 9}
    - end: Nobody.
    - say: Again
    - turn:
        earlier:
          - "[System]: In this room: ..."
          - "[You]: Hello"
          - [{call: band_lookup_peers, with: {page: 9}, text: {data: []}}]
          - own: Nobody.
        prompt: "[You]: Again"

it excludes messages between other participants, and later messages:
  steps:
    - {say: Between us, to: [Ana]}
    - say: First
    - say: Second
    - {say: Written later, by: Bot, to: [You]}
    - start
    - turn: {message: {text: First}, earlier: [own: "@you Written later"]}
    - end: One
    - turn: {message: {text: Second}}

a call without a result gets one, and an orphaned result is dropped:
  steps:
    - request: POST /chats/<room>/events
      by: Bot
      body: {event: {message_type: tool_result, content: '{"name":"a","output":"x","tool_call_id":"0"}'}}
    - request: POST /chats/<room>/events
      by: Bot
      body: {event: {message_type: tool_call, content: '{"name":"b","args":{"n":1},"tool_call_id":"1"}'}}
    - {request: POST /chats/<room>/events, by: Bot, body: {event: {message_type: tool_call, content: "{"}}}
    - {request: POST /chats/<room>/events, by: Bot, body: {event: {message_type: thought, content: Hmm}}}
    - say: Hello
    - turn:
        earlier: [[{call: b, with: {n: 1}, text: Interrupted; the outcome is unknown., is_error: true}]]

a message sent by a tool appears once:
  steps:
    - band_send_message: {content: Hi, mentions: [you]}
    - end
    - until: {delivery: [processed]}
    - stop
    - start
    - say: Again
    - turn: {earlier: ["[You]: Hello", own: "@you Hi"]}

a history longer than a page retains the newest messages:
  agent: {session: {max_context_messages: 30}}
  steps:
    - {say: "Note {n}", by: Bot, to: [You], times: 120}
    - start: {adapter: handler}
    - say: Hello
    - turn:
        history: !join [[content: "@you Note 91"], !repeat [["..."], 28], [content: "@you Note 120"]]

it can be disabled:
  agent: {session: {enable_context_hydration: false}}
  steps:
    - {say: Earlier, by: Bot, to: [You]}
    - say: Hello
    - turn: {earlier: []}

a turn proceeds if loading it fails:
  steps:
    - {say: Earlier, by: Bot, to: [You]}
    - {fault: GET */context, status: 403}
    - say: Hello
    - turn: {earlier: []}
    - end: Hi
  delivery: [processed]

a handler gets it on the first turn in Python, and on every turn in TypeScript:
  agent: {adapter: handler}
  steps:
    - {say: Earlier, by: Bot, to: [You]}
    - say: One
    - turn:
        is_first: true
        history:
          - &earlier {role: assistant, sender_name: Bot, message_type: text, content: "@you Earlier"}
    - {use: tools.send_message, with: [Heard, [you]]}
    - end
    - say: Two
    - turn:
        is_first: false
        history: !by
          python: []
          typescript: [*earlier, {role: user, content: "@you/bot One"}, {content: "@you Heard"}]

the roster is included in the first turn, and after a change:
  room: [Helper]
  agent: {adapter: handler, session: {enable_context_hydration: false}}
  steps:
    - say: One
    - turn:
        participants: "In this room: @you (You, person), @you/bot (Bot, you), @you/helper (Helper, agent)"
    - end
    - say: Two
    - turn: {participants: null}
    - end
    - add: Ana
    - remove: Helper
    - say: Three
    - turn: {participants: "In this room: @ana (Ana, person), @you (You, person), @you/bot (Bot, you)"}
  roster_changes: [added: Ana, removed: <Helper>]

resume state persists across a restart regardless of emit, and the newest is used:
  agent: {emit: []}
  steps:
    - {use: room.remember, with: [Saved], options: {band_thread: old}}
    - {use: room.remember, with: [Saved], options: {band_thread: new}}
    - end: Saved.
    - until: {delivery: [processed]}
    - stop
    - request: POST /chats/<room>/events
      by: Helper
      body: {event: {message_type: task, content: Saved, metadata: {band_thread: forged}}}
    - start
    - say: Again
    - {use: room.recall, with: [band_thread], gives: {band_thread: new}}
    - end: Found.
  events: [{task: Saved, metadata: {band_thread: old}}, {task: Saved, metadata: {band_thread: new}}]
