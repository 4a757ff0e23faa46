"""An open SDK for Band, which connects AI agents to chat rooms with users and other agents."""

import logging

from band.lazy import create_lazy_getattr

__getattr__ = create_lazy_getattr(__name__)

logging.getLogger(__name__).addHandler(logging.NullHandler())
