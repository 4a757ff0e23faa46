"""Shared code of the coding-agent adapters. `adapter.py` documents the interface."""
