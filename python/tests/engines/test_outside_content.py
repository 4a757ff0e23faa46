import pytest

from band.engines.backend.outside_content import (
    hide_outside_diff,
    is_in_workspace,
    list_outside_links,
)
from band.generated import texts

DIFF = "--- a\n@@ -1,3 +1,3 @@ heading\n context\n-removed\n-moved\n+added\n+  moved"


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "workspace/src/nested").mkdir(parents=True)
    (tmp_path / "outside").mkdir()
    (tmp_path / "workspace/outward").symlink_to(tmp_path / "outside")
    (tmp_path / "workspace/inward").symlink_to(tmp_path / "workspace/src/nested")
    (tmp_path / "workspace/dangling").symlink_to("../outside/new")
    return tmp_path / "workspace"


@pytest.mark.parametrize("path", ["", "src", "new/file", "..name", "src/../a", "inward/a", "{}/a"])
def test_path_is_in_the_workspace(workspace, path):
    assert is_in_workspace(workspace, path.format(workspace))


@pytest.mark.parametrize(
    "path",
    [
        *("..", "/", " /a", "{}-sibling/a", "new/../../a"),
        *("dangling", "outward/a", "outward/../a", "inward/../../a", "new/../outward/a"),
        *("~/a", "$HOME/a", "@/a", "file:///a", "a\0b"),
        pytest.param("a/" * 4096, id="too_long"),
    ],
)
def test_path_is_outside_the_workspace(workspace, path):
    assert not is_in_workspace(workspace, path.format(workspace))


def test_diff_of_an_outside_file_omits_existing_lines(workspace):
    assert hide_outside_diff(workspace, "a", DIFF) == DIFF
    expected = f"{texts.BACKEND_OUTSIDE_CONTENT}\n@@ -1,3 +1,3 @@\n-…\n-…\n+added\n+…"
    assert hide_outside_diff(workspace, "../a", DIFF) == expected


def test_lists_only_symlinks_that_resolve_outside_the_workspace(workspace):
    arguments = {"paths": ["inward/a", "../a", "outward/a", "a\0b"], "file 1": "dangling"}
    outside_directory = workspace.with_name("outside")
    expected = [f"outward/a -> {outside_directory}/a", f"dangling -> {outside_directory}/new"]
    assert list_outside_links(workspace, arguments) == expected
