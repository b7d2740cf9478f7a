import pytest

from canonlog.engine.tables.options import snake_case, type_name
from canonlog.engine.tables.profile import DateSurvey


@pytest.mark.parametrize(
    ("cells", "orders"),
    [
        (["01/02/2024", "25/02/2024"], ["dmy"]),
        (["01/02/2024", "02/25/2024"], ["mdy"]),
        (["01/02/2024", "2024-02-25"], ["dmy", "mdy"]),
        (["01/01/2024", "02/02/2024"], ["dmy"]),
        (["25/02/2024", "02/25/2024"], []),
        (["20-10-16", "01-03-17", "27-12-17"], ["dmy"]),
        (["24-03-05", "24-11-28"], ["dmy", "ymd"]),
        (["99-03-05", "01-11-28"], ["ymd"]),
    ],
)
def test_a_column_settles_its_order_or_does_not(cells, orders):
    survey = DateSurvey()
    survey.take(cells)
    assert survey.hits == len(cells)
    assert survey.orders == orders


def test_names():
    headers = [" Close Date ", "InvoiceLineID", "Price ($)", "Margin %", "Größe", "名前", "a.b"]
    fields = ["close_date", "invoice_line_id", "price", "margin_pct", "größe", "名前", "a_b"]
    assert list(map(snake_case, headers)) == fields
    assert type_name("Order Lines 2024-05 (1)") == "order_line"
