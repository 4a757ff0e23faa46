"""Shared code for adapters whose framework runs the tool loop instead of the SDK."""
