# Texts that the tool loop sends to a model.
loop_history_intro: The conversation so far follows.
loop_was_empty: Your answer was empty. Write your answer, or call band_no_reply.
loop_was_truncated: Your answer passed the length limit, so nothing was sent or run. Try again, shorter.
loop_was_malformed: Your answer was malformed, so nothing was sent or run. Try again.

# Texts that it sends to a room.
loop_truncation_notice: "[Cut off at the length limit ({setting}).]"
loop_too_many_rounds: The model was still calling tools after {limit} rounds (max_tool_rounds).
loop_length: The model passed its length limit ({setting}) before it had an answer.
loop_malformed: The model could not write a valid answer or tool call.
loop_refusal: The model or its provider declined to answer.

provider_unreachable: The model provider could not be reached.
provider_down: The model provider is overloaded or down.
provider_rate_limited: The model provider's rate limit was reached.
provider_bad_key: The model provider refused the key.
provider_out_of_credit: The account with the model provider has no credit left.
provider_unknown_model: The model provider does not know this model.
provider_context_too_long: This message does not fit in the model's context.
provider_bad_request: The model provider refused the request. The details are in the agent's log.
