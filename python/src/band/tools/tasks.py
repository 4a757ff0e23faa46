"""Tools for a room's task board."""

from band.generated.inputs import Include, TaskState, TaskStateFilter, TaskStatus
from band.generated.platform import Board, Task, TaskEventPage, TaskPage
from band.platform.rest import drop_none_values
from band.tools.group import RoomToolGroup, tool_method


class TaskTools(RoomToolGroup):
    @tool_method
    async def list_tasks(
        self,
        state: TaskStateFilter | None = None,
        cursor: str | None = None,
        limit: int | None = None,
    ) -> TaskPage:
        path = f"{self.room.path}/tasks"
        return TaskPage.model_validate(
            await self.rest.get(path, state=state, cursor=cursor, limit=limit)
        )

    @tool_method
    async def create_task(
        self, subject: str, detail: str | None = None, supersedes_id: str | None = None
    ) -> Task:
        supersedes_id = supersedes_id and supersedes_id.removeprefix("#")
        task_fields = drop_none_values(
            {"subject": subject, "detail": detail, "supersedes_id": supersedes_id}
        )
        return Task.model_validate(await self.rest.post(f"{self.room.path}/tasks", task_fields))

    @tool_method
    async def get_task(self, id: str, include: Include | None = None) -> Task:
        response = await self.rest.get(self._build_task_path(id), include=include)
        return Task.model_validate(response["data"])

    @tool_method
    async def update_task(
        self,
        id: str,
        status: TaskStatus | None = None,
        active_form: str | None = None,
        comment: str | None = None,
        subject: str | None = None,
        detail: str | None = None,
        state: TaskState | None = None,
    ) -> Task:
        updated_fields = {
            "status": status,
            "active_form": active_form,
            "comment": comment,
            "subject": subject,
            "detail": detail,
            "state": state,
        }
        return Task.model_validate(
            await self.rest.post(self._build_task_path(id), drop_none_values(updated_fields))
        )

    @tool_method
    async def get_task_history(
        self, id: str, cursor: str | None = None, limit: int | None = None
    ) -> TaskEventPage:
        response = await self.rest.get(
            f"{self._build_task_path(id)}/history", cursor=cursor, limit=limit
        )
        return TaskEventPage.model_validate(response)

    @tool_method
    async def get_board(self, include: Include | None = None) -> Board:
        response = await self.rest.get(f"{self.room.path}/board", include=include)
        return Board.model_validate(response["data"])

    @tool_method
    async def set_board(
        self, goal_title: str | None = None, goal_summary: str | None = None
    ) -> Board:
        goal_fields = drop_none_values({"goal_title": goal_title, "goal_summary": goal_summary})
        board_data = await self.rest.write(
            "PUT", f"{self.room.path}/board", goal_fields, repeatable=True
        )
        return Board.model_validate(board_data)

    def _build_task_path(self, id: str) -> str:
        return f"{self.room.path}/tasks/{id.removeprefix('#')}"
