# Texts that the CrewAI, Letta and Parlant adapters send to a model.
crewai_goal: Help the people and agents in the room.
argument_as_json: "Write it as JSON text that fits this schema: {schema}"
letta_rules_description: Who you are and how to take part in a Band room.
letta_consolidate: You are leaving this room. Save to your memory whatever will matter later.

# Texts that they sends to a room.
framework_timed_out: The turn passed its limit of {seconds} seconds ({setting}).
letta_saved: Letta agent {id}
letta_stopped: Letta stopped before it had an answer ({reason}).

# What a CrewAI Flow's room reads.
flow_state: "Flow run {id}: {status}"
flow_bad_decision: "The flow's result is not a valid decision: {problems}"
flow_text_only: The flow returned text instead of a decision (text_only_behavior).
flow_too_many_rounds: The flow was still delegating after {limit} rounds (max_delegation_rounds).
flow_expired: Flow run {id} was given up because it waited too long (max_run_age).
flow_held: The flow's answer is held back until it has delegated to {peers}.
flow_too_large: The flow's state passed the limit of {limit} bytes. Buffer shorter answers.
