# Generated from schema/ by `make codegen`. Do not edit.
"""Python code generated from the schemas."""
