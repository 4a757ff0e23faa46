"""`ScriptedModel`: a `Script` that also starts and stops its HTTP server."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from typing import Self

from band.errors import require_extra
from band.testing.model.latch import Latch
from band.testing.model.script import Script
from band.testing.model.steps import Responder, Step

with require_extra("testing"):
    from band.local.network import HOST, Listener
    from band.testing.model.app import ModelApp

DUMMY_API_KEY = "scripted-model-key"


class ScriptedModel(Script):
    """A loopback model server that responds with the next step, or else by calling `respond`.

    `async with` serves on the caller's event loop. A plain `with` serves from a thread, for
    blocking clients. A request over `context_limit` bytes is rejected as too long. The simulated
    Anthropic cache ignores a prefix shorter than `cache_minimum_tokens`.
    """

    def __init__(
        self,
        *steps: Step,
        respond: Responder | None = None,
        context_limit: int = 32 * 1024 * 1024,
        cache_minimum_tokens: int = 1024,
        port: int = 0,
    ) -> None:
        super().__init__(steps, respond, context_limit)
        asgi_app = ModelApp(self, cache_minimum_tokens).asgi
        self._listener = Listener(asgi_app, port=port, round_trip=0)

    @property
    def url(self) -> str:
        """The base URL for the Anthropic and Gemini SDKs. Append `/v1` for the OpenAI SDK."""
        if not self._listener.port:
            raise RuntimeError(
                "`ScriptedModel.url` is unavailable until its `with` block is entered."
            )
        return f"http://{HOST}:{self._listener.port}"

    @property
    def env(self) -> dict[str, str]:
        """The environment variables that set the provider SDKs' base URLs and dummy API keys."""
        key_variables = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY")
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "GOOGLE_GEMINI_BASE_URL": self.url,
            **dict.fromkeys(key_variables, DUMMY_API_KEY),
        }

    async def __aenter__(self) -> Self:
        await self._listener.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._listener.close()
        self._raise_errors()

    def __enter__(self) -> Self:
        started_future: Future[None] = Future()
        self._stop_latch = stop_latch = Latch()

        async def run_server() -> None:
            async with self:
                started_future.set_result(None)
                await stop_latch.wait()

        self._executor = ThreadPoolExecutor(1, thread_name_prefix="scripted-model")
        self._server_future = self._executor.submit(asyncio.run, run_server())
        # `_server_future` completes first only if startup failed; `result()` raises that error.
        next(as_completed([started_future, self._server_future])).result()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_latch.open()
        self._executor.shutdown()
        self._server_future.result()
