"""CLI entry point: python -m codegen [--check] [--root DIR]."""

import argparse
import sys
from pathlib import Path

from codegen import coding_agents, docs, facades, python, redaction, typescript
from codegen.model import CodegenError
from codegen.output import CHECKOUT, find_stale_files, format_files, write_files
from codegen.read import read_source


def main() -> None:
    parser = argparse.ArgumentParser("python -m codegen", description="Generate from schema/.")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if stale")
    parser.add_argument("--root", type=Path, default=CHECKOUT, help="the project root directory")
    options = parser.parse_args()

    try:
        schema_source = read_source(options.root)
        emitted_files = (
            python.emit_files(schema_source)
            | typescript.emit_files(schema_source)
            | docs.emit_files(schema_source)
        )
        emitted_files |= facades.emit_files(options.root)
        emitted_files |= redaction.emit_files(options.root)
        content_by_path = format_files(emitted_files | coding_agents.emit_files(options.root))
        outdated_files = find_stale_files(options.root, content_by_path)
        if options.check and outdated_files:
            raise CodegenError(
                f"stale generated files: {', '.join(outdated_files)}. Run `make codegen`."
            )
        write_files(options.root, outdated_files)
    except (CodegenError, OSError) as error:
        sys.exit(f"codegen: {error}")
    for path in outdated_files:
        print(f"wrote {path}")


if __name__ == "__main__":
    main()
