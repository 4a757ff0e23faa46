"""Protocol logic with no I/O: frames, mentions, delivery, backoff, truncation and redaction."""
