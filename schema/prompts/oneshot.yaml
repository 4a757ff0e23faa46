# The task event with which an invocation that has no socket takes a message.
lease_acquired: Taking up the message.
