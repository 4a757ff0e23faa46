title: Copilot CLI
minimumVersion: 1.0.102
upgradeCommand: npm install --global @github/copilot@latest
tools:
  view: &read
    access: workspace
    note: Also reads the room's own session and temporary files. Any other path requests approval
  glob: *read
  grep: *read
  rg: *read
  bash: { access: approval, note: Runs a command }
  create: { access: approval, note: Creates a file }
  edit: &edit
    access: approval
    note: Changes files. Rejected for an existing file outside the workspace
  apply_patch: *edit
  read_bash: &process
    access: turn
    note: Reads, lists or stops the room's approved commands
  list_bash: *process
  stop_bash: *process
withheld:
  sql: Queries the history of sessions
  task: &agents Starts or addresses other agents
  list_agents: *agents
  read_agent: *agents
  write_agent: *agents
  skill: Reads skills outside the workspace
  web_fetch: &network Uses the network or your GitHub account
  semantic_code_search: *network
  github-mcp-server: *network
launch:
  executables: [copilot]
  agentName: Copilot
  variables:
    COPILOT_ALLOW_ALL: "false"
    COPILOT_ASSISTED_APPROVAL: "false"
    COPILOT_CUSTOM_INSTRUCTIONS_DIRS: ""
    COPILOT_SKILLS_DIRS: ""
  settings:
    # The temporary COPILOT_HOME contains `overrides` and the `inheritedKeys` of the owner's files.
    overrides:
      memory: false
      ide: { autoConnect: false }
    inheritedKeys: [
      authTokens, copilotTokens, lastLoggedInUser, loggedInUsers, storeTokenPlaintext,
      autoTier, contextTier, effortLevel, model, modelProviderId,
      copilotUrl, http, proxyKerberosServicePrincipal, proxyUrl,
      autoUpdate, deniedUrls, includeCoAuthoredBy, sandbox,
    ]
    editTools: [create, edit, apply_patch, str_replace_editor]
