"""Adapter for LangGraph, using a chat model or a custom graph."""

from band.adapters.langgraph.adapter import LangGraphAdapter, LangGraphAdapterConfig

__all__ = ["LangGraphAdapter", "LangGraphAdapterConfig"]
