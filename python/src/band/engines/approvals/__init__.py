"""Delivery of a coding agent's approval requests and questions to a room."""
