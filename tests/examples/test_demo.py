import subprocess
import sys
from pathlib import Path

DEMO = Path(__file__).parents[2] / "examples" / "demo.py"


def run_demo(directory):
    command = [sys.executable, DEMO, directory]
    return subprocess.run(command, capture_output=True, text=True, timeout=110)


def test_demo_reports_on_the_input_directory(tmp_path):
    (tmp_path / "a.py").write_text("def short(): ...\n\ndef long():\n    x = 1\n    return x\n")
    (tmp_path / "b.py").write_text("not python at all\n")
    (tmp_path / "c.ts").write_text("const one = 1;\nexport const two = one + one;\n")
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv" / "library.py").write_text("def other(): ...\n")

    demo_result = run_demo(tmp_path)

    assert (demo_result.returncode, demo_result.stderr) == (0, "")
    conversation_text, _, report_text = demo_result.stdout.partition("Editor to You")
    assert "Python analyst to Editor" in conversation_text
    assert "2 files, 6 lines, 2 functions." in report_text
    assert "The longest function is long in a.py, with 3 lines." in report_text
    assert "TypeScript analyst to Editor" in conversation_text
    assert "The longest file is c.ts, with 2 lines." in report_text


def test_the_demo_fails_when_no_report_arrives(tmp_path):
    (tmp_path / "gone.py").symlink_to(tmp_path / "nowhere")

    demo_result = run_demo(tmp_path)

    assert demo_result.returncode == 1
    assert "Python analyst (error)" in demo_result.stdout
    assert demo_result.stderr.endswith("No report arrived.\n")
