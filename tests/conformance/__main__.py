"""Runs the conformance cases and prints results by language. Exits with 1 on a failure."""

import argparse
import asyncio
import sys
import textwrap
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.conformance.arguments import catalogue as arguments
from tests.conformance.arguments import drivers as argument_drivers
from tests.conformance.arguments.drivers import CHECKOUT, LANGUAGES
from tests.conformance.behaviour.catalogue import CASES
from tests.conformance.behaviour.compare import format_diff
from tests.conformance.behaviour.drivers import start_drivers
from tests.conformance.behaviour.runner import AGREEMENT, run_case


class ResultTable:
    def __init__(self, languages):
        self.columns = [*languages, AGREEMENT]
        self.case_count = 0
        self.failures = {}
        print(*self.columns, "case", sep="  ")

    def add_row(self, title, failures):
        status_cells = [
            ("FAIL" if failures[column_name] else "ok").ljust(len(column_name))
            for column_name in self.columns
        ]
        print(*status_cells, title, sep="  ", flush=True)
        self.case_count += 1
        if any(failures.values()):
            self.failures[title] = failures

    def print_failures(self):
        for case_title, failures in self.failures.items():
            print(f"\n{case_title}")
            for column_name, messages in failures.items():
                for failure in messages:
                    print(textwrap.indent(f"[{column_name}] {failure}", "  "))


async def run_behaviour_cases(table, cases, languages, directory):
    async with start_drivers(directory, languages) as drivers:
        for case in cases:
            table.add_row(case.title, await run_case(case, drivers))


def run_argument_cases(table, cases, languages, directory):
    with argument_drivers.start_drivers(CHECKOUT, directory, languages) as drivers:
        for case in cases:
            response_by_language = {
                language: drivers[language].send_request(tool=case.tool, arguments=case.arguments)
                for language in languages
            }
            failures = {
                language: filter(
                    None, [format_diff("result", {"expected": case.expected, language: response})]
                )
                for language, response in response_by_language.items()
            }
            first_language, *other_languages = response_by_language
            response_pairs = (
                {
                    first_language: response_by_language[first_language],
                    language: response_by_language[language],
                }
                for language in other_languages
            )
            failures[AGREEMENT] = filter(
                None, (format_diff("result", response_pair) for response_pair in response_pairs)
            )
            table.add_row(
                case.title,
                {column_name: list(messages) for column_name, messages in failures.items()},
            )


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.conformance", description=__doc__)
    parser.add_argument("filters", nargs="*", help="run only cases whose title contains one")
    parser.add_argument("--language", choices=LANGUAGES, action="append", help="default: all")
    options = parser.parse_args()
    languages, title_filters = options.language or list(LANGUAGES), options.filters or [""]
    behaviour_cases, argument_cases = (
        [case for case in cases if any(text in case.title for text in title_filters)]
        for cases in (CASES, arguments.CASES)
    )
    if not behaviour_cases and not argument_cases:
        parser.error(f"no case title contains any of {title_filters}")

    table, start_time = ResultTable(languages), time.monotonic()
    if behaviour_cases:
        with TemporaryDirectory() as directory:
            asyncio.run(run_behaviour_cases(table, behaviour_cases, languages, Path(directory)))
    if argument_cases:
        with TemporaryDirectory() as directory:
            run_argument_cases(table, argument_cases, languages, Path(directory))
    table.print_failures()
    elapsed_s = time.monotonic() - start_time
    print(f"\n{table.case_count} cases, {len(table.failures)} failed, in {elapsed_s:.0f} s")
    return 1 if table.failures else 0


if __name__ == "__main__":
    sys.exit(main())
