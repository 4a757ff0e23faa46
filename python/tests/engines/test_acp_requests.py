"""Tests of the ACP client's approval request text and of its rejection of unsupported agents."""

import json

import pytest

from band.generated import texts
from band.testing import Call
from python.tests.engines.scripted import ScriptedAgent

PERMISSION_OPTIONS = [
    {"optionId": option_kind, "name": option_kind, "kind": option_kind}
    for option_kind in ("allow_once", "reject_once")
]


class TestRequests(ScriptedAgent):
    async def get_request_text(self, room, **tool_call_fields):
        tool_call = {"toolCallId": "edit-1", "title": "Edit", "kind": "edit", **tool_call_fields}
        params = {"toolCall": tool_call, "options": PERMISSION_OPTIONS}
        request = Call("request", method="session/request_permission", params=params)
        await self.send(room, request, "Done.")
        request_id, text = await self.wait_for_request(room)
        await room.say(f"/decline {request_id}")
        await self.settle(room)
        return text

    async def test_request_includes_full_diff_regardless_of_arguments(self):
        lines = [f"line {line_number}" for line_number in range(1, 100_000)]
        old_text, new_text = "\n".join(lines), "\n".join([*lines[:49], "replaced", *lines[50:]])
        text = await self.get_request_text(
            await self.open_room(),
            rawInput={"path": "notes", "changes": "the model's summary"},
            locations=[{"path": "second-file"}],
            content=[{"type": "diff", "path": "notes", "oldText": old_text, "newText": new_text}],
        )
        assert "changes: the model's summary" in text
        assert "second-file" in text
        assert r"line 47\nline 48\nline 49\nline 50\nline 51\nline 52\nline 53" in text
        assert r"line 49\nreplaced\nline 51" in text

    @pytest.mark.parametrize("is_linked", [False, True])
    async def test_existing_content_of_an_outside_file_is_not_shown(self, is_linked):
        room, path = await self.open_room(), self.tmp_path / "private"
        path.touch()
        if is_linked:
            symlink_path = self.adapter.get_workspace(room.id) / "link"
            symlink_path.parent.mkdir(parents=True, exist_ok=True)
            symlink_path.symlink_to(path)
            path = symlink_path
        old_text, new_text = (
            "first7private\na: second7private\n",
            "first7private\nb: second7private",
        )
        diff_content = {
            "type": "diff",
            "path": str(path),
            "oldText": old_text,
            "newText": f"{new_text}\nNEW",
        }
        text = await self.get_request_text(
            room,
            rawInput={"diff": "@@ -1 +1,2 @@\n first7private\n+NEW", "files": [{"old": old_text}]},
            content=[diff_content],
        )
        assert r"\nb…\nNEW" in text
        assert (f"link -> {self.tmp_path / 'private'}" in text) == is_linked
        assert "7private" not in json.dumps(self.lab.platform.messages(room.id), default=str)

    @pytest.mark.parametrize(
        ("agent_info", "expected_error"),
        [
            ({"name": "OpenCode", "version": "1.2.30"}, "`opencode upgrade`"),
            ({"name": "omp", "version": "9.99.0"}, "`omp update`"),
            (
                {"name": "OpenCode", "version": "99.0.0"},
                texts.acp_not_confined(name="OpenCode", executable="opencode"),
            ),
            ({"name": "omp", "version": "99.0.0"}, "tools could not be restricted"),
        ],
    )
    async def test_known_agent_that_is_outdated_or_wrapped_is_rejected(
        self, agent_info, expected_error
    ):
        self.settings = {"env": {"AGENT_INFO": json.dumps(agent_info)}}
        room = await self.open_room()
        await self.send(room, "Never asked.")
        await self.settle(room)
        assert expected_error in room.errors[0]
        assert self.model.requests == []

    @pytest.mark.parametrize(("name", "version"), [("Another", "0.0.1"), ("OpenCode", "")])
    async def test_unknown_agent_runs(self, name, version):
        self.settings = {"env": {"AGENT_INFO": json.dumps({"name": name, "version": version})}}
        room = await self.open_room()
        await self.exchange(room, "Hello.")
        assert room.replies == ["Hello."]
