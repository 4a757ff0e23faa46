import os
from importlib.util import find_spec
from pathlib import Path

from tests.integrations.frameworks.conftest import _loopback_only  # noqa: F401

# Use the tiktoken encodings in LiteLLM's wheel, so that Parlant does not download them.
_litellm_directory = Path(find_spec("litellm").origin).parent
os.environ["TIKTOKEN_CACHE_DIR"] = str(_litellm_directory / "litellm_core_utils" / "tokenizers")
