"""The documented home of `ContactTools`."""

from band.tools.contacts import ContactTools

__all__ = ["ContactTools"]
