"""Bridges that connect editors, A2A clients and Slack to Band."""
