"""Apply a remote agent's events to its task, and format the task as text."""

from collections.abc import Iterable

from band.errors import require_extra
from band.generated import texts
from band.protocol.truncation import is_visible, to_json

with require_extra("a2a"):
    from a2a.helpers import get_data_parts
    from a2a.types import Artifact, Part, Role, StreamResponse, Task, TaskState

TERMINAL_STATES = (
    TaskState.TASK_STATE_COMPLETED,
    TaskState.TASK_STATE_FAILED,
    TaskState.TASK_STATE_REJECTED,
    TaskState.TASK_STATE_CANCELED,
)
INTERRUPTED_STATES = (TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_AUTH_REQUIRED)


def is_running(task: Task) -> bool:
    return task.status.state not in (*TERMINAL_STATES, *INTERRUPTED_STATES)


def get_state_name(task: Task) -> str:
    return str(TaskState.Name(task.status.state))


def apply_event(task: Task, event: StreamResponse) -> None:
    """Apply `event` to `task`. Artifacts are merged by id."""
    if event.HasField("task"):
        task.id, task.context_id = event.task.id, event.task.context_id
        task.status.CopyFrom(event.task.status)
        task.history.extend(event.task.history)
        for artifact in event.task.artifacts:
            _merge_artifact(task, artifact, append=False)
    elif event.HasField("status_update"):
        status_update = event.status_update
        task.id, task.context_id = status_update.task_id, status_update.context_id
        task.status.CopyFrom(status_update.status)
    elif event.HasField("artifact_update"):
        task.id, task.context_id = event.artifact_update.task_id, event.artifact_update.context_id
        _merge_artifact(task, event.artifact_update.artifact, append=event.artifact_update.append)


def _merge_artifact(task: Task, artifact: Artifact, *, append: bool) -> None:
    existing_artifact = next(
        (
            stored_artifact
            for stored_artifact in task.artifacts
            if stored_artifact.artifact_id == artifact.artifact_id
        ),
        None,
    )
    if existing_artifact is None:
        task.artifacts.append(artifact)
    elif append:
        existing_artifact.parts.extend(artifact.parts)
    else:
        existing_artifact.CopyFrom(artifact)


def format_parts(parts: Iterable[Part], text_separator: str = "\n") -> str:
    """Join `parts`. Data is formatted as JSON and a file as its URL, each on a separate line."""
    text_segments, follows_text = list[str](), False
    for part in parts:
        is_text = part.HasField("text")
        if text_segments:
            text_segments.append(text_separator if is_text and follows_text else "\n")
        if part.HasField("data"):
            text_segments.append(to_json(get_data_parts([part])[0]))
        else:
            text_segments.append(part.text if is_text else part.url or texts.FILE_PLACEHOLDER)
        follows_text = is_text
    return "".join(text_segments)


def get_status_text(task: Task) -> str:
    return format_parts(task.status.message.parts)


def get_result_text(task: Task) -> str:
    """Return the artifacts' text, else the status message, else the agent's last message."""
    # An artifact's text parts are stream chunks, so they are joined without a separator.
    artifact_texts = filter(
        is_visible, (format_parts(artifact.parts, "") for artifact in task.artifacts)
    )
    agent_texts = [
        format_parts(message.parts) for message in task.history if message.role == Role.ROLE_AGENT
    ]
    candidate_texts = (
        "\n\n".join(artifact_texts),
        get_status_text(task),
        *reversed(agent_texts),
        texts.A2A_NO_TEXT,
    )
    return next(filter(is_visible, candidate_texts))
