"""Vendor-independent code shared by multiple adapters."""
