"""Launch the `chromium` executable on `PATH`, with external network access disabled."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@asynccontextmanager
async def open_chromium():
    executable = shutil.which("chromium")
    if executable is None:
        raise RuntimeError("`chromium` not found on PATH. On Debian: apt-get install chromium")
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=executable, args=FLAGS) as browser,
    ):
        yield browser
