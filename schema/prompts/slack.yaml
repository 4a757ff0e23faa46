# Texts that the Slack bridge sends to a model, a room or a thread.

slack_tool: >-
  Post a message in the Slack thread that this room belongs to. Write Markdown.
slack_note: >-
  This room belongs to a Slack thread. Slack users see only the thread: answer them with
  slack_send_message. band_send_message reaches the room's participants, who do not see the thread.
slack_unseen: "Others wrote this in the Slack thread meanwhile. It is context, and not addressed to you:\n{messages}"
slack_files: "[Files shared in Slack, which you cannot open: {names}]"
slack_title: "Slack: {text}"
slack_mirror: "{user} in Slack ({channel}): {text}"
slack_direct_message: direct message
slack_progress: "Steps: {done} of {count} finished"
slack_previous_steps: "{count} earlier steps"
slack_failed: ":warning: {reason}"
slack_rejected: "Slack did not take the message: {reason}."
slack_unconfirmed: "{reason}, though it may be in the thread all the same"
slack_blank: The content is blank.
