# `withheld` lists the names that `builtin_tools` accepts, which are mostly Codex feature names.
title: Codex
minimumVersion: 0.177.4
upgradeCommand: npm install --global @openai/codex@latest
tools:
  exec_command: { access: approval, note: Runs a command }
  bash:
    access: approval
    note: Ours. It replaces `exec_command` if Codex has `.rules` files, which skip approval
  apply_patch: { access: approval, note: Changes files }
  write_stdin:
    access: turn
    note: Reads the output of an approved command, whose stdin is closed
  exec: &javascript
    access: turn
    note: JavaScript that calls the other tools. It has no file system and no network
  wait: *javascript
  tool_search: { access: turn, note: Finds the other tools }
  list_mcp_resources: &mcp_resources
    access: turn
    note: Always offered to some models. No MCP server is connected
  list_mcp_resource_templates: *mcp_resources
  read_mcp_resource: *mcp_resources
  request_user_input: &conversation
    access: turn
    note: Posts a question, a message or a plan in the room
  request_user_input_async: *conversation
  send_message_to_user_async: *conversation
  update_plan: *conversation
  curr_time: { access: turn, note: Returns the time }
withheld:
  view_image: &images Reads any image without approval
  image_generation: *images
  unified_exec_tty: Lets `write_stdin` send input to an approved shell without approval
  web_search: &network Uses the network or your accounts without approval
  apps: *network
  browser_use: *network
  computer_use: *network
  multi_agent: &background Keeps working after the turn
  goals: *background
  sleep_tool: *background
  memories: Reads what Codex stored from your own sessions
  mcp__<server>: &settings From your Codex settings
  plugins: *settings
  skills: *settings
  hooks: *settings
  rules: *settings
  project: The workspace's `.codex` directory, and `AGENTS.md` files above the workspace
