"""A room's task board, in memory."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from band.platform.rest import Json
from band.testing.fake_tools.rows import (
    Rows,
    Seed,
    build_cursor_page,
    create_not_found_error,
    get_timestamp,
)

_GOAL_HISTORY_KEY = "goal"


class FakeBoard:
    def __init__(self, actor: Json, tasks: Seed, goal: Mapping[str, Any] | None) -> None:
        self.tasks = Rows("task", tasks, state="active", overall_status="pending", assignments=[])
        for task_number, task in enumerate(self.tasks, 1):
            task.setdefault("number", task_number)
        self.goal: Json = {"goal_title": None, "goal_summary": None, **(goal or {})}
        self._actor = actor
        self._history_by_key: defaultdict[str, list[Json]] = defaultdict(list)

    def handle_request(self, method: str, path: list[str], params: Json) -> Json:
        match method, *path:
            case "GET", "board":
                return self._build_response(_GOAL_HISTORY_KEY, self.goal, params)
            case "PUT", "board":
                self._apply_changes(_GOAL_HISTORY_KEY, self.goal, params)
                return {"data": self.goal}
            case "GET", "tasks":
                return build_cursor_page(
                    self.tasks.filter_rows(state=params.get("state", "active")), params
                )
            case "POST", "tasks":
                return {"data": self._create_task(params)}
            case "GET", "tasks", reference:
                task = self._get_task(reference)
                return self._build_response(task["id"], task, params)
            case "POST", "tasks", reference:
                return {"data": self._update_task(self._get_task(reference), params)}
            case "GET", "tasks", reference, "history":
                return build_cursor_page(
                    self._history_by_key[self._get_task(reference)["id"]], params
                )
        raise create_not_found_error("Route")

    def _get_task(self, id_or_number: str) -> Json:
        return self.tasks.get_row(id=id_or_number, number=id_or_number)

    def _build_response(self, history_key: str, row: Json, query: Json) -> Json:
        return {
            "data": {**row, "history": self._history_by_key[history_key]}
            if "include" in query
            else row
        }

    def _create_task(self, params: Json) -> Json:
        superseded_id = params.pop("supersedes_id", None)
        superseded_task = self._get_task(superseded_id) if superseded_id else None
        task_number = max((task["number"] for task in self.tasks), default=0) + 1
        task = self.tasks.add({"number": task_number, "created_by": self._actor, **params})
        self._record_event(task["id"], "created", params)
        if superseded_task:
            changed_fields = {"state": "superseded", "superseded_by_id": task["id"]}
            self._apply_changes(superseded_task["id"], superseded_task, changed_fields)
        return task

    def _update_task(self, task: Json, params: Json) -> Json:
        if progress_fields := {
            field_name: params[field_name]
            for field_name in ("status", "active_form")
            if field_name in params
        }:
            previous_assignment = (
                task["assignments"][0] if task["assignments"] else {"status": "pending"}
            )
            task["assignments"] = [
                {**previous_assignment, "assignee": self._actor, **progress_fields}
            ]
            task["overall_status"] = task["assignments"][0]["status"]
        task.update(
            {
                field_name: params[field_name]
                for field_name in ("subject", "detail", "state")
                if field_name in params
            }
        )
        self._record_event(task["id"], "updated", params)
        return task

    def _apply_changes(self, history_key: str, row: Json, changed_fields: Json) -> None:
        row.update(changed_fields)
        self._record_event(history_key, "updated", changed_fields)

    def _record_event(self, history_key: str, event: str, payload: Json) -> None:
        entry = {"event": event, "actor": self._actor, "at": get_timestamp(), "payload": payload}
        self._history_by_key[history_key].append(entry)
