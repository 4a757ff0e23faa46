# Generated from schema/ by `make codegen`. Do not edit.
"""The version of the SDK."""

__version__ = "0.1.0"
