"""Command-line options shared by several subcommands."""

import argparse
import math
from pathlib import Path

from band.config.agent_file import DEFAULT_PATH

DATA_DIR = Path(".band")
TEAM_FILE = Path("team.yaml")
USER_KEY_VARIABLE = "BAND_USER_API_KEY"


def add_data_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        type=Path,
        default=DATA_DIR,
        metavar="DIR",
        help="data directory of `band dev` (default: %(default)s)",
    )


def add_deployment_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Authenticates as the user of the `band dev` running in this directory. "
        f"For another platform, set {USER_KEY_VARIABLE} to its user API key."
    )
    parser.add_argument("--rest-url", metavar="URL", help="REST API URL (env: BAND_REST_URL)")
    add_data_option(parser)


def add_config_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config",
        type=Path,
        default=Path(DEFAULT_PATH),
        metavar="FILE",
        help="file with agent ids and API keys (default: %(default)s)",
    )


def add_json_option(parser: argparse.ArgumentParser, output_description: str) -> None:
    parser.add_argument("--json", action="store_true", help=f"print {output_description} as JSON")


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)
