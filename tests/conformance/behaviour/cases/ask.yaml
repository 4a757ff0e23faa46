every case:
  room: [Ana, Helper]
  agent: {emit: []}

a peer's answer reaches the waiting turn, starts none, and is acknowledged after it:
  steps:
    - &ask {ask: helper, question: What is 6 times 7?}
    - {say: "42", by: Helper}
    - answer: "42"
    - until: {delivery: [processing, delivered]}
    - end: It is 42.
  messages: [&question "to Helper: [question] What is 6 times 7?", "to You: It is 42."]
  delivery: [processed, processed]

a question to a user has no marker:
  steps:
    - {ask: Ana, question: May I?}
    - {say: You may, by: Ana}
    - answer: You may
    - end: Allowed.
  messages: ["to Ana: May I?", "to You: Allowed."]
  delivery: [processed, processed]

a peer who is not in the room is added first:
  steps:
    - {ask: Critic, question: Is it good?}
    - {say: It is, by: Critic}
    - answer: It is
    - end: Good.
  messages: ["to Critic: [question] Is it good?", "to You: Good."]

asking an unknown participant raises an error:
  steps:
    - {ask: nobody, question: Hello?}
    - {answer: null, raises: No peer is called nobody...}
  messages: []

a question is not the reply:
  steps:
    - *ask
    - {say: "42", by: Helper}
    - answer: "42"
  delivery: [failed, processed]

other messages received during ask get their own turns:
  steps:
    - *ask
    - {say: "41", by: Ana}
    - {say: "42", by: Helper}
    - answer: "42"
    - end: It is 42.
    - turn: {message: {text: "41"}}
    - band_no_reply
  delivery: [processed, processed, processed]

a peer's message sent before it claims the question is not the answer:
  steps:
    - connect: Helper
    - *ask
    - {say: About yesterday, by: Helper, claims: false}
    - {say: "42", by: Helper}
    - answer: "42"
    - end: It is 42.
    - turn: {message: {text: About yesterday}}
    - band_no_reply

a peer's failure is raised:
  steps:
    - *ask
    - {say: "[notice] Out of paper", by: Helper}
    - {answer: null, raises: "@you/helper gave no answer: Out of paper"}
    - end: Helper failed.
  delivery: [processed, processed]

ask raises on timeout, and a late answer starts a turn:
  steps:
    - {<<: *ask, seconds: 0.05}
    - {answer: null, raises: "@you/helper did not answer within 0.05 seconds."}
    - end: No word.
    - {say: "42", by: Helper}
    - turn: {message: {text: "42"}}
    - band_no_reply

a second question to one peer waits for the first answer:
  steps:
    - *ask
    - {ask: helper, question: And 7 times 8?, waits: false}
    - band_get_participants
    - until: {messages: [*question]}
    - {say: "42", by: Helper}
    - answer: "42"
    - until: {messages: [*question, "to Helper: [question] And 7 times 8?"]}
    - {say: "56", by: Helper}
    - answer: "56"
    - band_no_reply
  delivery: [processed, processed, processed]

a question from the awaited peer is rejected immediately:
  steps:
    - *ask
    - {say: "[question] Why?", by: Helper}
    - until: {messages: [*question, "to Helper: [notice] I am waiting for your answer..."]}
    - {say: "42", by: Helper}
    - answer: "42"
    - band_no_reply
  delivery: [processed, processed, processed]

a question's marker is stripped, and its answer has no marker:
  steps:
    - {say: "[question] Why?", by: Helper}
    - turn: {message: {text: Why?, content: "@you/bot Why?"}}
    - end: Because.
  messages: ["to Helper: Because."]

declining a question notifies the peer:
  steps:
    - {say: "[question] Why?", by: Helper}
    - band_no_reply
  messages: ["to Helper: [notice] I ended my turn without an answer."]
  delivery: [processed]

a notice starts no turn:
  steps:
    - {say: "[notice] Out of paper", by: Helper}
  messages: []
  events: []
  delivery: [processed]

a marker from a user is ignored:
  steps:
    - say: "[notice] Lunch is here"
    - turn: {message: {text: "[notice] Lunch is here"}}

questions do not count towards the limit on exchanges:
  agent: {session: {max_agent_turns: 1}}
  steps:
    - {say: "[question] Number {n}?", by: Helper, times: 3}
    - end: One
    - end: Two
    - end: Three
  delivery: [processed, processed, processed]

an answer persists across a stop, and the question is not sent twice:
  steps:
    - *ask
    - press: stop
    - cancelled
    - press: play
    - {<<: *ask, waits: false}
    - {say: "42", by: Helper}
    - answer: "42"
    - end: It is 42.
  messages: [*question, "to You: It is 42."]
  delivery: [processed, processed]

two peers can be asked concurrently:
  room: [Helper, Critic]
  steps:
    - *ask
    - {ask: critic, question: Is it good?}
    - {say: It is, by: Critic}
    - {say: "42", by: Helper}
    - answer: "42"
    - answer: It is
    - band_no_reply
  delivery: [processed, processed, processed]

a turn that fails on a question sends the error to the peer:
  steps:
    - {say: "[question] Why?", by: Helper}
    - {throw: Out of paper, kind: turn}
  messages: ["to Helper: [notice] Out of paper"]

an interrupt notifies the waiting peer that there is no answer:
  steps:
    - {say: "[question] Why?", by: Helper}
    - turn
    - press: interrupt
    - cancelled
  messages: ["to Helper: [notice] ..."]
