"""Parse team files, build their adapters and run their processes."""
