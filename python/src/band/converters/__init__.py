"""History converters. Each converter and its framework are imported lazily on first access."""

from band.lazy import create_lazy_getattr

__getattr__ = create_lazy_getattr(__name__)
