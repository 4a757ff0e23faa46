"""Each code block in the docs is a copy of a tested file, or a snippet that runs unmodified."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent
from urllib.parse import unquote

import pytest

REPOSITORY_ROOT = Path(__file__).parents[2]
PAGE_PATHS = [*REPOSITORY_ROOT.glob("README.md"), *sorted(REPOSITORY_ROOT.glob("docs/**/*.md"))]

CODE_FENCE_PATTERN = re.compile(
    r"^(?: *<!-- file: (?P<file>\S+) -->\n)?"
    r" *(?P<fence>`{3,})(?P<language>\w*).*\n(?P<code>(?:.*\n)*?) *(?P=fence)$",
    re.MULTILINE,
)
PYTHON_LANGUAGE_TAGS = {"python", "py"}
NOT_CODE = {"", "text", "sh", "bash", "console", "json", "yaml", "toml", "ini", "mermaid", "diff"}

# A snippet that uses a non-loopback host fails before any DNS lookup or connection.
LOOPBACK_ONLY = """
import sys

def reject_remote_hosts(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        address = arguments if event == "socket.getaddrinfo" else arguments[1]
        host = address[0] if isinstance(address, tuple) else None
        host = host.decode() if isinstance(host, bytes) else host
        if host not in (None, "127.0.0.1", "::1", "localhost"):
            raise SystemExit(f"The snippet tried to reach {host}.")

sys.addaudithook(reject_remote_hosts)
"""


@dataclass(frozen=True)
class Block:
    location: str
    language: str
    file: str | None
    code: str


def parse_blocks(page):
    text = page.read_text()
    for match in CODE_FENCE_PATTERN.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        location = f"{page.relative_to(REPOSITORY_ROOT)}:{line}"
        yield Block(location, match["language"].lower(), match["file"], dedent(match["code"]))


CODE_BLOCKS = [block for page in PAGE_PATHS for block in parse_blocks(page)]


def parametrize_blocks(blocks):
    return pytest.mark.parametrize("block", blocks, ids=lambda block: block.location)


@parametrize_blocks([block for block in CODE_BLOCKS if block.file])
def test_a_copied_file_is_current(block):
    assert block.code == (REPOSITORY_ROOT / block.file).read_text(), (
        f"Block differs from {block.file}."
    )


@parametrize_blocks(
    [block for block in CODE_BLOCKS if block.language in PYTHON_LANGUAGE_TAGS and not block.file]
)
def test_a_python_snippet_runs(block, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(LOOPBACK_ONLY)
    (tmp_path / "snippet.py").write_text(block.code)
    has_tests = re.search(r"^(async )?def test_", block.code, re.MULTILINE)
    runner_arguments = ["-m", "pytest", "-q", "--asyncio-mode=auto"] if has_tests else []
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "PYTHONPATH": str(tmp_path),
        "PYTHONWARNINGS": os.environ["PYTHONWARNINGS"],
    }

    result = subprocess.run(
        [sys.executable, *runner_arguments, "snippet.py"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        timeout=100,
    )

    assert result.returncode == 0, result.stdout + result.stderr


def test_every_code_block_is_checked():
    unchecked_blocks = [
        f"{block.location} ({block.language})"
        for block in CODE_BLOCKS
        if not block.file and block.language not in PYTHON_LANGUAGE_TAGS | NOT_CODE
    ]
    assert unchecked_blocks == [], (
        "Put this code in a tested file, and mark it with <!-- file: ... -->."
    )


def test_every_marker_directly_precedes_its_block():
    marker_count = sum(page.read_text().count("<!-- file:") for page in PAGE_PATHS)
    assert marker_count == sum(block.file is not None for block in CODE_BLOCKS)


def read_prose(page):
    return CODE_FENCE_PATTERN.sub("", page.read_text())


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_valid_link(page, link):
    path, _, anchor = unquote(link).partition("#")
    target_path = page.parent / path if path else page
    return target_path.exists() and (not anchor or anchor in list_anchors(target_path))


def test_relative_links_resolve():
    broken_links = [
        f"{page.relative_to(REPOSITORY_ROOT)}: {link}"
        for page in PAGE_PATHS
        for link in re.findall(r"\]\(([^):\s]+)\)", read_prose(page))
        if not is_valid_link(page, link)
    ]
    assert broken_links == []
