# Texts that an adapter sends to a framework's model.
framework_resume: You were interrupted. Carry on from here, and repeat nothing that is done.
framework_tool_call: "Called {name} with {argument_json}. Result: {result}"
framework_streamed_result: (streamed to the model, and not kept)
nooa_tools: "Your Band tools are async methods of self.room. Await them with keyword arguments, which follow each JSON schema below. One that fails raises an error. Your closing text is what you return."

# Texts that it sends to a room.
framework_step_limit: The framework was still running after {limit} steps ({setting}).
nooa_sender_not_allowed: This agent runs code, so only its owner, or those in allowed_senders, may ask it.
