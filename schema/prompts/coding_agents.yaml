# Texts for a room from the Codex, OpenCode, OMP and Copilot SDK adapters.

codex_model: "This room uses {model}. `/model list` shows the others, and `/model <id>` picks one."
codex_default_model: Codex's default model
codex_models: "Codex offers: {models}"
codex_model_selected: This room uses {model} from the next message on.
codex_model_unknown: "Codex does not offer that model. It offers: {models}"
codex_approval_requested: "Approval is needed for {tool}."
codex_unknown_tools: "Unknown names in builtin_tools: {names}. Use a name from `codex features list`, or one of: {known}."
codex_turn_rejected: Codex refused the turn. The details are in the agent's log.
copilot_edit_outside: This tool cannot change that path, which is outside the workspace. Use a shell command.
copilot_invalid_settings: "Copilot's {file} is not a JSON object. Correct it in COPILOT_HOME, which is ~/.copilot by default."
opencode_failed: "OpenCode failed ({reason}). The details are in the agent's log."
opencode_no_agent: "OpenCode has no agent of that name. It has: {agents}."
opencode_no_tools: OpenCode could not reach the Band tools. Its server must run on the same machine as the agent.
opencode_invalid_inline_config: OPENCODE_CONFIG_CONTENT must be a JSON object without comments. Otherwise put it in a file, and set OPENCODE_CONFIG to its path.
opencode_unsafe_setting: "The OpenCode server has `{setting}` enabled, which runs programs without approval. Disable it there, add it to builtin_tools, or set server_command."
opencode_enclosed: "The OpenCode server would read from the directories above the workspace. Run `git init` in the workspace, or set server_command."
opencode_lists_skills: "The OpenCode agent `{agent}` would show the model its owner's skills. Deny its `skill` permission, add `skill` to builtin_tools, or set server_command."
omp_question_unanswered: I stopped there, because my question was not answered.
