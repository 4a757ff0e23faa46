every case:
  room: [Ana, Helper, Critic]
  agent: {emit: []}

it is sent to the sender:
  steps:
    - {say: What is 6 times 7?, by: Ana}
    - end: "42"
  messages: ["to Ana: 42"]
  delivery: [processed]

it is not sent directly after a send:
  steps:
    - band_send_message: {content: "42", mentions: [you]}
    - end: I have answered.
  messages: ["to You: 42"]

it is sent if the model called more tools after a send:
  steps:
    - band_send_message: {content: One moment, mentions: [you]}
    - band_get_participants
    - end: There are five of us.
  messages: ["to You: One moment", "to You: There are five of us."]

it is sent after a send that failed:
  steps:
    - band_send_message: {content: One moment, mentions: [you]}
    - {band_send_message: {content: Hi, mentions: [nobody]}, fails: "..."}
    - end: I could not reach them.
  messages: ["to You: One moment", "to You: I could not reach them."]

it is sent after a tool call with the act effect:
  steps:
    - band_create_chatroom
    - end: I made a room.
  messages: ["to You: I made a room."]

it is not sent once the turn has declined:
  steps:
    - band_no_reply
    - band_get_participants
    - end: Nothing to add.
  messages: []
  delivery: [processed]

a custom tool can reply or decline instead:
  agent: {custom_tools: [{name: text, effect: reply}, {name: skip, effect: decline}]}
  steps:
    - {call: text, with: {query: x}}
    - end: Texted.
    - say: Again
    - {call: skip, with: {query: x}}
    - end: Skipped.
  messages: []
  delivery: [processed, processed]

blank text is not a reply:
  steps:
    - end: " \u200b\n"
  messages: []
  delivery: [failed]

an adapter's reply is sent to the sender unless it specifies recipients:
  steps:
    - {use: reply, with: [For you]}
    - {use: reply, with: [For Ana, [ana]]}
  messages: ["to You: For you", "to Ana: For Ana"]

after a hand-off it is sent once to the original sender:
  steps:
    - {say: Find out, by: Ana}
    - &hand_off {band_send_message: {content: Please find out, mentions: [helper]}}
    - end
    - {say: It is 42, by: Helper}
    - end: Helper says 42.
    - {say: Anything else?, by: Helper}
    - end: "No."
  messages: ["to Helper: Please find out", "to Ana: Helper says 42.", "to Helper: No."]

two hand-offs to one peer report in order:
  steps:
    - {say: Find out, by: Ana}
    - *hand_off
    - end
    - say: For me too
    - *hand_off
    - end
    - {say: "Answer {n}", by: Helper, times: 2}
    - end: First
    - end: Second
  messages: ["...", "...", "to Ana: First", "to You: Second"]

a chain of hand-offs still reports to the original sender:
  steps:
    - {say: Find out, by: Ana}
    - *hand_off
    - end
    - {say: It is 42, by: Helper}
    - band_send_message: {content: Is 42 right?, mentions: [critic]}
    - end
    - {say: It is, by: Critic}
    - end: 42, checked.
  messages: ["to Helper: ...", "to Critic: ...", "to Ana: 42, checked."]

a hand-off survives a restart:
  steps:
    - {say: Find out, by: Ana}
    - *hand_off
    - end
    - until: {delivery: [processed]}
    - stop
    - {say: It is 42, by: Helper}
    - start
    - end: Helper says 42.
  messages: ["...", "to Ana: Helper says 42."]

it becomes a thought if the sender has left:
  steps:
    - {say: Bye, by: Ana}
    - remove: Ana
    - start
    - end: Goodbye.
  messages: []
  events: [thought: Goodbye.]
  delivery: [processed]

it becomes a thought if the sender's removal event was missed:
  steps:
    - {say: Bye, by: Ana}
    - turn
    - {push: participant_removed, copies: 0}
    - remove: Ana
    - end: Goodbye.
  messages: []
  events: [thought: Goodbye.]
  delivery: [processed]

it is sent after an event that followed a send:
  steps:
    - band_send_message: {content: One moment, mentions: [you]}
    - band_send_event: {content: Working, message_type: thought}
    - end: Done.
  messages: ["to You: One moment", "to You: Done."]

replying to a peer is not a hand-off:
  steps:
    - {say: Well?, by: Helper}
    - end: Yes.
    - {say: And?, by: Helper}
    - end: That too.
  messages: ["to Helper: Yes.", "to Helper: That too."]

it is sent even if it was truncated inside a character:
  steps:
    - end: !json '"Half \ud83d"'
  messages: ["to You: Half ..."]
  delivery: [processed]
