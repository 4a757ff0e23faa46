every case:
  room: [Ana, Helper]

any unambiguous form is accepted:
  cast: {Data Analyst: You}
  room: [Data Analyst]
  steps:
    - band_send_message: {content: handle, mentions: [you/data-analyst]}
    - band_send_message: {content: at, mentions: ["@you/data-analyst"]}
    - band_send_message: {content: ats and spaces, mentions: [" @@you/data-analyst "]}
    - band_send_message: {content: capitals, mentions: [YOU/Data-Analyst]}
    - band_send_message: {content: name, mentions: [Data Analyst]}
    - band_send_message: {content: small name, mentions: [data analyst]}
    - band_send_message: {content: slug, mentions: ["@data-analyst"]}
    - band_send_message: {content: id, mentions: [<Data Analyst>]}
    - band_send_message: {content: marker, mentions: ["@[[<Data Analyst>]]"]}
  messages: !repeat [["to Data Analyst: ..."], 9]

matching is case-insensitive for non-ASCII names:
  cast: {Élodie: null}
  room: [Élodie]
  steps:
    - band_send_message: {content: Salut, mentions: [ÉLODIE]}
  messages: ["to Élodie: Salut"]

duplicates are merged:
  steps:
    - band_send_message: {content: Hi, mentions: [ana, "@ana", Helper, Ana, <Ana>]}
  messages: ["to Ana, Helper: Hi"]

the agent itself is dropped:
  steps:
    - band_send_message: {content: Hi, mentions: [Bot, ana]}
  messages: ["to Ana: Hi"]

mentioning only the agent itself is an error:
  steps:
    - band_send_message: {content: Hi, mentions: [you/bot]}
      fails: "Error executing band_send_message: Mention at least one participant other than yourself. Available handles: @ana, @you, @you/helper"
      requests: []
  messages: []

an unknown name fails the send, after one roster refresh:
  steps:
    - band_send_message: {content: Hi, mentions: [ana, Critic]}
      fails: "Error executing band_send_message: Nobody here is called Critic. Mention a participant, or call band_add_participant first. Available handles: @ana, @you, @you/helper"
      requests: [GET /chats/<room>/participants]
  messages: []

a partial name does not match:
  steps:
    - band_send_message: {content: Hi, mentions: [help]}
      fails: ...Nobody here is called help...
    - band_send_message: {content: Hi, mentions: ["@"]}
      fails: ...Nobody here is called @...
  messages: []

the roster refresh finds a participant whose join event was missed:
  steps:
    - turn
    - {push: participant_added, copies: 0}
    - add: Critic
    - band_send_message: {content: Hi, mentions: [Critic]}
      requests: [GET /chats/<room>/participants, POST /chats/<room>/messages: ...]
  messages: ["to Critic: Hi"]

an ambiguous name lists the candidates:
  cast: {Sam: You, Sam 2: Ana}
  room: [Sam, Sam 2]
  steps:
    - band_send_message: {content: Hi, mentions: [Sam]}
      fails: "Error executing band_send_message: Sam could be any of @you/sam, @ana/sam. Use one of these."
    - band_send_message: {content: Hi, mentions: [ana/sam]}
  messages: ["to Sam 2: Hi"]

a handle takes precedence over another participant's display name:
  cast: {Ana 2: You}
  room: [Ana 2, Ana]
  steps:
    - band_send_message: {content: Hi, mentions: [ana]}
  messages: ["to Ana: Hi"]

incoming markers become handles, and the leading one is stripped from the text:
  steps:
    - {say: "store this\n    for @ana, please", to: [Bot, Ana]}
    - turn:
        message:
          content: "@you/bot store this\n    for @ana, please"
          text: "store this\n    for @ana, please"
          sender_id: <You>
          sender_name: You
          sender_type: User
          room_id: <room>

a leading mention of another participant is preserved:
  steps:
    - {say: work together, to: [Bot, Helper]}
    - turn: {message: {text: "@you/helper work together"}}

a marker with an unknown id is unchanged:
  steps:
    - say: who is @[[<Critic>]]?
    - turn: {message: {text: "who is @[[<Critic>]]?"}}

a participant whose removal event was missed is reported as an unknown name:
  steps:
    - turn
    - {push: participant_removed, copies: 0}
    - remove: Ana
    - band_send_message: {content: Hi, mentions: [ana]}
      fails: "...Nobody here is called ana...Available handles: @you, @you/helper"
  messages: []

a handle in the text is not duplicated:
  steps:
    - band_send_message: {content: "Thanks, @ana!", mentions: ["@ana"]}
  messages: ["to Ana: Thanks, @[[<Ana>]]!"]
