every case:
  agent: {capabilities: [files]}
  room: [Helper]

a file is uploaded and then sent, which counts as a reply:
  steps:
    - band_send_room_file: {content: "a,é\n", filename: data.csv, caption: Here, mentions: [you]}
      gives: {attachment: {name: data.csv, bytes: 5}, message_id: <id>}
      requests:
        - PUT /chats/<room>/files
        - POST /chats/<room>/messages:
            message: {content: Here, mentions: [{id: <You>, handle: you}], attachment_ids: [<id>]}
    - end: Sent it.
  messages: ["to You: Here + data.csv"]
  events: [tool_call: {args: {content: "[file content]", filename: data.csv}}, tool_result]
  delivery: [processed]

a blank caption defaults to the file name:
  steps:
    - band_send_room_file: {content: x, filename: a.txt, caption: " ", mentions: [you]}
  messages: ["to You: Shared a file: a.txt + a.txt"]

nothing is uploaded for an unknown mention or an invalid name:
  steps:
    - band_send_room_file: {content: x, filename: a.txt, mentions: [nobody]}
      fails: "Error executing band_send_room_file: Nobody here is called nobody..."
      requests: [GET /chats/<room>/participants]
    - band_send_room_file: {content: x, filename: é.txt, mentions: [you]}
      fails: "Invalid arguments for band_send_room_file: filename: ..."
      requests: []

an attachment is announced, listed once and read:
  steps:
    - &notes {say: Read this, by: Helper, file: {name: notes.txt, content: "\ufeffGrüße"}}
    - turn: {prompt: "...[Helper]: Read this\nAttached: notes.txt (id <file>)"}
    - band_no_reply
    - end
    - *notes
    - band_list_room_files:
      gives: {data: [{id: <file>, name: notes.txt, bytes: 10}], next_cursor: null}
    - band_read_room_file: {file_id: <file>}
      gives: {name: notes.txt, content_type: text/plain, bytes: 10, text: "\ufeffGrüße"}
    - band_no_reply

a file that the turn has listed is read without a search:
  steps:
    - *notes
    - band_list_room_files
    - band_read_room_file: {file_id: <file>}
      requests: [GET /chats/<room>/files/<file>]
    - band_no_reply

an image is returned as image content:
  steps:
    - {say: Look, by: Helper, file: {name: dot.png, content: !!binary iVBORw0KGgo=}}
    - band_read_room_file: {file_id: <file>}
      gives: "[image]"
      images: [{media_type: image/png, base64: iVBORw0KGgo=}]
    - band_no_reply
  events: [tool_call, tool_result: {output: "[image]"}, tool_call, tool_result]

text that is not UTF-8 is read with a warning:
  steps:
    - {say: Look, by: Helper, file: {name: old.txt, content: !!binary Y2Fm6Q==}}
    - band_read_room_file: {file_id: <file>}
      gives: {text: "caf\ufffd", description: The file is not valid UTF-8...}
    - band_no_reply

text is read up to its limit:
  steps:
    - {say: Look, by: Helper, file: {name: full.txt, content: !repeat [a, 16384]}}
    - band_read_room_file: {file_id: <file>}
      gives: {text: aaa...}
    - band_no_reply

text over the limit is not downloaded:
  steps:
    - {say: Look, by: Helper, file: {name: long.txt, content: !repeat [a, 16385]}}
    - band_read_room_file: {file_id: <file>}
      gives: {name: long.txt, bytes: 16385, description: Not shown...}
      requests: [GET /chats/<room>/context...]
    - band_no_reply

other kinds of file are not downloaded:
  steps:
    - {say: Look, by: Helper, file: {name: a.pdf, content: "%PDF-1.7"}}
    - band_read_room_file: {file_id: <file>}
      gives: {content_type: application/pdf, description: Not shown...}
      requests: [GET /chats/<room>/context...]
    - band_no_reply

the error for an unknown or expired file says how to find files:
  steps:
    - *notes
    - band_read_room_file: {file_id: <Ana>}
      fails: "Error executing band_read_room_file: This room has no file <Ana>, or it has expired. Call band_list_room_files."
    - {fault: GET */files/*, status: 404}
    - band_read_room_file: {file_id: <file>}
      fails: ...This room has no file <file>, or it has expired...
    - band_no_reply

files are listed by page, and can be read from any page:
  steps:
    - {say: First, by: Bot, to: [You], file: {name: first.txt, content: one}}
    - {say: "Note {n}", by: Bot, to: [You], times: 100}
    - band_list_room_files:
      gives: {data: [name: first.txt], next_cursor: <cursor>}
    - band_list_room_files: {cursor: <cursor>}
      gives: {data: [], next_cursor: null}
    - band_list_room_files: {cursor: nonsense}
      fails: "Error executing band_list_room_files: ... (HTTP 422)"
    - band_read_room_file: {file_id: <file>}
      gives: {text: one}

sending a file after a missed participant removal lists the current participants:
  steps:
    - turn
    - {push: participant_removed, copies: 0}
    - remove: Helper
    - band_send_room_file: {content: x, filename: a.txt, mentions: [helper]}
      fails: "...Nobody here is called helper...Available handles: @you"
  messages: []
