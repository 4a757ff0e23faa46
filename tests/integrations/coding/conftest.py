from pathlib import Path

import pytest

pytest.register_assert_rewrite(
    "tests.integrations.coding.canary", "tests.integrations.coding.suite"
)

# A coding agent receives the same tools for every `form` and filter `keyword`. Real agents take
# seconds to start, so they run one value of each parameter. The scripted agent runs all values.
SELECTED_PARAMS = {"form": "pair", "keyword": "include_categories"}


def is_redundant_case(item):
    if item.path.parent != Path(__file__).parent or not hasattr(item, "callspec"):
        return False
    uses_real_agent = item.path.name != "test_typescript_sessions.py"
    test_parameters = item.callspec.params
    return uses_real_agent and any(
        test_parameters.get(name, selected_value) != selected_value
        for name, selected_value in SELECTED_PARAMS.items()
    )


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if not is_redundant_case(item)]
