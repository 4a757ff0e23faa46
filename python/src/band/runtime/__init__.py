"""Running an agent: its rooms, their workers, and each message from inbox to acknowledgement."""
