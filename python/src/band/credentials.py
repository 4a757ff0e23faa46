"""Sentinel credential values."""

PROXY_MANAGED_API_KEY = "proxy-managed"
"""Sent unchanged as the API key, for a proxy that replaces it with the real key."""
