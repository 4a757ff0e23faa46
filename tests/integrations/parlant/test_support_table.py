from tests.support_table import check


def test_support_sets_are_as_documented_and_the_table_is_current():
    check("parlant")
