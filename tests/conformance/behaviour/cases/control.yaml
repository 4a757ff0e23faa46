every case:
  agent: {emit: []}

an interrupt cancels the turn permanently, and the next message is processed:
  steps:
    - turn
    - until: {delivery: [processing]}
    - press: interrupt
    - cancelled
    - say: Something else
    - turn: {message: {text: Something else}}
    - end: Gladly.
  messages: ["to You: Gladly."]
  events: []
  delivery: [processed, processed]

an interrupt with no running turn is a no-op:
  steps:
    - press: interrupt
    - end: Hi
  messages: ["to You: Hi"]

an interrupt ends a wait for an answer:
  room: [Helper]
  steps:
    - {ask: helper, question: Well?}
    - press: interrupt
    - cancelled
  events: []
  delivery: [processed]

a stop cancels the turn and leaves it open, and play runs it again:
  steps:
    - band_send_message: {content: One moment, mentions: [you]}
    - press: stop
    - cancelled
    - say: Later
    - until: {delivery: [processing, delivered]}
    - press: play
    - turn: {message: {text: Hello}}
    - band_send_message: {content: One moment, mentions: [you]}
    - band_send_message: {content: Done, mentions: [you]}
    - end
    - turn: {message: {text: Later}}
    - band_no_reply
  messages: ["to You: One moment", "to You: Done"]
  events: []
  attempts: [[success], [success]]

a missed stop is detected by the first rejected post:
  steps:
    - turn
    - {push: agent.control, copies: 0}
    - press: stop
    - band_send_message: {content: Hi, mentions: [you]}
      raises: The agent is stopped in room <room>...
    - cancelled
    - press: play
    - end: Hi again
  messages: ["to You: Hi again"]
  events: []
  delivery: [processed]

an agent that starts in a stopped room waits for play:
  steps:
    - press: stop
    - say: Hello
    - start
    - press: play
    - end: Hi
  messages: ["to You: Hi"]
  attempts: [[success]]

shutting down an idle agent is graceful:
  steps:
    - end: Hi
    - until: {delivery: [processed]}
    - {stop: 5, gives: true}
  rooms_left: [<room>]

shutdown during a turn pauses it, and the next start resumes it:
  steps:
    - turn
    - {stop: 0, gives: false}
    - cancelled
    - start
    - end: Hi
  messages: ["to You: Hi"]
  events: []
  attempts: [["paused: ...", success]]
