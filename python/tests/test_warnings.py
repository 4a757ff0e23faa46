"""Test that pytest treats a warning attributed to the SDK's code as a failure."""

import subprocess
import sys
from pathlib import Path

import pytest

WARNING_SCRIPT = "import warnings; warnings.warn('example', FutureWarning)"
NODE_HOOK = Path(__file__).parents[2] / "typescript/tests/fail-on-warning.ts"


def test_warning_is_an_error_in_process():
    with pytest.raises(FutureWarning):
        exec(WARNING_SCRIPT, {"__name__": "band.example"})


@pytest.mark.parametrize("module", ["band.example", "bandit"])
def test_warning_is_an_error_in_a_subprocess(module):
    python_source = f"exec({WARNING_SCRIPT!r}, {{'__name__': {module!r}}})"
    result = subprocess.run([sys.executable, "-c", python_source], capture_output=True, text=True)
    assert "FutureWarning: example" in result.stderr
    assert result.returncode == (module == "band.example" and sys.version_info >= (3, 15))


@pytest.mark.parametrize(("directory", "exit_code"), [("typescript/dist", 1), ("library", 0)])
def test_warning_is_an_error_in_node(tmp_path, directory, exit_code):
    script_path = tmp_path / directory / "warn.mjs"
    script_path.parent.mkdir(parents=True)
    script_path.write_text("process.emitWarning('example');")
    result = subprocess.run(
        ["node", "--import", NODE_HOOK, script_path], capture_output=True, text=True
    )
    assert "Warning: example" in result.stderr
    assert result.returncode == exit_code
