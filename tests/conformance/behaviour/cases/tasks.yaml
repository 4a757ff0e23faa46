every case:
  agent: {capabilities: [tasks]}

a new task is unassigned, and is read by id or number:
  steps:
    - &create
      band_create_task: {subject: Write, detail: A poem}
      as: task
      gives: {id: <task>, number: 1, subject: Write, state: active, assignments: []}
      requests: [POST /chats/<room>/tasks: {subject: Write, detail: A poem}]
    - band_get_task: {id: <task>}
      gives: {number: 1}
    - band_get_task: {id: "#1", include: history}
      gives: {id: <task>, history: [event: created]}
      requests: ["GET /chats/<room>/tasks/1?include=history"]
  delivery: [processed]

a task supersedes another by its number:
  steps:
    - *create
    - band_create_task: {subject: Rewrite, supersedes_id: "#1"}
      as: successor
      requests: [POST /chats/<room>/tasks: {subject: Rewrite, supersedes_id: "1"}]
    - band_get_task: {id: "1"}
      gives: {state: superseded, superseded_by_id: <successor>}
    - band_create_task: {subject: Again, supersedes_id: "1"}
      fails: "Error executing band_create_task: ... (HTTP 422)"

a first status assigns the caller:
  steps:
    - *create
    - band_update_task: {id: "#1", status: in_progress, active_form: Writing, comment: null}
      gives:
        overall_status: in_progress
        assignments: [{assignee: {id: <Bot>}, status: in_progress, active_form: Writing}]
      requests: [POST /chats/<room>/tasks/1: {status: in_progress, active_form: Writing}]
    - band_update_task: {id: <task>, subject: Sing, detail: "", comment: Changed, state: archived}
      gives: {subject: Sing, detail: "", state: archived}
      requests:
        - POST /chats/<room>/tasks/<task>: {subject: Sing, detail: "", comment: Changed, state: archived}

an empty update and a status on an inactive task are rejected:
  steps:
    - *create
    - band_update_task: {id: "1"}
      fails: "Invalid arguments for band_update_task: ...: at least one is required"
      requests: []
    - band_update_task: {id: "1", state: cancelled}
    - band_update_task: {id: "1", status: completed}
      fails: "Error executing band_update_task: ... (HTTP 422)"

tasks are listed by state, and by cursor:
  steps:
    - *create
    - band_create_task: {subject: Read}
    - band_update_task: {id: "1", state: archived}
    - band_list_tasks:
      gives: {data: [number: 2], metadata: {has_more: false, limit: 50, next_cursor: null}}
      requests: [GET /chats/<room>/tasks]
    - band_list_tasks: {state: all, limit: 1}
      gives: {data: [number: 1], metadata: {has_more: true, next_cursor: <cursor>}}
    - band_list_tasks: {state: all, limit: 1, cursor: <cursor>}
      gives: {data: [number: 2], metadata: {has_more: false}}
      requests: ["GET /chats/<room>/tasks?cursor=<cursor>&limit=1&state=all"]
    - band_list_tasks: {limit: 101}
      fails: "Invalid arguments for band_list_tasks: limit: ..."

a task's history is returned oldest first, by cursor:
  steps:
    - *create
    - band_update_task: {id: "1", comment: Started}
    - band_get_task_history: {id: "#1", limit: 1}
      gives: {data: [{event: created, actor: {id: <Bot>}}], metadata: {has_more: true}}
      requests: ["GET /chats/<room>/tasks/1/history?limit=1"]
    - band_get_task_history: {id: "#1", cursor: <cursor>}
      gives: {data: [{event: commented, payload: {text: Started}}]}

a task that does not exist cannot be read:
  steps:
    - band_get_task: {id: "#9"}
      fails: "Error executing band_get_task: ... (HTTP 404)"
    - band_get_task_history: {id: "9"}
      fails: "Error executing band_get_task_history: ... (HTTP 404)"
    - band_get_task: {id: 1/history}
      fails: "Invalid arguments for band_get_task: id: ..."
      requests: []

the board is empty until set, and preserves omitted fields:
  steps:
    - band_get_board:
      gives: {chat_room_id: <room>, goal_title: null, goal_summary: null}
      requests: [GET /chats/<room>/board]
    - band_set_board: {goal_title: Ship}
      requests: [PUT /chats/<room>/board: {goal_title: Ship}]
    - band_set_board: {goal_summary: By Friday}
      gives: {goal_title: Ship, goal_summary: By Friday, updated_by: {id: <Bot>}}
    - band_get_board: {include: history}
      gives: {history: [event: goal_set, event: goal_edited]}

the board rejects an empty change and an unknown include:
  steps:
    - band_set_board:
      fails: "Invalid arguments for band_set_board: goal_title or goal_summary: at least one is required"
      requests: []
    - band_get_board: {include: everything}
      fails: "Invalid arguments for band_get_board: include: must be history"
