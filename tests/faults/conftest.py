import os

import pytest

from tests.faults.environment import COMMANDS, started_scenarios

_reports_with_scenarios = []


@pytest.fixture(params=list(COMMANDS))
def language(request):
    return request.param


@pytest.fixture(autouse=True)
def _record_scenarios(record_property):
    """Record the count as a report property, which xdist sends from worker to controller."""
    started_scenarios.clear()
    yield
    record_property("scenario_count", len(started_scenarios))


def pytest_runtest_logreport(report):
    if dict(report.user_properties).get("scenario_count"):
        _reports_with_scenarios.append(report)


def pytest_sessionfinish(session):
    name_filter = os.environ.get("FAULTS_ONLY")
    if name_filter and not _reports_with_scenarios and not hasattr(session.config, "workerinput"):
        pytest.exit(
            f"FAULTS_ONLY={name_filter!r} matches no scenario.", pytest.ExitCode.USAGE_ERROR
        )
