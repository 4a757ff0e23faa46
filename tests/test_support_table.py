import band.adapters
from tests.support_table import DOCUMENTED_EMIT_KINDS, assert_page_is_current


def test_support_sets_are_as_documented_and_the_table_is_current():
    assert_page_is_current("main")


def test_every_adapter_is_checked_in_some_environment():
    exported_adapters = {name for name in band.adapters.__all__ if name.endswith("Adapter")}
    checked_adapters = {
        name for adapter_names in DOCUMENTED_EMIT_KINDS.values() for name in adapter_names
    }
    # `SlackAdapter` inherits the emit kinds and capabilities of the adapter that it wraps.
    assert exported_adapters - checked_adapters == {"SlackAdapter"}
