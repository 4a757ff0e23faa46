"""A harness that installs the scripted ACP agent as Cursor's executable, `agent`."""

import os
import sys
from pathlib import Path

from band.adapters.cursor_acp import CursorACPAdapter, CursorACPAdapterConfig
from tests.integrations.coding.harness import CodingHarness

AGENT = Path(__file__).with_name("scripted_acp_agent.py")


class ScriptedAgent(CodingHarness):
    def make_adapter(self, model, **options):
        return CursorACPAdapter(CursorACPAdapterConfig(**self.settings), **options)

    def prepare_environment(self):
        executable = self.home / "agent"
        executable.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{AGENT}"\n')
        executable.chmod(0o700)
        return {"PATH": f"{self.home}{os.pathsep}{os.defpath}"}

    def set_quirks(self, quirk_names, **settings):
        self.settings = {"env": {"QUIRKS": quirk_names}, **settings}
