"""Types, rendering and answer parsing for a coding agent's approval requests and questions."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from band.generated import texts
from band.protocol.redaction import redact

ApprovalMode = Literal["manual", "auto_accept", "auto_decline"]
Outcome = Literal["approved", "declined", "timed_out", "cancelled"]
Answers = list[list[str]]
"""For each question, the ids of the selected options, or a single free-text answer."""

_PLAIN_TOKEN = re.compile(r"[\w.+=-]{10,}")


@dataclass(frozen=True)
class ApprovalRules:
    """An adapter's approval settings, independent of its config's field names."""

    mode: ApprovalMode = "manual"
    approvers: frozenset[str] | None = None
    """Approver ids, or None for the agent's owner. A bridge user's id has the form `slack:U123`."""
    timeout_seconds: float = 300.0
    question_timeout_seconds: float = 300.0
    accepts_on_timeout: bool = False
    announces_automatic: bool = False
    max_pending: int = 50


@dataclass(frozen=True)
class ApprovalRequest:
    tool: str
    detail: str | Mapping[str, object]
    """The untruncated shell command or file edit, as text or as the arguments of `tool`."""
    options: Mapping[str, bool] = field(default_factory=dict)
    """Maps each backend-specific option that an approver may select to whether it approves."""
    mode: ApprovalMode | None = None
    """Overrides `ApprovalRules.mode` for this request."""

    @property
    def label(self) -> str:
        """The tool name as one line of inline code, because it may be model-generated."""
        return f"`{_sanitize_text(' '.join(self.tool.replace('`', ' ').split())[:80])}`"

    @property
    def text(self) -> str:
        if isinstance(self.detail, str):
            return self.detail
        return "\n".join(_format_argument(name, value) for name, value in self.detail.items())

    def render(self, id: str, timeout_seconds: float) -> str:
        text = _sanitize_text(self.text)
        code_fence = "`" * max(
            [3, *(len(backtick_run) + 1 for backtick_run in re.findall("`+", text))]
        )
        detail = f"{code_fence}\n{text}\n{code_fence}"
        if self.options:
            detail += "\n" + texts.approval_options(id=id, options=", ".join(self.options))
        return texts.approval_request(
            id=id, tool=self.label, detail=detail, seconds=f"{timeout_seconds:g}"
        )


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    reason: str
    """The explanation that is sent to the room and the model."""
    approver_id: str | None = None
    """The approver's id, or None if no user made the decision."""
    option: str | None = None
    """The key of `ApprovalRequest.options` that the approver selected."""

    @property
    def is_approved(self) -> bool:
        return self.outcome == "approved"


CANCELLED = Decision("cancelled", texts.APPROVAL_CANCELLED)


@dataclass(frozen=True)
class Question:
    text: str
    options: Mapping[str, str] = field(default_factory=dict)
    """Maps each option's id to its label."""
    allows_multiple: bool = False
    allows_text: bool = True
    id: str = ""
    """With ids, several questions can be answered on one line: `id=choice,choice id=choice`."""

    @classmethod
    def from_mapping(
        cls,
        raw_question: Mapping[str, Any],
        *,
        allows_multiple: bool = False,
        allows_text: bool = True,
    ) -> Self:
        """Parse the format that most agents use: a `question`, and `options` with a `label`."""
        labels_by_id = {
            option["label"]: option["label"] for option in raw_question.get("options") or ()
        }
        return cls(raw_question["question"], labels_by_id, allows_multiple, allows_text)

    def render(self) -> str:
        lines = [f"{self.text} {texts.QUESTION_MULTIPLE}" if self.allows_multiple else self.text]
        lines += [
            f"{option_number}. {label}"
            for option_number, label in enumerate(self.options.values(), 1)
        ]
        return redact("\n".join(lines))

    def parse_answer(self, answer: str) -> list[str] | None:
        selections = answer.split(",") if self.allows_multiple else [answer]
        selected_ids = [
            id
            for selection in selections
            if (id := self._find_option_id(selection.strip().lower())) is not None
        ]
        if len(selected_ids) == len(selections):
            return list(dict.fromkeys(selected_ids))
        return [answer.strip()] if self.allows_text and answer.strip() else None

    def _find_option_id(self, token: str) -> str | None:
        by_number = {str(number): id for number, id in enumerate(self.options, 1)}
        by_name = {name.lower(): id for id, label in self.options.items() for name in (id, label)}
        return (by_name | by_number).get(token)


def render_questions(questions: Sequence[Question], id: str, timeout_seconds: float) -> str:
    rendered_questions = "\n\n".join(question.render() for question in questions)
    return texts.question_request(
        id=id, questions=rendered_questions, seconds=f"{timeout_seconds:g}"
    )


def parse_answers(questions: Sequence[Question], text: str) -> Answers | None:
    """Parse one answer per question from `text`. Return None if any is missing or invalid."""
    answers_by_id = dict(token.partition("=")[::2] for token in text.split())
    if answers_by_id.keys() == {question.id for question in questions}:
        lines = [answers_by_id[question.id] for question in questions]
    else:
        lines = [text] if len(questions) == 1 else list(filter(str.strip, text.splitlines()))
    if len(lines) != len(questions):
        return None
    parsed_answers = [
        question.parse_answer(line) for question, line in zip(questions, lines, strict=True)
    ]
    return [answer for answer in parsed_answers if answer] if all(parsed_answers) else None


def _format_argument(name: str, value: object) -> str:
    """Indent continuation lines, so that `value` cannot spoof another argument."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return f"{name}: {text}".replace("\n", "\n    ")


def _sanitize_text(text: str) -> str:
    """Return `text` with invisible characters escaped and secrets redacted, for an approver.

    Only matches of `_PLAIN_TOKEN` are redacted, because `token=$(...)` also matches the secret
    patterns, and redacting it would hide a command.
    """
    escaped_text = "".join(
        ascii(character)[1:-1] if _is_invisible(character) else character for character in text
    )
    return _PLAIN_TOKEN.sub(lambda match: redact(match[0]), escaped_text)


def _is_invisible(character: str) -> bool:
    return character not in "\n\t " and unicodedata.category(character)[0] in "CZ"
