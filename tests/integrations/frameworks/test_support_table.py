from tests.support_table import assert_page_is_current


def test_support_sets_are_as_documented_and_the_table_is_current():
    assert_page_is_current("frameworks")
