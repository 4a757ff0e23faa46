"""Question handlers for `CopilotSDKAdapter(ask_user=...)`."""

import asyncio
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Final, TextIO

from band.engines.approvals.requests import Question
from band.generated import texts

ASK_USER_ROOM: Final = "room"


class OperatorConsole:
    """Pass `ask` as `ask_user` to answer questions sequentially in the agent's terminal."""

    def __init__(
        self, *, answer_timeout_s: float = 90.0, input_stream: TextIO | None = None
    ) -> None:
        self._timeout_seconds = answer_timeout_s
        self._input_stream = input_stream or sys.stdin
        self._prompt_lock = asyncio.Lock()
        self._lines: asyncio.Queue[str] = asyncio.Queue()
        self._reader_thread: threading.Thread | None = None

    async def ask(self, request: Mapping[str, Any], context: object = None) -> Any:
        choices = {choice: choice for choice in request.get("choices") or ()}
        allows_text = request.get("allowFreeform", True) or not choices
        question = Question(request["question"], choices, allows_text=allows_text)
        answer = texts.QUESTION_UNANSWERED
        async with self._prompt_lock:
            with suppress(TimeoutError):
                answer = await asyncio.wait_for(self._prompt_user(question), self._timeout_seconds)
        return {"answer": answer, "wasFreeform": answer not in choices}

    async def _prompt_user(self, question: Question) -> str:
        self._lines = asyncio.Queue()  # Discard late answers to the previous question.
        if self._reader_thread is None:
            # A blocking read cannot be cancelled, and must not prevent process exit.
            loop = asyncio.get_running_loop()
            self._reader_thread = threading.Thread(
                target=self._read_lines, args=[loop], daemon=True
            )
            self._reader_thread.start()
        while True:
            sys.stderr.write(f"{question.render()}\n")
            if answer := question.parse_answer(await self._lines.get()):
                return answer[0]

    def _read_lines(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # `call_soon_threadsafe` raises once `loop` is closed.
            for line in self._input_stream:
                loop.call_soon_threadsafe(self._lines.put_nowait, line)
