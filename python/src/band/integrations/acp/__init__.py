"""An Agent Client Protocol (ACP) server that connects editors to Band."""

from band.lazy import create_lazy_getattr

__getattr__ = create_lazy_getattr(__name__)
