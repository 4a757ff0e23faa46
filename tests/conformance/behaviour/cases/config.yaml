# These cases create an agent without starting it, so no request goes to these URLs.

an agent is read from its section:
  steps:
    - load: reviewer
      files: &two
        agent_config.yaml: |
          planner: {agent_id: id-1, api_key: key-1}
          reviewer: {agent_id: id-2, api_key: key-2, rest_url: "http://127.0.0.1:5000"}
          rest_url: http://127.0.0.1:4000
      gives: {agent_id: id-2, api_key: key-2, rest_url: "http://127.0.0.1:5000"}
    - {load: planner, files: *two, gives: {agent_id: id-1, rest_url: "http://127.0.0.1:4000"}}

a single-agent file matches any name:
  steps:
    - load: anyone
      files: &one {agent_config.yaml: "agent_id: id-1\napi_key: key-1\n"}
      gives: {agent_id: id-1, api_key: key-1}

values are parsed as trimmed strings, regardless of editor formatting:
  steps:
    - load: planner
      files: {agent_config.yaml: "\ufeffplanner:\r\n  agent_id: 0123  \r\n  api_key: ' 1e3 '\r\n"}
      gives: {agent_id: "0123", api_key: "1e3"}

an unknown name lists the agents, and never loads another agent's key:
  steps:
    - {load: planer, files: *two, raises: "...planer...planner, reviewer..."}
    - load: planer
      files: {agent_config.yaml: "agent_id: id-0\napi_key: key-0\nplanner: {agent_id: id-1, api_key: key-1}"}
      raises: ...planer...planner...

the error for a missing file names it:
  steps:
    - {load: planner, raises: ...agent_config.yaml...}

the error for a missing key or a placeholder names it and its line:
  steps:
    - load: planner
      files: {agent_config.yaml: "planner:\n  agent_id: id-1\n"}
      raises: ...agent_config.yaml, line ...api_key...
    - load: planner
      files: {agent_config.yaml: "planner:\n  agent_id: id-1\n  api_key: <your-api-key>\n"}
      raises: ...agent_config.yaml, line 3...api_key...placeholder...

invalid YAML and a duplicate agent are rejected, with the line number:
  steps:
    - load: planner
      files: {agent_config.yaml: "planner:\n\tagent_id: id-1\n"}
      raises: ...agent_config.yaml, line 2...
    - load: planner
      files: {agent_config.yaml: "planner: {agent_id: a, api_key: b}\nplanner: {agent_id: c, api_key: d}"}
      raises: ...agent_config.yaml, line 2...

a misspelt URL setting is rejected:
  steps:
    - load: planner
      files: {agent_config.yaml: "agent_id: id-1\napi_key: key-1\nbase_url: http://127.0.0.1:4000"}
      raises: ...base_url...rest_url...

the socket URL is derived from the REST URL:
  steps:
    - load: null
      with: {agent_id: id-3, api_key: key-3, rest_url: "https://localhost:4000/api/v1/"}
      gives: {rest_url: "https://localhost:4000", ws_url: "wss://localhost:4000/api/v1/socket/websocket"}

the REST URL is derived from the socket URL, in either spelling:
  steps:
    - load: null
      with: {agent_id: id-3, api_key: key-3, ws_url: "ws://127.0.0.1:4000/api/v1/socket"}
      gives: &local {rest_url: "http://127.0.0.1:4000", ws_url: "ws://127.0.0.1:4000/api/v1/socket/websocket"}
    - load: planner
      files:
        agent_config.yaml: "agent_id: id-1\napi_key: key-1\nws_url: ws://127.0.0.1:4000/api/v1/socket/websocket"
      gives: *local

an argument overrides the file, and the file overrides the environment:
  steps:
    - {load: planner, files: *one, environment: {BAND_REST_URL: "http://127.0.0.1:4000"}, gives: *local}
    - load: planner
      files: *two
      environment: {BAND_WS_URL: "ws://127.0.0.1:6000"}
      gives: *local
    - load: reviewer
      files: *two
      with: {ws_url: "ws://127.0.0.1:4000/api/v1/socket/websocket"}
      gives: *local

the URL defaults to the hosted service, and .env is not read:
  steps:
    - load: planner
      files: {<<: *one, .env: "BAND_REST_URL=http://127.0.0.1:4000\n"}
      environment: {BAND_WS_URL: ""}
      gives: {rest_url: "https://app.band.ai", ws_url: "wss://app.band.ai/api/v1/socket/websocket"}

a local key is rejected for the hosted service:
  steps:
    - {load: null, with: {agent_id: id-3, api_key: band_local_a_1}, raises: ...local platform...}

blank or swapped values are rejected:
  steps:
    - {load: null, with: {agent_id: " ", api_key: key-3}, raises: ...is empty...}
    - {load: null, with: {agent_id: band_a_1, api_key: key-3}, raises: ...swapped...}
    - load: null
      with: {agent_id: id-3, api_key: key-3, rest_url: "ws://127.0.0.1:4000"}
      raises: ...swapped...
