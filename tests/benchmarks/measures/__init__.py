"""Each module defines one `MEASURE`, which the runner discovers and runs."""
